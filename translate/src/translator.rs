//! What the macros ask, and the answers. Both are plain text, which can pass between threads.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

use kernsmith_syntax::Spec;
use proc_macro2::{Span, TokenStream};

use crate::context::Context;
use crate::error::{Blame, Error, Result, unsupported};
use crate::kernel::Translation;
use crate::source::{Def, Invocation, ItemKind, Mark, leaves, spelling};

/// The stack that a [`Translator`] needs for the deepest expression that it accepts.
pub const STACK_BYTES: usize = 512 << 20;

/// A marked item, as rustc gave it to its macro.
#[derive(Clone, Debug)]
pub struct Request {
    /// Whether the mark is `#[kernel]`, as opposed to `#[device]`.
    pub is_kernel: bool,
    /// What stands between the mark's parentheses.
    pub arguments: String,
    /// The item, for when it is in no source file.
    pub text: String,
    /// Its [`spelling`].
    pub spelling: String,
    /// The file of its name, or of its first token if it has none.
    pub file: String,
    /// The line of that.
    pub line: u32,
}

/// What is made of an item that can be translated.
#[derive(Clone, Debug)]
pub struct Accepted {
    /// For each function and constant in it, by name, the statements that have rustc check it.
    pub proofs: Vec<(String, String)>,
    /// Whether a macro wrote any of it, so that a name's meaning may depend on where it was written.
    pub is_from_macro: bool,
    /// Statements for a constant beside it.
    pub beside: String,
    /// Its C++, if it is a kernel.
    pub translation: Option<Translation>,
}

/// Why an item, or one of its members, cannot be translated.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// Who is to report it.
    pub blame: Blame,
    /// Where the token at fault starts in the item's [`spelling`].
    pub offset: usize,
    /// What is wrong, and what to do.
    pub message: String,
}

/// Translates the items of one crate.
pub struct Translator {
    cx: Context,
    /// The items whose macros have asked. One `macro_rules!` may write the same item many times.
    answered: RefCell<HashSet<Def>>,
    /// Those that were in no source file.
    entered: RefCell<HashSet<Def>>,
}

impl Translator {
    /// Reads the crate.
    pub fn new(invocation: Invocation) -> Self {
        Self {
            cx: Context::new(invocation),
            answered: RefCell::default(),
            entered: RefCell::default(),
        }
    }

    /// Checks an item, and translates it if it is a kernel.
    pub fn answer(&self, request: &Request) -> std::result::Result<Accepted, Vec<Refusal>> {
        let lost = |message: &str| {
            vec![Refusal { blame: Blame::Unsupported, offset: 0, message: message.to_owned() }]
        };
        let Some(def) = self.find(request) else {
            return Err(lost(
                "`#[device]` marks a function, struct, enum, trait or `impl` that stands on its own: put it on the whole `impl`",
            ));
        };
        self.answered.borrow_mut().insert(def);
        let in_source = |error: Error| {
            refusal(def, Error { span: self.cx.world.call_site(error.span), ..error })
        };
        self.accept(def, request).map_err(|errors| errors.into_iter().map(in_source).collect())
    }

    /// Every kernel of the crate that can be translated, so that all can be compiled at once.
    pub fn kernels(&self) -> Vec<Spec> {
        let kernels: Vec<_> = self
            .cx
            .world
            .marked
            .borrow()
            .iter()
            .copied()
            .filter(|def| def.mark == Mark::Kernel)
            .collect();
        kernels
            .into_iter()
            .filter_map(|def| Some(self.cx.translate_kernel(def).ok()?.spec))
            .collect()
    }

