//! The names of locals.

use proc_macro2::Ident;

use super::Inference;
use crate::source::name_of;
use crate::tree::{LocalId, Pat};
use crate::ty::Ty;

impl Inference<'_> {
    pub(super) fn bind(&mut self, name: &Ident, ty: Ty, is_mutable: bool) -> Pat {
        let (pat, local) = self.temporary(&name_of(name), ty, is_mutable);
        self.in_sight.push((local, self.cx.world.hygiene(name.span())));
        self.notes.locals.borrow_mut().insert(name, local);
        pat
    }

    /// A name that a macro wrote means a local of that expansion, or else one before the macro.
    pub(super) fn find_local(&self, name: &Ident) -> Option<LocalId> {
        let (world, text) = (&self.cx.world, name_of(name));
        let (mut span, mut in_sight) = (name.span(), &self.in_sight[..]);
        loop {
            let hygiene = world.hygiene(span);
            let is_it =
                |&&(local, its): &&(LocalId, _)| its == hygiene && self.locals[local].name == text;
            if let Some(&(local, _)) = in_sight.iter().rfind(is_it) {
                self.notes.locals.borrow_mut().insert(name, local);
                return Some(local);
            }
            let transcript = world.transcript(span)?;
            let anchor = transcript.anchor?;
            let end = in_sight.iter().rposition(|&(local, _)| self.locals[local].name == anchor)?;
            (span, in_sight) = (transcript.written, &in_sight[..end]);
        }
    }
}
