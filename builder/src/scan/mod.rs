//! Finds declarations in Rust source, so that they can be compiled together and in parallel.
//!
//! It reads tokens, not syntax trees: that is several times faster in an unoptimised build script.

mod cfg;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use kernsmith_syntax::{BlockMacro, Statement, Unit, parse_block, parse_elementwise};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::Parser as _;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

pub(crate) use cfg::Cfg;

#[derive(Default)]
pub(crate) struct Found {
    pub(crate) units: Vec<Unit>,
    /// The files that hold them.
    pub(crate) files: HashSet<PathBuf>,
}

/// Scans the crates with these root files.
pub(crate) fn modules(roots: &[PathBuf], cfg: &Cfg) -> Found {
    let mut scanner = Scanner { cfg, visited: Some(HashSet::new()), found: Found::default() };
    roots.iter().for_each(|root| scanner.file(root, root.parent().unwrap_or(root)));
    scanner.found
}

/// The units declared in one file.
pub(crate) fn file(path: &Path, cfg: &Cfg) -> Vec<Unit> {
    let mut scanner = Scanner { cfg, visited: None, found: Found::default() };
    scanner.file(path, path);
    scanner.found.units
}

struct Scanner<'a> {
    cfg: &'a Cfg,
    /// `None` where `mod name;` is not followed.
    visited: Option<HashSet<PathBuf>>,
    found: Found,
}

/// Where tokens stand.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a Path,
    /// The folder of the modules declared here.
    folder: &'a Path,
}

impl Scanner<'_> {
    /// What cannot be read is passed over, since rustc will say why.
    fn file(&mut self, file: &Path, folder: &Path) {
        if let Ok(identity) = fs::canonicalize(file)
            && self.visited.as_mut().is_none_or(|visited| visited.insert(identity))
            && let Ok(text) = fs::read_to_string(file)
            && let Ok(tokens) = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").parse()
        {
            self.items(tokens, Scope { file, folder });
        }
    }

    fn items(&mut self, tokens: TokenStream, scope: Scope) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let ends_item = |token: &TokenTree| match token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            other => is_punct(other, ';'),
        };
        for mut item in tokens.split_inclusive(ends_item) {
            let mut attrs = Vec::new();
            loop {
                match item {
                    [pound, bang, TokenTree::Group(group), rest @ ..]
                        if is_punct(pound, '#') && is_punct(bang, '!') =>
                    {
                        if !self.cfg.allows(&attribute(pound, group)) {
                            return;
                        }
                        item = rest;
                    }
                    [pound, TokenTree::Group(group), rest @ ..] if is_punct(pound, '#') => {
                        attrs.extend(attribute(pound, group));
                        item = rest;
                    }
                    _ => break,
                }
            }
            if self.cfg.allows(&attrs) {
                self.item(&attrs, item, scope);
            }
        }
    }

    fn item(&mut self, attrs: &[Attribute], tokens: &[TokenTree], scope: Scope) {
        use TokenTree::{Group, Ident};
        let is_elementwise =
            |path: &syn::Path| path.segments.last().is_some_and(|last| last.ident == "elementwise");
        if let Some(Meta::List(list)) =
            attrs.iter().map(|attr| &attr.meta).find(|meta| is_elementwise(meta.path()))
        {
            let item = tokens.iter().cloned().collect();
            return self
                .record(parse_elementwise(list.tokens.clone(), item, Some(scope.file)), scope);
        }
        match tokens {
            [.., Ident(keyword), Ident(name), end] if keyword == "mod" => {
                self.module(attrs, name.to_string().trim_start_matches("r#"), end, scope);
            }
            // What a macro does with its input, or `macro_rules!` with its rules, cannot be known.
            [.., Ident(name), bang, Group(input)] | [.., Ident(name), bang, Group(input), _]
                if is_punct(bang, '!') =>
            {
                if let Some(kind) = BlockMacro::ALL.into_iter().find(|kind| name == kind.name()) {
                    let mut statements = Statement::split(input.stream());
                    statements.retain(|statement| self.cfg.allows(&statement.attrs));
                    for declaration in parse_block(kind, &statements, Some(scope.file)) {
                        self.record(declaration, scope);
                    }
                }
            }
            [Ident(keyword), ..] if keyword == "macro_rules" => {}
            [.., Group(block)] => self.items(block.stream(), scope),
            _ => {}
        }
    }

    fn module(&mut self, attrs: &[Attribute], name: &str, end: &TokenTree, scope: Scope) {
        let path =
            attrs.iter().find_map(|attr| match &attr.meta.require_name_value().ok()?.value {
                Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) if attr.path().is_ident("path") => {
                    Some(path.value())
                }
                _ => None,
            });
        let folder = scope.folder.join(name);
        match (end, path) {
            (TokenTree::Group(body), _) => {
                self.items(body.stream(), Scope { folder: &folder, ..scope })
            }
            _ if self.visited.is_none() => {}
            (_, Some(path)) => {
                let file = scope.file.with_file_name(path);
                self.file(&file, file.parent().unwrap_or(&file));
            }
            (_, None) => {
                self.file(&folder.with_extension("rs"), &folder);
                self.file(&folder.join("mod.rs"), &folder);
            }
        }
    }

    /// A malformed declaration is passed over, since its macro will say why.
    fn record(&mut self, declaration: syn::Result<kernsmith_syntax::Declaration>, scope: Scope) {
        if let Ok(declaration) = declaration {
            self.found.units.push(declaration.unit);
            self.found.files.insert(scope.file.to_owned());
            self.found.files.extend(declaration.origins.files);
        }
    }
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Parses an attribute, unless it is a line of documentation, as most are.
fn attribute(pound: &TokenTree, group: &Group) -> Vec<Attribute> {
    if matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(name)) if name == "doc") {
        return Vec::new();
    }
    let tokens = [pound.clone(), group.clone().into()].into_iter().collect();
    Attribute::parse_outer.parse2(tokens).unwrap_or_default()
}
