//! `raw_kernel! { file = …; unsafe fn name<T>(x: *const T, …); }`

use kernsmith_abi::call::MAX_PARAMS;
use proc_macro2::{Span, TokenTree};
use syn::ext::IdentExt as _;

use crate::keys::is_keyed;
use crate::parser::Parser;
use crate::tokens::{self, error_at, is_punct, is_word};
use crate::{Item, ParamType, Passing, RawKernel, RawParam, RawSource, RawSpec};
use crate::{Statement, Text, Unit};

const FORM: &str = "unsafe fn name(x: *const f32, y: *mut f32, n: i32);";

impl Parser<'_> {
    pub(crate) fn raw(&mut self, statements: &[Statement]) -> Option<(Unit, Vec<Item>)> {
        let (settings, functions): (Vec<_>, Vec<_>) =
            statements.iter().partition(|statement| statement.is_setting());
        let settings: Vec<_> = settings.iter().map(|setting| setting.tokens.clone()).collect();
        let keys = self.keys(&settings, &["source", "file", "options"]);
        let source = match (keys.get("source"), keys.get("file")) {
            (Some(_), None) => self.code(&keys, "source").map(RawSource::Inline),
            (None, Some(_)) => self.code(&keys, "file").map(RawSource::File),
            (Some(_), Some(file)) => self.fail(file.span, "give `source` or `file`, not both"),
            (None, None) => self.fail(
                Span::call_site(),
                "the CUDA C++ is missing: begin with `source = \"…\";` or `file = \"src/name.cu\";`",
            ),
        };
        let options = self.options(&keys);
        let (kernels, items): (Vec<_>, _) =
            self.each(functions, Self::raw_kernel)?.into_iter().unzip();
        self.refuse_macros_named(&options, kernels.iter().flat_map(|kernel| &kernel.placeholders));
        Some((Unit::Raw(RawSpec { source: source?, options, kernels }), items))
    }

    fn raw_kernel(&mut self, statement: &Statement) -> Option<(RawKernel, Item)> {
        let function = self.function(statement, FORM)?;
        self.refuse_tail(&function);
        let (keys, params): (Vec<_>, Vec<_>) =
            function.arguments().into_iter().partition(|argument| is_keyed(argument));
        let (name, span) = (function.item.kernel_name(), function.item.name.span());
        if !function.item.is_unsafe {
            self.error(span, "nothing checks a hand-written kernel's accesses: write `unsafe fn`");
        }
        if params.len() > MAX_PARAMS {
            let count = params.len();
            self.error(
                span,
                format!("these are {count} parameters, and the limit is {MAX_PARAMS}"),
            );
        }

        let keys = self.keys(&keys, &["types", "name"]);
        let placeholders = self.generics(&function.generics)?;
        let combinations = self.combinations(keys.get("types"), &placeholders);
        let cpp_name = match self.code(&keys, "name") {
            Some(_) => self.origins.fragments.remove("name")?,
            None if placeholders.is_empty() => Text::new(name.clone(), span),
            None => Text::new(format!("{name}<{}>", placeholders.join(", ")), span),
        };
        let parsed = self.each(&params, |parser, param| parser.raw_param(param, &placeholders));
        let kernel = RawKernel {
            name,
            cpp_name: cpp_name.value.clone(),
            params: parsed?,
            placeholders,
            combinations: combinations?,
        };

        self.origins.fragments.insert(kernel.fragment(None), cpp_name);
        for (param, tokens) in kernel.params.iter().zip(&params) {
            let (text, name) = (Text::new(String::new(), tokens[0].span()), &param.name);
            if self.origins.fragments.insert(kernel.fragment(Some(param)), text).is_some() {
                self.error(tokens[0].span(), format!("`{name}` names two parameters: rename one"));
            }
        }
        Some((kernel, function.item))
    }

    fn generics(&mut self, generics: &[TokenTree]) -> Option<Vec<String>> {
        let names = match generics {
            [open, names @ .., close] if is_punct(open, '<') && is_punct(close, '>') => names,
            other => other,
        };
        self.each(tokens::split_commas(names), |parser, name| match &name[..] {
            [TokenTree::Ident(name)] => Some(name.to_string()),
            _ => {
                parser.report(error_at(&name, "expected a bare name: `types(..)` lists its types"));
                None
            }
        })
    }

    fn raw_param(&mut self, tokens: &[TokenTree], placeholders: &[String]) -> Option<RawParam> {
        let (name, ty) = match tokens {
            [TokenTree::Ident(name), colon, ty @ ..] if is_punct(colon, ':') => (name, ty),
            _ => {
                self.report(error_at(tokens, "expected a parameter, as in `x: *const f32`"));
                return None;
            }
        };
        let (optional, inner) = match ty {
            [option, open, inner @ .., close]
                if is_word(option, "Option") && is_punct(open, '<') && is_punct(close, '>') =>
            {
                (true, inner)
            }
            _ => (false, ty),
        };
        let (passing, element) = match inner {
            [star, access, element @ ..]
                if is_punct(star, '*')
                    && (is_word(access, "const") || is_word(access, "mut"))
                    && !element.is_empty() =>
            {
                (Passing::Pointer { mutable: is_word(access, "mut"), optional }, element)
            }
            [first, ..] if !optional && !is_punct(first, '&') && !is_punct(first, '*') => {
                (Passing::Value, inner)
            }
            _ => {
                let message = "expected `T`, `*const T`, `*mut T`, or an `Option` of a pointer";
                self.report(error_at(if ty.is_empty() { tokens } else { ty }, message));
                return None;
            }
        };
        let spelling = tokens::stringify(element);
        let ty = match placeholders.iter().position(|placeholder| *placeholder == spelling) {
            Some(index) => ParamType::Placeholder(index),
            None => ParamType::Concrete(self.rust_type(element)?),
        };
        Some(RawParam { name: name.unraw().to_string(), ty, passing })
    }
}
