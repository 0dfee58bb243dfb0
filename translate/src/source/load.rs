//! Reads files, and enters their items in scopes.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::{Attribute, Expr, ExprLit, Lit, UseTree};

use super::item::{Entry, Import, Item, Meaning, ModuleFile, Names};
use super::split::{Chunk, is, split, word};
use super::{
    Def, Handle, ItemKind, Macro, Mark, Origin, Scope, Visibility, World, derive, macro_rules,
    name_of,
};

/// rustc's own limit for macros. It ends cycles of files too.
const MAX_DEPTH: usize = 128;

/// Where tokens stand.
#[derive(Clone, Copy)]
struct Place<'a> {
    scope: Scope,
    file: &'a Path,
    /// Where the files of modules declared here are.
    folder: &'a Path,
    /// The mark that items get from what encloses them.
    mark: Mark,
    depth: usize,
}

impl<'a> Place<'a> {
    fn of(scope: Scope) -> Self {
        let mark = if scope.krate.origin == Origin::Library { Mark::Implied } else { Mark::None };
        Self {
            scope,
            file: Path::new(""),
            folder: Path::new(""),
            mark,
            depth: scope.ancestors().count(),
        }
    }
}

impl World {
    pub(super) fn read_file(&self, scope: Scope, ModuleFile { path, text, folder }: ModuleFile) {
        let tokens = self.lex(&path, &text);
        if let (Some(first), Some(last)) =
            (tokens.clone().into_iter().next(), tokens.clone().into_iter().last())
        {
            self.extents
                .borrow_mut()
                .extend(first.span().join(last.span()).map(|span| (span, scope)));
        }
        self.items(tokens, Place { file: &path, folder: &folder, ..Place::of(scope) });
    }

    /// What is not Rust gives no tokens, and rustc will say why.
    pub(crate) fn lex(&self, path: &Path, text: &str) -> TokenStream {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let is_script = text.starts_with("#!") && !text.starts_with("#![");
        let text = if is_script { format!("//{text}") } else { text };
        let tokens: TokenStream = text.parse().unwrap_or_default();
        if let Some(first) = tokens.clone().into_iter().next() {
            self.files.borrow_mut().insert(first.span().file(), path.to_owned());
        }
        tokens
    }

    /// Enters items that no file's scan has reached. With a `mark`, they all get it.
    pub(crate) fn declare_all(&self, scope: Scope, tokens: TokenStream, mark: Option<Mark>) {
        let place = Place::of(scope);
        self.items(tokens, Place { mark: mark.unwrap_or(place.mark), ..place });
    }

    pub(crate) fn new_block(&self, parent: Scope) -> Scope {
        Scope::new(Names { is_block: true, ..Scope::empty(parent.krate, Some(parent)) })
    }

