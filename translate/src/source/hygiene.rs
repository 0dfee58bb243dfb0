//! Expands a `macro_rules!` in a body, and keeps the names that it writes apart from the caller's.
//!
//! The tokens that one expansion writes get the span of a file of their own, at the line of the call.

use std::collections::HashMap;
use std::path::Path;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::macro_rules::{expand, regrouped};
use super::split::{is, name_of};
use super::{Scope, World};

#[derive(Clone)]
pub(crate) struct Macro {
    pub(crate) name: Ident,
    pub(crate) rules: TokenStream,
    /// For one that is defined in the body, the local that stands in its place. It sees earlier ones.
    pub(crate) anchor: Option<String>,
}

/// Where a token that an expansion wrote came from.
#[derive(Clone)]
pub(crate) struct Transcript {
    /// A place in the macro's rules.
    pub(crate) written: Span,
    /// The macro's [`Macro::anchor`].
    pub(crate) anchor: Option<String>,
    call: Span,
}

impl World {
    /// Which `macro_rules!` a token was written by. A local's name holds only within one of these.
    pub(crate) fn hygiene(&self, span: Span) -> Option<usize> {
        let (file, start) = (span.file(), span.byte_range().start);
        self.macro_extents
            .borrow()
            .iter()
            .rposition(|(its, bytes)| bytes.contains(&start) && *its == file)
    }

    pub(crate) fn transcript(&self, span: Span) -> Option<Transcript> {
        self.transcripts.borrow().get(&span.file()).cloned()
    }

    /// The call in the source whose expansion wrote a token, or else the token itself.
    pub(crate) fn call_site(&self, span: Span) -> Span {
        self.transcript(span).map_or(span, |transcript| self.call_site(transcript.call))
    }

    /// The macro that `name` is sure to mean: rustc cannot be asked, as it can of other names.
    pub(crate) fn macro_above(&self, scope: Scope, name: &Ident) -> Option<Macro> {
        let is_around = |its: Scope| scope.ancestors().any(|outer| outer == its);
        let (macros, (file, line)) =
            (self.macros.borrow(), self.place(self.call_site(name.span())));
        let mut namesakes = macros.iter().filter(|(its, found)| {
            name_of(&found.name) == name_of(name)
                && its.krate == scope.krate
                && (!its.is_block || is_around(*its))
        });
        let (its, found) = namesakes.next().filter(|_| namesakes.next().is_none())?;
        let (its_file, its_line) = self.place(found.name.span());
        (is_around(*its) && its_file == file && its_line < line).then(|| found.clone())
    }

    /// `None` if no rule matches.
    pub(crate) fn expand_call(
        &self,
        called: &Macro,
        input: TokenStream,
        call: Span,
    ) -> Option<TokenStream> {
        let mut scribe = Scribe { world: self, called, call, spans: HashMap::new() };
        expand(&Vec::from_iter(scribe.copy(called.rules.clone())), input)
    }
}

/// Copies a macro's rules for one expansion.
struct Scribe<'a> {
    world: &'a World,
    called: &'a Macro,
    call: Span,
    /// The new span for each hygiene among the rules' tokens.
    spans: HashMap<Option<usize>, Span>,
}

impl Scribe<'_> {
    fn copy(&mut self, tokens: TokenStream) -> TokenStream {
        let mut is_label = false;
        let copy = |token: TokenTree| {
            let span = self.span_for(token.span());
            let mut copy = match &token {
                TokenTree::Group(group) => regrouped(group, self.copy(group.stream())),
                TokenTree::Ident(name) if is_label && name != "static" && name != "_" => {
                    let number = self.world.hygiene(span).unwrap_or_default();
                    Ident::new(&format!("{}_{number}", name_of(name)), span).into()
                }
                other => other.clone(),
            };
            is_label = is(&token, '\'');
            copy.set_span(span);
            copy
        };
        tokens.into_iter().map(copy).collect()
    }

    fn span_for(&mut self, written: Span) -> Span {
        let (world, call) = (self.world, self.call);
        *self.spans.entry(world.hygiene(written)).or_insert_with(|| {
            let (file, line) = world.place(call);
            let text = "\n".repeat(line.saturating_sub(1) as usize) + "_";
            let first = world.lex(Path::new(&file), &text).into_iter().next();
            let span = first.expect("the text is one token").span();
            let transcript = Transcript { written, anchor: self.called.anchor.clone(), call };
            world.transcripts.borrow_mut().insert(span.file(), transcript);
            world.macro_extents.borrow_mut().push((span.file(), span.byte_range()));
            span
        })
    }
}
