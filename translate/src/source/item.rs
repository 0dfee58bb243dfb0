//! Crates, scopes and items.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use syn::Attribute;

use super::Cfg;
use super::macro_rules::Macros;

/// A reference that is compared by address.
pub(crate) struct Handle<T: 'static>(&'static T);

impl<T> Handle<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Box::leak(Box::new(value)))
    }

    pub(crate) fn get(self) -> &'static T {
        self.0
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

pub(crate) type Def = Handle<Item>;
pub(crate) type Scope = Handle<Names>;

pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) cfg: Cfg,
    /// Where its build script wrote.
    pub(crate) out_dir: Option<PathBuf>,
}

#[derive(PartialEq)]
pub(crate) enum Origin {
    /// The crate that rustc is compiling.
    Local,
    /// With the fingerprints of the functions that rustc checked when it compiled them.
    Dependency { checked: HashSet<String> },
    /// Our own model of `std`, `half`, `num_complex` and `kernsmith`.
    Library,
}

/// A module, or a block that declares items.
pub(crate) struct Names {
    pub(crate) krate: Handle<Crate>,
    pub(crate) parent: Option<Scope>,
    /// `None` for a block, and for the root.
    pub(crate) name: Option<String>,
    pub(crate) is_block: bool,
    pub(crate) visibility: Visibility,
    pub(super) entries: RefCell<BTreeMap<String, Vec<Entry>>>,
    pub(super) globs: RefCell<Vec<Entry>>,
    /// The macros that have been defined by the end of what has been read of it.
    pub(super) macros: RefCell<Macros>,
    /// A file that is read when a name is first looked up in it.
    pub(super) unread: RefCell<Option<ModuleFile>>,
}

pub(super) struct ModuleFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// Where the files of its modules are.
    pub(super) folder: PathBuf,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) visibility: Visibility,
    pub(super) meaning: Meaning,
    /// It stands under a `cfg` whose value is not known.
    pub(super) is_doubtful: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Item(Def),
    Module(Scope),
    Import(Handle<Import>),
}

pub(super) struct Import {
    /// It starts with `::`, or is an `extern crate`.
    pub(super) is_global: bool,
    pub(super) segments: Vec<String>,
    /// Set while it is followed, since imports may form cycles.
    pub(super) is_busy: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Visibility {
    Public,
    Within(Scope),
}

impl Visibility {
    pub(crate) fn reaches(self, scope: Scope) -> bool {
        match self {
            Self::Public => true,
            Self::Within(module) => scope.ancestors().any(|ancestor| ancestor == module),
        }
    }
}

impl Scope {
    pub(super) fn empty(krate: Handle<Crate>, parent: Option<Self>) -> Names {
        Names {
            krate,
            parent,
            name: None,
            is_block: false,
            visibility: Visibility::Public,
            entries: RefCell::default(),
            globs: RefCell::default(),
            macros: parent.map(|parent| parent.macros.clone()).unwrap_or_default(),
            unread: RefCell::default(),
        }
    }

    /// Itself, and then each scope around it.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// The scopes whose names are in sight here: the blocks around it, and their module.
    pub(crate) fn in_sight(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent.filter(|_| scope.is_block))
    }

    pub(crate) fn module(self) -> Self {
        self.in_sight().last().unwrap_or(self)
    }

    pub(crate) fn root(self) -> Self {
        self.ancestors().last().unwrap_or(self)
    }

    /// The names of the modules from the root down to it.
    pub(crate) fn path(self) -> Vec<String> {
        let mut names: Vec<_> = self.ancestors().filter_map(|scope| scope.name.clone()).collect();
        names.reverse();
        names
    }

    #[cfg(test)]
    pub(crate) fn items(self) -> Vec<Def> {
        let item =
            |entry: &Entry| if let Meaning::Item(def) = entry.meaning { Some(def) } else { None };
        self.entries.borrow().values().flatten().filter_map(item).collect()
    }

    pub(crate) fn is_read(self) -> bool {
        self.unread.borrow().is_none()
    }

    pub(crate) fn has_macro(self, name: &str) -> bool {
        self.macros.borrow().contains_key(name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Function,
    Const,
    Static,
    Struct,
    Enum,
    Union,
    Alias,
    Trait,
    Impl,
}

/// Why a kernel may use an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    None,
    Device,
    Kernel,
    /// It derives `Element`.
    Element,
    /// It is the library's, or derived, or stands in the body of a marked function.
    Implied,
}

pub(crate) struct Item {
    /// Empty for an `impl`.
    pub(crate) name: String,
    pub(crate) kind: ItemKind,
    pub(crate) mark: Mark,
    pub(crate) scope: Scope,
    /// The `impl` or trait of which it is a member.
    pub(crate) parent: Option<Def>,
    pub(crate) visibility: Visibility,
    /// Without documentation, and with each `cfg_attr` decided.
    pub(crate) attrs: Vec<Attribute>,
    /// All that follows the attributes.
    pub(crate) tokens: TokenStream,
    /// Its name's, or the `impl` keyword's.
    pub(crate) span: Span,
    pub(super) members: OnceCell<Vec<Def>>,
}

impl Def {
    pub(crate) fn is_library(self) -> bool {
        self.scope.krate.origin == Origin::Library
    }

    /// Whether a macro of its own checks it, and reports its errors.
    pub(crate) fn has_own_macro(self) -> bool {
        matches!(self.mark, Mark::Device | Mark::Kernel)
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'static Attribute> {
        self.get().attrs.iter().find(|attr| attr.path().is_ident(name))
    }

    pub(crate) fn derives(self, name: &str) -> bool {
        super::derive::derived(&self.attrs).iter().any(|derived| derived == name)
    }

    /// A name that is the same from whichever crate it is seen.
    pub(crate) fn full_name(self) -> String {
        format!("{}::{}::{}", self.scope.krate.name, self.scope.path().join("::"), self.name)
    }
}
