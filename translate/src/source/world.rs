//! Every crate that has been read.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::Span;

use super::hygiene::{Macro, Transcript};
use super::invocation::{Notes, crate_name};
use super::item::{Crate, ModuleFile, Names};
use super::{Cfg, Def, Handle, Invocation, Origin, Scope, library};

/// The name that a dependency is asked for by, and whether the local crate asks.
type Asked = (String, bool);

#[derive(Default)]
pub(crate) struct World {
    pub(crate) invocation: Invocation,
    library: OnceCell<Scope>,
    local: OnceCell<Scope>,
    dependencies: RefCell<HashMap<Asked, Option<Handle<Dependency>>>>,
    /// Every `impl` that has been read.
    pub(crate) impls: RefCell<Vec<Def>>,
    pub(crate) traits: RefCell<Vec<Def>>,
    /// Every module that has been declared.
    pub(crate) modules: RefCell<Vec<Scope>>,
    /// The local crate's `#[device]` and `#[kernel]` items.
    pub(crate) marked: RefCell<Vec<Def>>,
    /// The text of each scope, outer ones first.
    pub(super) extents: RefCell<Vec<(Span, Scope)>>,
    /// The bytes of each `macro_rules!`, by the lexer's name for its file.
    pub(super) macro_extents: RefCell<Vec<(String, Range<usize>)>>,
    /// Every `macro_rules!` that has been read, and where it stands.
    pub(super) macros: RefCell<Vec<(Scope, Macro)>>,
    /// Where the tokens that macros wrote into bodies came from, by the lexer's name for their file.
    pub(super) transcripts: RefCell<HashMap<String, Transcript>>,
    /// The path of each file, by the lexer's name for it.
    pub(super) files: RefCell<HashMap<String, PathBuf>>,
}

struct Dependency {
    compiled: PathBuf,
    notes: Notes,
    root: OnceCell<Scope>,
}

impl World {
    pub(crate) fn new(invocation: Invocation) -> Self {
        let world = Self::default();
        let world = Self { invocation, ..world };
        world.library();
        world.local();
        world
    }

    pub(crate) fn library(&self) -> Scope {
        *self.library.get_or_init(|| {
            self.read_crate("library", Origin::Library, &[], Some(Path::new("lib.rs")), None)
        })
    }

    pub(crate) fn local(&self) -> Scope {
        let Invocation { name, root, options, out_dir, .. } = &self.invocation;
        *self.local.get_or_init(|| {
            self.read_crate(name, Origin::Local, options, root.as_deref(), out_dir.clone())
        })
    }

    /// The root of the crate that code in `from` calls `name`.
    ///
    /// Reading a crate takes time, so one that marks nothing is passed over unless `thorough`.
    pub(super) fn external(&self, from: Scope, name: &str, thorough: bool) -> Option<Scope> {
        let is_local = from.krate.origin == Origin::Local;
        let direct = self.invocation.externs.get(name);
        let real_name = direct.and_then(|path| crate_name(path)).unwrap_or(name);
        if let Some((_, module)) = library::CRATES.iter().find(|(known, _)| *known == real_name) {
            return self.library_module(module);
        }
        let key = (name.to_owned(), is_local);
        let known = self.dependencies.borrow().get(&key).copied();
        let dependency = known.unwrap_or_else(|| {
            let compiled =
                direct.cloned().or_else(|| (!is_local).then(|| self.invocation.indirect(name))?);
            let found = compiled.and_then(|compiled| self.dependency(compiled));
            self.dependencies.borrow_mut().insert(key, found);
            found
        })?;
        let Notes { root, options, checked, out_dir } = &dependency.notes;
        (thorough || !checked.is_empty() || dependency.root.get().is_some()).then(|| {
            *dependency.root.get_or_init(|| {
                let origin = Origin::Dependency { checked: checked.clone() };
                self.read_crate(real_name, origin, options, Some(root), out_dir.clone())
            })
        })
    }

    fn dependency(&self, compiled: PathBuf) -> Option<Handle<Dependency>> {
        let is_same =
            |known: &Handle<Dependency>| known.compiled.file_stem() == compiled.file_stem();
        let known = self.dependencies.borrow().values().flatten().copied().find(is_same);
        known.or_else(|| {
            Some(Handle::new(Dependency {
                notes: Notes::read(&compiled)?,
                compiled,
                root: OnceCell::new(),
            }))
        })
    }

    /// The name by which the local crate knows the crate whose root is `root`, if it does.
    pub(crate) fn name_of_dependency(&self, root: Scope) -> Option<String> {
        let mut names = self.invocation.externs.keys();
        names.find(|name| self.external(self.local(), name, false) == Some(root)).cloned()
    }

    pub(crate) fn library_module(&self, name: &str) -> Option<Scope> {
        let (library, modules) = (self.library(), self.modules.borrow());
        modules
            .iter()
            .copied()
            .find(|module| module.parent == Some(library) && module.name.as_deref() == Some(name))
    }

    fn read_crate(
        &self,
        name: &str,
        origin: Origin,
        options: &[String],
        root: Option<&Path>,
        out_dir: Option<PathBuf>,
    ) -> Scope {
        let knows_features =
            !matches!(&origin, Origin::Dependency { checked } if checked.is_empty());
        let cfg = Cfg::new(self.invocation.target_options.iter().chain(options), knows_features);
        let krate = Handle::new(Crate { name: name.to_owned(), origin, cfg, out_dir });
        // With no source, where items stand is not known. In a block, they are named by no path.
        let scope = Scope::new(Names { is_block: root.is_none(), ..Scope::empty(krate, None) });
        self.modules.borrow_mut().push(scope);
        match root.and_then(|path| Some((path, self.text(scope, path)?))) {
            Some((path, text)) => {
                let folder = path.parent().unwrap_or(path).to_owned();
                self.read_file(scope, ModuleFile { path: path.to_owned(), text, folder });
            }
            // rustdoc pipes a doctest to rustc, so its imports cannot be read.
            None => self.declare_all(
                scope,
                quote::quote!(
                    use ::kernsmith::*;
                ),
                None,
            ),
        }
        scope
    }

    pub(super) fn text(&self, scope: Scope, path: &Path) -> Option<String> {
        match scope.krate.origin {
            Origin::Library => library::read(path),
            _ => std::fs::read_to_string(path).ok(),
        }
    }

    /// The file and line of a token.
    pub(crate) fn place(&self, span: Span) -> (String, u32) {
        let file = self.files.borrow().get(&span.file()).map(|path| path.display().to_string());
        (file.unwrap_or_default(), span.start().line as u32)
    }

    /// The innermost scope of the local crate around a line.
    pub(crate) fn scope_at(&self, file: &str, line: u32) -> Scope {
        let is_around = |&&(span, _): &&(Span, Scope)| {
            (span.start().line..=span.end().line).contains(&(line as usize))
                && self.place(span).0 == file
        };
        self.extents.borrow().iter().rfind(is_around).map_or(self.local(), |&(_, scope)| scope)
    }
}