    fn accept(&self, def: Def, request: &Request) -> std::result::Result<Accepted, Vec<Error>> {
        let cx = &self.cx;
        self.refuse_rewritten(def, request)
            .and_then(|()| cx.check(def))
            .map_err(|error| vec![error])?;
        let members = if matches!(def.kind, ItemKind::Impl | ItemKind::Trait) {
            cx.world.members(def)
        } else {
            &[def]
        };
        let (mut proofs, mut errors) = (Vec::new(), Vec::new());
        for &member in members.iter().filter(|member| cx.has_proof(**member)) {
            match cx.check(member).and_then(|()| cx.proof(member)) {
                Ok(proof) => proofs.push((member.name.clone(), proof.to_string())),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let translation = request
            .is_kernel
            .then(|| cx.translate_kernel(def))
            .transpose()
            .map_err(|error| vec![error])?;
        Ok(Accepted {
            proofs,
            is_from_macro: self.is_from_macro(def),
            beside: cx
                .proof_beside(def, self.answered.borrow().len() == 1)
                .map_err(|error| vec![error])?
                .to_string(),
            translation,
        })
    }

    fn is_from_macro(&self, def: Def) -> bool {
        let marks = def.attrs.iter().map(|attr| attr.pound_token.span);
        let mut spans = marks.chain(leaves(def.tokens.clone()).into_iter().map(|(_, span)| span));
        self.entered.borrow().contains(&def)
            || spans.any(|span| self.cx.world.hygiene(span).is_some())
    }

    fn is_written_as(&self, def: Def, request: &Request) -> bool {
        let arguments = request.arguments.parse().map(spelling).unwrap_or_default();
        (def.mark == Mark::Kernel) == request.is_kernel
            && spelling(def.tokens.clone()) == request.spelling
            && spelling(self.cx.world.mark_arguments(def)) == arguments
    }

    /// The item in the source. One that another macro has made is entered now.
    fn find(&self, request: &Request) -> Option<Def> {
        let world = &self.cx.world;
        let is_here = |def: &Def| world.place(def.span) == (request.file.clone(), request.line);
        let mut marked = world.marked.borrow().clone();
        marked.sort_by_cached_key(|def| (self.answered.borrow().contains(def), !is_here(def)));
        let mut candidates = marked
            .iter()
            .copied()
            .filter(|def| def.name.is_empty() || request.spelling.contains(&def.name));
        candidates.find(|def| self.is_written_as(*def, request)).or_else(|| {
            let mark = if request.is_kernel {
                format!("kernel({})", request.arguments)
            } else {
                "device".to_owned()
            };
            let text = format!(
                "{}#[::kernsmith::{mark}] {}",
                "\n".repeat(request.line.saturating_sub(1) as usize),
                request.text
            );
            let tokens = world.lex(Path::new(&request.file), &text);
            let is_member = leaves(tokens.clone())
                .windows(2)
                .any(|pair| pair[1].0 == "self" && ["(", "&", "mut"].contains(&&*pair[0].0));
            world.declare_all(world.scope_at(&request.file, request.line), tokens, None);
            let def = world.marked.borrow().get(marked.len()).copied();
            self.entered.borrow_mut().extend(def);
            def.filter(|def| def.kind != ItemKind::Function || !is_member)
        })
    }

    /// Other items may have been translated with the one that the source has in its place.
    fn refuse_rewritten(&self, def: Def, request: &Request) -> Result<()> {
        let world = &self.cx.world;
        let is_twin = |other: &Def| {
            let is_same_place = other.scope == def.scope
                && world.place(other.span) == (request.file.clone(), request.line);
            self.entered.borrow().contains(&def)
                && *other != def
                && other.name == def.name
                && other.span.file() != def.span.file()
                && is_same_place
                && !self.answered.borrow().contains(other)
        };
        match world.marked.borrow().iter().any(is_twin) {
            true => unsupported(
                def.span,
                "another macro has changed this item from what its file says: remove that macro from around it",
            ),
            false => Ok(()),
        }
    }
}

fn refusal(def: Def, Error { blame, span, message }: Error) -> Refusal {
    let offset = offset(def.tokens.clone(), span).or_else(|| offset(def.tokens.clone(), def.span));
    Refusal { blame, offset: offset.unwrap_or(0), message }
}

fn offset(tokens: TokenStream, wanted: Span) -> Option<usize> {
    let (leaves, start) = (leaves(tokens), wanted.byte_range().start);
    let at = leaves.iter().position(|(text, span)| {
        !text.is_empty() && span.byte_range().start == start && span.file() == wanted.file()
    })?;
    Some(leaves[..at].iter().map(|(text, _)| text.len()).sum())
}