    /// The functions, constants and types of an `impl` or a trait.
    pub(crate) fn members(&self, def: Def) -> &'static [Def] {
        def.get().members.get_or_init(|| match def.tokens.clone().into_iter().last() {
            Some(TokenTree::Group(body)) => self.members_in(def, body.stream(), 0),
            _ => Vec::new(),
        })
    }

    fn members_in(&self, parent: Def, tokens: TokenStream, depth: usize) -> Vec<Def> {
        let (scope, mut members) = (parent.scope, Vec::new());
        for mut chunk in split(tokens).1 {
            chunk.attrs = scope.krate.cfg.decide(chunk.attrs);
            if scope.krate.cfg.allows(&chunk.attrs) == Some(false) {
                continue;
            }
            match self.expansion(scope, &chunk).filter(|_| depth < MAX_DEPTH) {
                Some(tokens) => members.extend(self.members_in(parent, tokens, depth + 1)),
                None => members.extend(self.new_item(&chunk, scope, parent.mark, Some(parent))),
            }
        }
        members
    }

    fn items(&self, tokens: TokenStream, place: Place) {
        let (cfg, (inner, chunks)) = (&place.scope.krate.cfg, split(tokens));
        if place.depth > MAX_DEPTH || cfg.allows(&inner) == Some(false) {
            return;
        }
        for mut chunk in chunks {
            chunk.attrs = cfg.decide(chunk.attrs);
            if cfg.allows(&chunk.attrs) != Some(false) {
                self.chunk(&chunk, place);
            }
        }
    }

    fn chunk(&self, chunk: &Chunk, place: Place) {
        let (scope, deeper) = (place.scope, Place { depth: place.depth + 1, ..place });
        match (chunk.keyword().as_str(), chunk.rest()) {
            ("use", _) => {
                if let Ok(item) =
                    syn::parse2::<syn::ItemUse>(chunk.tokens.iter().cloned().collect())
                {
                    self.import(chunk, scope, item.leading_colon.is_some(), Vec::new(), &item.tree);
                }
            }
            ("extern", [_, _, TokenTree::Ident(name), .., _]) => {
                let alias = word(chunk.tokens.iter().nth_back(1)).unwrap_or_default();
                let (is_global, path) = if name == "self" {
                    (false, "crate".to_owned())
                } else {
                    (true, name_of(name))
                };
                self.enter(chunk, scope, alias, import(is_global, vec![path]));
            }
            ("mod", _) => self.module(chunk, place),
            ("macro_rules", [_, _, TokenTree::Ident(name), TokenTree::Group(rules), ..]) => {
                self.macro_extents
                    .borrow_mut()
                    .push((rules.span().file(), rules.span().byte_range()));
                let definition = Macro { name: name.clone(), rules: rules.stream(), anchor: None };
                self.macros.borrow_mut().push((scope, definition));
                let is_exported =
                    chunk.attrs.iter().any(|attr| attr.path().is_ident("macro_export"));
                let is_shared = is_exported || !scope.is_block;
                // A macro that is reached by its path is taken to be the last one of that name.
                for scope in [Some(scope), is_shared.then(|| scope.root())].into_iter().flatten() {
                    let rules = rules.stream().into_iter().collect();
                    Rc::make_mut(&mut scope.macros.borrow_mut()).insert(name_of(name), rules);
                }
            }
            ("include", [_, bang, TokenTree::Group(input), ..]) if is(bang, '!') => {
                let path =
                    included(input, scope).map(|path| place.file.with_file_name("").join(path));
                if let Some((text, file)) =
                    path.as_deref().and_then(|path| Some((self.text(scope, path)?, path)))
                {
                    self.items(self.lex(file, &text), Place { file, ..deeper });
                }
            }
            _ => {
                if let Some(tokens) = self.expansion(scope, chunk) {
                    return self.items(tokens, deeper);
                }
                if let Some(def) = self.new_item(chunk, scope, place.mark, None) {
                    self.register(chunk, def);
                }
                if scope.krate.origin == Origin::Local && place.mark == Mark::None {
                    self.blocks(&chunk.tokens, place);
                }
            }
        }
    }

    /// Gives a scope to each block among `tokens` that has a marked item in it.
    fn blocks(&self, tokens: &[TokenTree], place: Place) {
        for token in tokens {
            let TokenTree::Group(group) = token else { continue };
            let inside: Vec<_> = group.stream().into_iter().collect();
            if group.delimiter() != Delimiter::Brace {
                self.blocks(&inside, place);
            } else if has_mark(&inside) {
                let scope = self.new_block(place.scope);
                self.extents.borrow_mut().push((group.span(), scope));
                self.items(group.stream(), Place { scope, ..place });
            }
        }
    }

    fn expansion(&self, scope: Scope, chunk: &Chunk) -> Option<TokenStream> {
        let bang = chunk
            .tokens
            .iter()
            .position(|token| !matches!(token, TokenTree::Ident(_)) && !is(token, ':'))?;
        let [TokenTree::Ident(name), bang, TokenTree::Group(input), ..] =
            &chunk.tokens[bang.checked_sub(1)?..]
        else {
            return None;
        };
        let macros = [scope, scope.root()].map(|scope| scope.macros.borrow().clone());
        let rules = macros
            .iter()
            .find_map(|macros| macros.get(&name_of(name)))
            .filter(|_| is(bang, '!'))?;
        macro_rules::expand(rules, input.stream())
    }

    fn new_item(
        &self,
        chunk: &Chunk,
        scope: Scope,
        implied: Mark,
        parent: Option<Def>,
    ) -> Option<Def> {
        let kind = match chunk.keyword().as_str() {
            "fn" => ItemKind::Function,
            "const" => ItemKind::Const,
            "static" => ItemKind::Static,
            "struct" => ItemKind::Struct,
            "enum" => ItemKind::Enum,
            "union" if chunk.body().is_some() => ItemKind::Union,
            "type" => ItemKind::Alias,
            "trait" => ItemKind::Trait,
            "impl" => ItemKind::Impl,
            _ => return None,
        };
        let (name, span) = match kind {
            ItemKind::Impl => (String::new(), chunk.rest()[0].span()),
            _ => chunk.name().map(|name| (name_of(name), name.span()))?,
        };
        let marks = chunk.attrs.iter().filter_map(|attr| self.mark(attr, scope));
        let is_element = || derive::derived(&chunk.attrs).iter().any(|name| name == "Element");
        let mark = marks.chain((implied != Mark::None).then_some(implied)).next();
        Some(Def::new(Item {
            name,
            kind,
            mark: mark.unwrap_or_else(|| if is_element() { Mark::Element } else { Mark::None }),
            scope,
            parent,
            visibility: self.visibility(&chunk.tokens, scope),
            attrs: chunk.attrs.clone(),
            tokens: chunk.tokens.iter().cloned().collect(),
            span,
            members: OnceCell::new(),
        }))
    }

    pub(crate) fn is_mark(&self, attr: &Attribute, scope: Scope) -> bool {
        self.mark(attr, scope).is_some()
    }

    /// What is between the parentheses of its `#[kernel(..)]`.
    pub(crate) fn mark_arguments(&self, def: Def) -> TokenStream {
        let mut marks = def.attrs.iter().filter(|attr| self.is_mark(attr, def.scope));
        marks
            .find_map(|attr| Some(attr.meta.require_list().ok()?.tokens.clone()))
            .unwrap_or_default()
    }

    fn mark(&self, attr: &Attribute, scope: Scope) -> Option<Mark> {
        let name = attr.path().segments.last()?.ident.to_string();
        let renamed = scope.in_sight().find_map(|scope| {
            scope.entries.borrow().get(&name)?.iter().find_map(|entry| match entry.meaning {
                Meaning::Import(import) => import.segments.last().cloned(),
                _ => None,
            })
        });
        match renamed.unwrap_or(name).as_str() {
            "device" => Some(Mark::Device),
            "kernel" => Some(Mark::Kernel),
            _ => None,
        }
    }

    fn register(&self, chunk: &Chunk, def: Def) {
        match def.kind {
            ItemKind::Impl => self.impls.borrow_mut().push(def),
            ItemKind::Trait => self.traits.borrow_mut().push(def),
            ItemKind::Struct | ItemKind::Enum if def.mark != Mark::None => {
                self.declare_all(
                    def.scope,
                    derive::impls(&def.attrs, def.tokens.clone()),
                    Some(Mark::Implied),
                );
            }
            _ => {}
        }
        if def.has_own_macro() && def.scope.krate.origin == Origin::Local {
            self.marked.borrow_mut().push(def);
        }
        self.enter(chunk, def.scope, def.name.clone(), Meaning::Item(def));
    }

    fn entry(&self, chunk: &Chunk, scope: Scope, meaning: Meaning) -> Entry {
        let is_doubtful = scope.krate.cfg.allows(&chunk.attrs).is_none();
        Entry { visibility: self.visibility(&chunk.tokens, scope), meaning, is_doubtful }
    }

    fn enter(&self, chunk: &Chunk, scope: Scope, name: String, meaning: Meaning) {
        let entry = self.entry(chunk, scope, meaning);
        scope.entries.borrow_mut().entry(name).or_default().push(entry);
    }

    /// The visibility that `tokens` start with.
    pub(crate) fn visibility(&self, tokens: &[TokenTree], scope: Scope) -> Visibility {
        let module = scope.module();
        match (word(tokens.first()).as_deref(), tokens.get(1)) {
            (Some("pub"), Some(TokenTree::Group(within))) => {
                match within.stream().to_string().as_str() {
                    "self" => Visibility::Within(module),
                    "super" => Visibility::Within(module.parent.map_or(module, Scope::module)),
                    _ => Visibility::Within(module.root()),
                }
            }
            (Some("pub"), _) => Visibility::Public,
            _ => Visibility::Within(module),
        }
    }

    fn import(
        &self,
        chunk: &Chunk,
        scope: Scope,
        is_global: bool,
        mut path: Vec<String>,
        tree: &UseTree,
    ) {
        let (last, alias) = match tree {
            UseTree::Path(step) => {
                path.push(name_of(&step.ident));
                return self.import(chunk, scope, is_global, path, &step.tree);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.import(chunk, scope, is_global, path.clone(), tree));
            }
            UseTree::Glob(_) => {
                return scope.globs.borrow_mut().push(self.entry(
                    chunk,
                    scope,
                    import(is_global, path),
                ));
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(name_of(&rename.rename))),
        };
        path.extend((last != "self" || path.is_empty()).then(|| name_of(last)));
        let name = alias.or_else(|| path.last().cloned()).unwrap_or_default();
        self.enter(chunk, scope, name, import(is_global, path));
    }

    fn module(&self, chunk: &Chunk, place: Place) {
        let (Some(name), parent) = (chunk.name().map(name_of), place.scope) else { return };
        let visibility = self.visibility(&chunk.tokens, parent);
        let scope = Scope::new(Names {
            name: Some(name.clone()),
            visibility,
            ..Scope::empty(parent.krate, Some(parent))
        });
        self.modules.borrow_mut().push(scope);
        self.enter(chunk, parent, name.clone(), Meaning::Module(scope));

        let named =
            chunk.attrs.iter().find_map(|attr| match &attr.meta.require_name_value().ok()?.value {
                Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) if attr.path().is_ident("path") => {
                    Some(path.value())
                }
                _ => None,
            });
        let folder = place.folder.join(named.as_ref().unwrap_or(&name));
        if let Some(body) = chunk.body() {
            self.extents.borrow_mut().push((body.span(), scope));
            return self.items(
                body.stream(),
                Place { scope, folder: &folder, depth: place.depth + 1, ..place },
            );
        }
        let candidates = match named {
            Some(path) if parent.module().name.is_none() || !self.is_inline(parent) => {
                vec![place.file.with_file_name("").join(path)]
            }
            Some(_) => vec![folder.clone()],
            None => vec![folder.with_extension("rs"), folder.join("mod.rs")],
        };
        let is_named = candidates.len() == 1;
        let Some((text, path)) =
            candidates.into_iter().find_map(|path| Some((self.text(scope, &path)?, path)))
        else {
            return;
        };
        let folder = if is_named { path.with_file_name("") } else { folder };
        let file = ModuleFile { path, text, folder };
        if place.mark != Mark::None || may_matter(&file.text) {
            self.read_file(scope, file);
        } else {
            *scope.unread.borrow_mut() = Some(file);
        }
    }

    fn is_inline(&self, scope: Scope) -> bool {
        let is_braces = |span: Span| span.source_text().is_some_and(|text| text.starts_with('{'));
        self.extents.borrow().iter().any(|&(span, its)| its == scope && is_braces(span))
    }
}

