//! A proof is plain text, in which nothing keeps a macro's locals apart from others of their names.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Ident;
use quote::format_ident;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;

use crate::infer::Inferred;
use crate::source::World;

/// A copy of the source. If a macro was expanded in it, no two of its locals have the same name.
pub(super) fn renamed(world: &World, inferred: &Inferred) -> syn::Expr {
    let (mut copy, mut names) = (inferred.source.clone(), Names(Vec::new()));
    names.visit_expr(inferred.source);
    if names.0.iter().all(|name| world.transcript(name.span()).is_none()) {
        return copy;
    }
    let (meanings, mut first) = (inferred.notes.locals.borrow(), BTreeMap::new());
    for &local in BTreeSet::from_iter(meanings.values()) {
        first.entry(&inferred.body.locals[local].name).or_insert(local);
    }
    let new_name = |name: &Ident| {
        let local = *meanings.get(&std::ptr::from_ref(name))?;
        let text = &inferred.body.locals[local].name;
        (first[text] != local).then(|| format_ident!("__{text}_{local}"))
    };
    Renamer(names.0.into_iter().map(new_name)).visit_expr_mut(&mut copy);
    copy
}

struct Names(Vec<&'static Ident>);

impl Visit<'static> for Names {
    fn visit_ident(&mut self, name: &'static Ident) {
        self.0.push(name);
    }
}

/// Has the new name, if any, for each of [`Names`].
struct Renamer<I>(I);

impl<I: Iterator<Item = Option<Ident>>> VisitMut for Renamer<I> {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        if let Some(Some(new)) = self.0.next() {
            *name = new;
        }
    }
}
