//! What a name means in a scope.

use proc_macro2::TokenTree;

use super::item::{Entry, Import, Meaning};
use super::split::{is, word};
use super::{Def, ItemKind, Mark, Scope, World};

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Namespace {
    /// Modules, types and traits.
    Types,
    Values,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Res {
    Module(Scope),
    Item(Def),
    Variant(Def, String),
    /// `kernel::body`.
    Body(Def),
    /// One of several items, each under a `cfg` whose value is not known.
    Doubtful,
}

/// One search for a name.
#[derive(Clone, Copy)]
struct Search<'a> {
    world: &'a World,
    /// Whether to read dependencies that mark nothing.
    thorough: bool,
}

impl World {
    /// The meaning of a path's first segment.
    pub(crate) fn resolve(
        &self,
        scope: Scope,
        name: &str,
        namespace: Namespace,
        is_global: bool,
    ) -> Option<Res> {
        // A primitive type's name is not worth reading every crate that a glob imports from.
        let is_primitive =
            namespace == Namespace::Types && PRIMITIVES.split(' ').any(|known| known == name);
        self.searches()
            .take(if is_primitive { 1 } else { 2 })
            .find_map(|search| search.first(scope, name, namespace, is_global))
    }

    /// As [`Self::resolve`], for a name in a pattern. Only one that looks like a constant's is
    /// worth reading further crates for.
    pub(crate) fn resolve_quickly(
        &self,
        scope: Scope,
        name: &str,
        namespace: Namespace,
    ) -> Option<Res> {
        let thorough = name.starts_with(char::is_uppercase);
        Search { world: self, thorough }.first(scope, name, namespace, false)
    }

    /// The meaning of `parent::name`, written in `from`.
    pub(crate) fn resolve_in(
        &self,
        parent: &Res,
        name: &str,
        namespace: Namespace,
        from: Scope,
    ) -> Option<Res> {
        self.searches().find_map(|search| search.child(parent, name, namespace, from))
    }

    /// Whether a trait's methods can be called in `scope`.
    pub(crate) fn has_trait_in_scope(&self, scope: Scope, wanted: Def) -> bool {
        let search = Search { world: self, thorough: false };
        let mut scopes = scope.in_sight().chain(self.library_module("prelude"));
        scopes.any(|within| search.offers(within, wanted, scope))
    }

    fn searches(&self) -> impl Iterator<Item = Search<'_>> {
        [false, true].into_iter().map(|thorough| Search { world: self, thorough })
    }
}

