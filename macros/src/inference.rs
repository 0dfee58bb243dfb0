//! Lets rustc infer a result's type while an argument is still a literal of no set type.
//!
//! `Compiled` has an impl for each type that a literal may have, so it decides nothing until the
//! literal falls back to `i32` or `f64`. By then the result's type has fallen back too. `Decided`,
//! its supertrait, has one impl for each rule, such as "`i64`" or "the input's", and decides sooner.

use std::collections::HashSet;

use kernsmith_syntax::{Builtin, Type};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::function::Kernel;
use crate::names::generic;

/// What a rule makes of one placeholder.
#[derive(PartialEq)]
enum Choice<'a> {
    Fixed(&'a Type),
    /// The type of the placeholder at this position.
    Same(usize),
}

impl Kernel<'_> {
    /// The impls of `Decided`.
    pub(crate) fn decided_impls(&self) -> TokenStream {
        let (kernel, private) = (&self.item.name, &self.names.private);
        let Some(deciding) = self.deciding() else {
            return quote!(impl<__Types> #private::Decided<__Types> for #kernel {});
        };
        let generics: Vec<_> = (0..deciding).map(|at| format_ident!("__T{at}")).collect();
        let (mut rules, mut impls) = (Vec::new(), TokenStream::new());
        for types in self.combinations {
            let rule = rule(types, deciding);
            let number = rules.iter().position(|known| *known == rule).unwrap_or(rules.len());
            let types = types.iter().map(|ty| self.names.ty(ty));
            impls.extend(quote!(impl #private::UnderRule<#number, (#(#types,)*)> for #kernel {}));
            rules.extend((number == rules.len()).then_some(rule));
        }
        for (number, rule) in rules.iter().enumerate() {
            let decided = rule.iter().map(|choice| match *choice {
                Choice::Fixed(ty) => self.names.ty(ty),
                Choice::Same(at) => quote::ToTokens::to_token_stream(&generics[at]),
            });
            let types = quote!((#(#generics,)* #(#decided,)*));
            impls.extend(quote! {
                #[diagnostic::do_not_recommend]
                impl<#(#generics),*> #private::Decided<#types> for #kernel
                where
                    Self: #private::UnderRule<#number, #types>,
                {
                }
            });
        }
        impls
    }

    /// The bound that puts those impls to use, where it can help.
    pub(crate) fn decided_bound(&self) -> Option<TokenStream> {
        let private = &self.names.private;
        let generics = self.placeholders.iter().map(|name| generic(name));
        self.deciding().map(|_| quote!(+ #private::Decided<(#(#generics,)*)>))
    }

    /// How many of the first placeholders decide the others, if some do.
    fn deciding(&self) -> Option<usize> {
        (1..self.placeholders.len()).find(|&count| {
            let mut seen = HashSet::new();
            self.combinations.iter().all(|types| seen.insert(&types[..count]))
        })
    }
}

/// The rule that makes the rest of `types` from the first few.
fn rule(types: &[Type], deciding: usize) -> Vec<Choice<'_>> {
    let (given, decided) = types.split_at(deciding);
    let choices = decided.iter().map(|ty| match given.iter().position(|other| other == ty) {
        // A wide integer that stays as it is belongs with the narrow ones that become it.
        Some(at) if !matches!(ty, Type::Builtin(Builtin::I64 | Builtin::U64)) => Choice::Same(at),
        _ => Choice::Fixed(ty),
    });
    choices.collect()
}
