//! `#[elementwise(signature, body, …)] fn name();`

use proc_macro2::{Span, TokenStream};

use crate::analysis::analyse;
use crate::keys::is_keyed;
use crate::kind::ELEMENTWISE;
use crate::parser::Parser;
use crate::signature::Signature;
use crate::tokens::{self, is_punct};
use crate::{Algorithm, Item, Spec, Statement, Unit};

impl Parser<'_> {
    pub(crate) fn elementwise(
        &mut self,
        args: TokenStream,
        item: TokenStream,
    ) -> Option<(Unit, Vec<Item>)> {
        let item = self.empty_function(item);
        let arguments = tokens::split_commas(&tokens::flatten(args));
        let (signature, body, keys) = match &arguments[..] {
            [signature, body, keys @ ..] if !is_keyed(signature) && !is_keyed(body) => {
                (signature, body, keys)
            }
            _ => {
                let message = "expected a signature and a body: write \
                               `#[elementwise(\"T x, T y -> T z\", \"z = x + y\")]`";
                return self.fail(Span::call_site(), message);
            }
        };

        let keys = self.keys(keys, ELEMENTWISE.keys);
        let body = self.fragment("body", body);
        let preamble = self.code(&keys, "preamble").unwrap_or_default();
        let loop_prep = self.code(&keys, "loop_prep").unwrap_or_default();
        let options = self.options(&keys);
        let signature = self.text(signature)?;
        let Signature { mut params, placeholders, .. } =
            self.signature(&signature, ELEMENTWISE.reserved)?;
        let combinations = self.combinations(keys.get("types"), &placeholders)?;
        let (item, body) = (item?, body?);

        let names = params.iter().map(|param| &param.name);
        self.refuse_macros_named(&options, names.chain(&placeholders));
        let code = [("preamble", &preamble[..]), ("loop_prep", &loop_prep), ("body", &body)];
        let analysis = analyse(&code, &options, &mut params, &placeholders);
        let spec = Spec {
            name: item.kernel_name(),
            params,
            placeholders,
            combinations,
            checked: !item.is_unsafe,
            preamble,
            translations: Vec::new(),
            options,
            algorithm: Algorithm::Elementwise { body, loop_prep },
            analysis,
        };
        Some((Unit::Generated(spec), vec![item]))
    }

    fn empty_function(&mut self, item: TokenStream) -> Option<Item> {
        let mut tokens = tokens::flatten(item);
        tokens.pop_if(|last| is_punct(last, ';'));
        let function = self.function(&Statement::new(&tokens), "fn name();")?;
        self.refuse_generics(&function);
        if !function.arguments().is_empty() {
            let message = "the parameters come from the signature string: leave these \
                           parentheses empty";
            self.error(function.parentheses.span(), message);
        }
        self.refuse_tail(&function);
        Some(function.item)
    }
}
