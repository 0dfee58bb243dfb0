//! Checks a marked item on its own, and sums up what was concluded of it.

use std::collections::HashSet;
use std::fmt::Write as _;

use proc_macro2::Span;

use crate::context::Context;
use crate::declared::Site;
use crate::error::{Result, mistake, unsupported};
use crate::facts::recursion;
use crate::source::{Def, ItemKind, spelling};
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Ty};
use crate::value::Value;

/// The attributes of a function that are known to leave it as it is.
const HARMLESS: &str = "allow cfg clippy cold deny deprecated device diagnostic expect export_name forbid inline kernel \
    kernsmith must_use no_mangle rustfmt track_caller unsafe warn automatically_derived";

impl Context {
    /// Finds what its own macro reports.
    pub(crate) fn check(&self, def: Def) -> Result<()> {
        if matches!(def.kind, ItemKind::Function | ItemKind::Impl | ItemKind::Trait) {
            let is_harmless = |attr: &&syn::Attribute| {
                self.world.is_mark(attr, def.scope)
                    || HARMLESS.split_whitespace().any(|name| attr.path().segments[0].ident == name)
            };
            if let Some(attr) = def.attrs.iter().find(|attr| !is_harmless(attr)) {
                let name = &attr.path().segments[0].ident;
                return unsupported(
                    def.span,
                    format!("`#[{name}]` may rewrite this after it is translated: remove that"),
                );
            }
        }
        match def.kind {
            ItemKind::Struct | ItemKind::Enum => self.data(def).map(drop),
            ItemKind::Union => self.syntax(def).map(drop),
            ItemKind::Impl => self.header(def).map(drop),
            _ if self.has_proof(def) => {
                self.fingerprint(def).and_then(|_| self.refuse_recursion(def))
            }
            _ => Ok(()),
        }
    }

    /// Whether rustc is given its body to check. A constant outside an `impl` has its value checked
    /// wherever it is used instead.
    pub(crate) fn has_proof(&self, def: Def) -> bool {
        (def.kind == ItemKind::Function || def.parent.is_some())
            && self.syntax(def).is_ok_and(|syntax| syntax.has_body())
    }

    /// The value of a constant whose use needs an assertion of it.
    pub(crate) fn asserted_value(
        &self,
        site: Site,
        used: &Instance,
        span: Span,
    ) -> Result<Option<Value>> {
        if !used.args.iter().all(Ty::is_concrete) {
            let is_checked = used.def.parent.is_some_and(|parent| parent.kind == ItemKind::Trait);
            return if is_checked {
                Ok(None)
            } else {
                site.require_mark(used.def, span).map(|()| None)
            };
        }
        let constant = self.implementation(site, used, span)?;
        let value = self.seen_from_kernel(constant.def, span, self.evaluate(&constant))?;
        Ok((constant.def.parent.is_none() || !constant.def.has_own_macro()).then_some(value))
    }

    /// A hash of a function's text, types, callees and constants. A crate that uses it works these
    /// out again from the source, and must arrive at what rustc confirmed.
    pub(crate) fn fingerprint(&self, def: Def) -> Result<String> {
        let (inferred, mut text) = (self.infer(def)?, spelling(def.tokens.clone()));
        let mut exprs = Vec::new();
        inferred.closures.iter().chain([&inferred.body]).for_each(|body| {
            body.value.walk(&mut |expr| {
                exprs.push(expr);
                expr.patterns().iter().for_each(|pat| exprs.extend(pat.constants()));
            });
        });
        for expr in exprs {
            let _ = match &expr.op {
                Op::Call(callee) => write!(text, "{}", callee.def.full_name()),
                Op::Const(used) => self
                    .asserted_value(Site::of(self, def), used, expr.span)?
                    .map_or(Ok(()), |value| write!(text, "{value}")),
                _ => Ok(()),
            };
            let _ = write!(text, ":{:#};", expr.ty);
        }
        Ok(blake3::hash(text.as_bytes()).to_hex()[..32].to_owned())
    }

    /// The functions that a body names, as far as they are known without its generic arguments.
    fn callees(&self, def: Def) -> Vec<(Instance, Span)> {
        let (Ok(inferred), mut found) = (self.infer(def), Vec::new()) else { return Vec::new() };
        for body in inferred.closures.iter().chain([&inferred.body]) {
            body.value.walk(&mut |expr: &Expr| match (&expr.op, &expr.ty) {
                (Op::Call(callee), _) => found.push((callee.clone(), expr.span)),
                (Op::Make { .. }, Ty::Apply(Head::Function(def), args)) => {
                    found.push((Instance::new(*def, args.to_vec()), expr.span))
                }
                _ => {}
            });
        }
        found.retain(|(callee, _)| {
            !callee.def.is_library()
                && callee.def.parent.is_none_or(|parent| parent.kind == ItemKind::Impl)
        });
        found
    }

    /// Of the functions in a cycle, the first in the source reports it.
    pub(crate) fn refuse_recursion(&self, def: Def) -> Result<()> {
        for (callee, span) in self.callees(def) {
            if let Some(cycle) = self.path(callee.def, def, &mut HashSet::new()) {
                let is_first = cycle
                    .iter()
                    .filter(|other| other.has_own_macro())
                    .all(|other| self.world.place(def.span) <= self.world.place(other.span));
                return if is_first {
                    recursion(&callee, span)
                } else {
                    mistake(span, "this is recursive")
                };
            }
        }
        Ok(())
    }

    #[expect(clippy::mutable_key_type, reason = "a `Def` is hashed by its address")]
    fn path(&self, from: Def, to: Def, seen: &mut HashSet<Def>) -> Option<Vec<Def>> {
        if from == to {
            return Some(Vec::new());
        }
        let callees = if seen.insert(from) { self.callees(from) } else { Vec::new() };
        let rest = callees.into_iter().find_map(|(callee, _)| self.path(callee.def, to, seen))?;
        Some([vec![from], rest].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Invocation;

    /// rustc never sees the library, so nothing else would find a slip in a method that no test calls.
    #[test]
    fn every_body_in_the_library_has_types() {
        let cx = Context::new(Invocation::default());
        let parents = [cx.world.impls.borrow().clone(), cx.world.traits.borrow().clone()].concat();
        let members = parents.into_iter().flat_map(|parent| cx.world.members(parent)).copied();
        let modules = cx.world.modules.borrow().clone();
        let mut failures = Vec::new();
        let mut count = 0;
        for def in members.chain(modules.into_iter().flat_map(|module| module.items())) {
            let has_body = cx.syntax(def).map(|syntax| syntax.has_body());
            count += usize::from(matches!(has_body, Ok(true)));
            if let Err(error) =
                has_body.and_then(|has_body| has_body.then(|| cx.infer(def)).transpose())
            {
                let (file, line) = cx.world.place(error.span);
                failures.push(format!("{} at {file}:{line}: {}", def.name, error.message));
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
        assert!(count > 1000, "only {count} bodies were found");
    }
}