impl Search<'_> {
    fn first(self, scope: Scope, name: &str, namespace: Namespace, is_global: bool) -> Option<Res> {
        let external = || {
            let root = (namespace == Namespace::Types)
                .then(|| self.world.external(scope, name, self.thorough));
            root?.map(Res::Module)
        };
        match name {
            _ if is_global => external(),
            "crate" => Some(Res::Module(scope.root())),
            "self" | "super" => self.child(&Res::Module(scope.module()), name, namespace, scope),
            _ => {
                (scope.in_sight().find_map(|within| self.in_scope(within, name, namespace, scope)))
                    .or_else(|| {
                        self.in_scope(self.world.library_module("prelude")?, name, namespace, scope)
                    })
                    .or_else(external)
            }
        }
    }

    fn child(self, parent: &Res, name: &str, namespace: Namespace, from: Scope) -> Option<Res> {
        match *parent {
            Res::Module(_) if name == "self" => Some(parent.clone()),
            Res::Module(module) if name == "super" => Some(Res::Module(module.parent?.module())),
            Res::Module(module) => self.in_scope(module, name, namespace, from),
            Res::Item(def) if def.mark == Mark::Kernel && name == "body" => Some(Res::Body(def)),
            Res::Item(def) if has_variant(def, name) => Some(Res::Variant(def, name.to_owned())),
            Res::Doubtful => Some(Res::Doubtful),
            _ => None,
        }
    }

    fn in_scope(self, scope: Scope, name: &str, namespace: Namespace, from: Scope) -> Option<Res> {
        self.read(scope);
        let named = scope.entries.borrow().get(name).cloned().unwrap_or_default();
        let mut found =
            named.iter().filter_map(|entry| Some((entry, self.meaning(scope, entry, namespace)?)));
        if let Some((entry, res)) = found.next() {
            let is_doubtful = entry.is_doubtful && found.any(|(_, other)| other != res);
            return entry.visibility.reaches(from).then_some(if is_doubtful {
                Res::Doubtful
            } else {
                res
            });
        }
        self.through_globs(scope, from, |source| self.child(source, name, namespace, scope))
    }

    fn through_globs<T>(
        self,
        scope: Scope,
        from: Scope,
        find: impl Fn(&Res) -> Option<T>,
    ) -> Option<T> {
        let globs = scope.globs.borrow().clone();
        globs.iter().filter(|glob| glob.visibility.reaches(from)).find_map(|glob| {
            match glob.meaning {
                Meaning::Import(import) => {
                    self.follow(scope, &import, Namespace::Types, |source| find(&source))
                }
                _ => None,
            }
        })
    }

    fn read(self, scope: Scope) {
        if let Some(file) = scope.unread.take() {
            self.world.read_file(scope, file);
        }
    }

    fn meaning(self, scope: Scope, entry: &Entry, namespace: Namespace) -> Option<Res> {
        match entry.meaning {
            Meaning::Item(def) => is_in(def, namespace).then_some(Res::Item(def)),
            Meaning::Module(module) => {
                (namespace == Namespace::Types).then_some(Res::Module(module))
            }
            Meaning::Import(import) => self.follow(scope, &import, namespace, Some),
        }
    }

    fn follow<T>(
        self,
        scope: Scope,
        import: &Import,
        namespace: Namespace,
        then: impl FnOnce(Res) -> Option<T>,
    ) -> Option<T> {
        if import.is_busy.replace(true) {
            return None;
        }
        let of =
            |at: usize| if at + 1 == import.segments.len() { namespace } else { Namespace::Types };
        let first = import
            .segments
            .first()
            .and_then(|name| self.first(scope, name, of(0), import.is_global));
        let steps = import.segments.iter().enumerate().skip(1);
        let found = steps
            .fold(first, |parent, (at, name)| self.child(&parent?, name, of(at), scope))
            .and_then(then);
        import.is_busy.set(false);
        found
    }

    /// Whether `scope` has the trait `wanted` under any name.
    fn offers(self, scope: Scope, wanted: Def, from: Scope) -> bool {
        self.read(scope);
        let entries: Vec<_> = scope.entries.borrow().values().flatten().cloned().collect();
        let may_be_it = |entry: &&Entry| match entry.meaning {
            Meaning::Import(import) => import.segments.last() == Some(&wanted.name),
            _ => true,
        };
        let mut visible =
            entries.iter().filter(may_be_it).filter(|entry| entry.visibility.reaches(from));
        let in_glob = |source: &Res| {
            matches!(*source, Res::Module(module) if self.offers(module, wanted, scope))
                .then_some(())
        };
        visible.any(|entry| self.meaning(scope, entry, Namespace::Types) == Some(Res::Item(wanted)))
            || self.through_globs(scope, from, in_glob).is_some()
    }
}

fn is_in(def: Def, namespace: Namespace) -> bool {
    match def.kind {
        ItemKind::Function => namespace == Namespace::Values || def.mark == Mark::Kernel,
        ItemKind::Const | ItemKind::Static => namespace == Namespace::Values,
        // One without braces has a constructor.
        ItemKind::Struct if namespace == Namespace::Values => {
            def.tokens.clone().into_iter().last().is_some_and(|last| is(&last, ';'))
        }
        _ => namespace == Namespace::Types,
    }
}

fn has_variant(def: Def, name: &str) -> bool {
    let body = def.tokens.clone().into_iter().last().filter(|_| def.kind == ItemKind::Enum);
    let Some(TokenTree::Group(body)) = body else { return false };
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let mut variants = tokens.split(|token| is(token, ','));
    variants.any(|variant| {
        variant.iter().find_map(|token| word(Some(token))).is_some_and(|word| word == name)
    })
}
