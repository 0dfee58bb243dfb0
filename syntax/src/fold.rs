//! `fn name(signature, reduce = …, …);` in `reduction!`, `scan!` and `segmented_reduction!`

use kernsmith_abi::Role;

use crate::analysis::{analyse, analyse_product};
use crate::keys::{Keys, is_keyed};
use crate::kind::FOLD;
use crate::parser::Parser;
use crate::signature::Signature;
use crate::{Algorithm, Fold, FoldKind, Item, Param, Spec, Statement, Text, Unit, cpp};

const FORM: &str = r#"fn name("T x -> T y", reduce = "a + b", identity = "0");"#;

impl Parser<'_> {
    pub(crate) fn fold(
        &mut self,
        kind: FoldKind,
        statement: &Statement,
    ) -> Option<(Unit, Vec<Item>)> {
        let function = self.function(statement, FORM)?;
        self.refuse_generics(&function);
        self.refuse_tail(&function);
        let arguments = function.arguments();
        let item = function.item;
        let Some((signature, keys)) = arguments.split_first().filter(|(first, _)| !is_keyed(first))
        else {
            let message = format!("expected a signature first: write `{FORM}`");
            return self.fail(function.parentheses.span(), message);
        };

        let keys = self.keys(keys, FOLD.keys);
        let [map, reduce, post, identity, reduce_type] =
            ["map", "reduce", "post", "identity", "reduce_type"]
                .map(|name| self.nonempty_code(&keys, name));
        if !keys.contains_key("reduce") {
            self.error(item.name.span(), "the operator is missing: add `reduce = \"a + b\"`");
        }
        let ordered = self.flag(&keys, "ordered") || kind.is_always_ordered();
        let tf32 = self.flag(&keys, "tf32");
        let preamble = self.code(&keys, "preamble").unwrap_or_default();
        let options = self.options(&keys);
        let signature = self.text(signature)?;
        let mut signature = self.signature(&signature, FOLD.reserved)?;
        let combinations = self.combinations(keys.get("types"), &signature.placeholders);

        let Signature { params, placeholders, .. } = &mut signature;
        let names = params.iter().map(|param| &param.name);
        self.refuse_macros_named(&options, names.chain(&*placeholders));
        let code = [
            ("preamble", Some(&preamble)),
            ("map", map.as_ref()),
            ("reduce", reduce.as_ref()),
            ("post", post.as_ref()),
            ("identity", identity.as_ref()),
            ("reduce_type", reduce_type.as_ref()),
        ];
        let code = code.map(|(key, code)| (key, code.map_or("", String::as_str)));
        let mut analysis = analyse(&code, &options, params, placeholders);
        self.check_roles(&signature)?;
        let map = map.or_else(|| self.default(&keys, "map", Role::Input, &signature));
        let post = post.or_else(|| self.default(&keys, "post", Role::Output, &signature));

        let fold = Fold {
            kind,
            map: map?,
            reduce: reduce?,
            post: post?,
            identity,
            reduce_type,
            ordered,
            per_result: 0,
            invariant: 0,
        };
        let Signature { params, placeholders, .. } = &signature;
        analysis.product = analyse_product(&fold, &preamble, &options, params, placeholders, tf32);
        if let Some(reason) = analysis.product.obstacle().filter(|_| tf32) {
            let message = format!("`tf32` is for the tensor cores, but {reason}: remove it");
            return self.fail(keys["tf32"].span, message);
        }
        let spec = Spec {
            name: item.kernel_name(),
            params: signature.params,
            placeholders: signature.placeholders,
            combinations: combinations?,
            checked: !item.is_unsafe,
            preamble,
            translations: Vec::new(),
            options,
            algorithm: Algorithm::Fold(fold),
            analysis,
        };
        Some((Unit::Generated(spec), vec![item]))
    }

    fn nonempty_code(&mut self, keys: &Keys, name: &str) -> Option<String> {
        let code = self.code(keys, name)?;
        if cpp::tokens(&code).is_empty() {
            // That is how CuPy spells the lack of one.
            if name == "identity" {
                return None;
            }
            let span = self.origins.fragments[name].span;
            return self
                .fail(span, format!("`{name}` is empty: write its C++, or leave the key out"));
        }
        Some(code)
    }

    fn check_roles(&mut self, Signature { params, span, .. }: &Signature) -> Option<()> {
        let mut problems = Vec::new();
        if !params.iter().any(|param| param.role == Role::Input) {
            problems.push(
                "no input is an array to combine: one must be neither `raw` nor `scalar`, and \
                 named only in `map`"
                    .to_owned(),
            );
        }
        if !params.iter().any(|param| param.role.is_output()) {
            problems.push("there is no output: add one after `->`".to_owned());
        }
        for Param { name, role, .. } in params {
            if *role == Role::RawOutput {
                problems.push(format!(
                    "only an elementwise output can be `raw`: remove it from `{name}`"
                ));
            } else if *role == Role::Output && name == "a" {
                problems.push("`a` is the accumulator in `post`: rename the output".to_owned());
            }
        }
        self.each(problems, |parser, problem| parser.fail::<()>(*span, problem)).map(drop)
    }

    /// The `map` or `post` of a kernel with only one parameter in this role.
    fn default(
        &mut self,
        keys: &Keys,
        key: &str,
        role: Role,
        Signature { params, span, .. }: &Signature,
    ) -> Option<String> {
        if keys.contains_key(key) {
            return None;
        }
        let names = params.iter().filter(|param| param.role == role).map(|param| &param.name[..]);
        let names: Vec<_> = names.collect();
        let (plural, code) = match role {
            Role::Input => ("inputs", names.join(" * ")),
            _ => ("outputs", format!("{} = a", names.join(" = a; "))),
        };
        if names.len() > 1 {
            let message = format!(
                "with several {plural}, `{key}` has no default: add, say, `{key} = \"{code}\"`"
            );
            return self.fail(*span, message);
        }
        self.origins.fragments.insert(key.to_owned(), Text::new(code.clone(), *span));
        Some(code)
    }
}