fn import(is_global: bool, segments: Vec<String>) -> Meaning {
    Meaning::Import(Handle::new(Import { is_global, segments, is_busy: Cell::new(false) }))
}

/// Whether a file may hold what no name leads to: a marked item, an `impl`, a macro, or such a file.
fn may_matter(text: &str) -> bool {
    let declares_file = |line: &str| line.contains("mod ") && line.trim_end().ends_with(';');
    ["device", "kernel", "Element", "macro_rules", "include!"]
        .iter()
        .any(|word| text.contains(word))
        || text.lines().any(declares_file)
}

fn has_mark(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => has_mark(&group.stream().into_iter().collect::<Vec<_>>()),
        TokenTree::Ident(name) => name == "device" || name == "kernel",
        _ => false,
    })
}

/// The path in `include!("path")` or `include!(concat!(env!("OUT_DIR"), "/path"))`.
fn included(input: &Group, scope: Scope) -> Option<PathBuf> {
    let strings = super::leaves(input.stream())
        .into_iter()
        .filter_map(|(text, _)| syn::parse_str::<syn::LitStr>(&text).ok());
    let parts = strings.map(|string| match string.value() {
        name if name == "OUT_DIR" => Some(scope.krate.out_dir.as_ref()?.display().to_string()),
        part => Some(part),
    });
    parts.collect::<Option<String>>().map(PathBuf::from)
}
