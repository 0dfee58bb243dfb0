//! What the stages have worked out so far. Each asks for what it needs, item by item.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use proc_macro2::Span;

use crate::declared::{Data, Generics, ImplHeader, Index, Signature, Syntax};
use crate::error::{Blame, Error, Result, mistake};
use crate::infer::Inferred;
use crate::source::{Def, Invocation, Namespace, Res, Scope, World};
use crate::tree::{Body, Instance};
use crate::ty::Predicate;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Context {
    pub(crate) world: World,
    pub(crate) index: RefCell<Index>,
    pub(crate) syntax: Memo<Def, &'static Syntax>,
    pub(crate) generics: Memo<Def, Rc<Generics>>,
    pub(crate) predicates: Memo<Def, Rc<[Predicate]>>,
    pub(crate) implied: Memo<Def, Rc<[Predicate]>>,
    pub(crate) signatures: Memo<Def, Rc<Signature>>,
    pub(crate) data: Memo<Def, Rc<Data>>,
    pub(crate) headers: Memo<Def, Rc<ImplHeader>>,
    pub(crate) inferred: Memo<Def, Rc<Inferred>>,
    pub(crate) instances: Memo<Instance, Rc<Body>>,
    pub(crate) values: Memo<Instance, Value>,
    traits_in_scope: RefCell<HashMap<(Scope, Def), bool>>,
    known: RefCell<HashMap<String, Def>>,
}

impl Context {
    pub(crate) fn new(invocation: Invocation) -> Self {
        Self { world: World::new(invocation), ..Self::default() }
    }

    /// An item of the library that the language itself refers to.
    pub(crate) fn known(&self, name: &str) -> Def {
        if let Some(def) = self.known.borrow().get(name) {
            return *def;
        }
        let module = self.world.library_module("language").expect("the library has this module");
        let found = self.world.resolve_in(&Res::Module(module), name, Namespace::Types, module);
        let Some(Res::Item(def)) = found else { unreachable!("the library lacks `{name}`") };
        self.known.borrow_mut().insert(name.to_owned(), def);
        def
    }

    pub(crate) fn has_trait_in_scope(&self, scope: Scope, def: Def) -> bool {
        *self
            .traits_in_scope
            .borrow_mut()
            .entry((scope, def))
            .or_insert_with(|| self.world.has_trait_in_scope(scope, def))
    }

    pub(crate) fn member(&self, parent: Def, name: &str) -> Option<Def> {
        self.world.members(parent).iter().copied().find(|member| member.name == name)
    }

    pub(crate) fn known_member(&self, parent: &str, name: &str) -> Def {
        self.member(self.known(parent), name).expect("the library has this member")
    }

    /// Moves an error in `def` to where `def` is used.
    pub(crate) fn seen_at<T>(&self, def: Def, span: Span, result: Result<T>) -> Result<T> {
        self.moved(def, span, result, || def.has_own_macro())
    }

    /// As [`Self::seen_at`], for an error that `def` may have only with the kernel's arguments.
    pub(crate) fn seen_from_kernel<T>(&self, def: Def, span: Span, result: Result<T>) -> Result<T> {
        self.moved(def, span, result, || def.has_own_macro() && self.check(def).is_err())
    }

    fn moved<T>(
        &self,
        def: Def,
        span: Span,
        result: Result<T>,
        is_reported: impl FnOnce() -> bool,
    ) -> Result<T> {
        result.map_err(|error| {
            let (file, line) = self.world.place(error.span);
            let blame = match error.blame {
                _ if is_reported() => Blame::Elsewhere,
                Blame::Unknown => Blame::Unsupported,
                blame => blame,
            };
            let message = match def.is_library() {
                true => error.message,
                false => format!("in `{}`, at {file}:{line}: {}", def.name, error.message),
            };
            Error { blame, span, message }
        })
    }
}

/// Answers by question. `None` is an answer that is being worked out.
pub(crate) struct Memo<K, V>(RefCell<HashMap<K, Option<Result<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    /// `span` is blamed if the answer depends on itself.
    pub(crate) fn get(
        &self,
        key: &K,
        span: Span,
        work_out: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        if let Some(known) = self.0.borrow().get(key) {
            return known
                .clone()
                .unwrap_or_else(|| mistake(span, "this is defined in terms of itself"));
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let answer = work_out();
        // An item that a macro makes may arrive later, so a failure is not final.
        match &answer {
            Ok(_) => self.0.borrow_mut().insert(key.clone(), Some(answer.clone())),
            Err(_) => self.0.borrow_mut().remove(key),
        };
        answer
    }
}
