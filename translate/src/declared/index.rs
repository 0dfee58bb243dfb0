//! Finds members by name and `impl`s by trait, parsing as few headers as it can.

use std::collections::HashMap;

use proc_macro2::TokenTree;

use crate::context::Context;
use crate::source::{Def, ItemKind};

#[derive(Default)]
pub(crate) struct Index {
    impls_seen: usize,
    traits_seen: usize,
    /// The members of traits and of inherent `impl`s.
    members: HashMap<String, Vec<Def>>,
    /// The `impl`s of traits, under each word before their `for`.
    by_word: HashMap<String, Vec<Def>>,
    /// Those that are marked, which are found even if they call their trait by another name.
    marked: Vec<Def>,
}

impl Context {
    pub(crate) fn members_named(&self, name: &str) -> Vec<Def> {
        self.update_index();
        self.index.borrow().members.get(name).cloned().unwrap_or_default()
    }

    pub(crate) fn impls_of(&self, of: Def) -> Vec<Def> {
        self.update_index();
        let mut found = {
            let index = self.index.borrow();
            index
                .by_word
                .get(&of.name)
                .into_iter()
                .flatten()
                .chain(&index.marked)
                .copied()
                .collect::<Vec<_>>()
        };
        found.retain(|def| {
            self.header(*def)
                .is_ok_and(|header| header.implements.as_ref().is_some_and(|its| its.of == of))
        });
        found
    }

    fn update_index(&self) {
        let mut index = self.index.borrow_mut();
        let mut new = self.world.impls.borrow()[index.impls_seen..].to_vec();
        index.impls_seen += new.len();
        new.extend(&self.world.traits.borrow()[index.traits_seen..]);
        index.traits_seen = self.world.traits.borrow().len();
        for def in new {
            let words =
                def.tokens.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
            let mut words: Vec<_> =
                words.map(|word| word.to_string()).take_while(|word| word != "where").collect();
            match words.iter().position(|word| word == "for").filter(|_| def.kind == ItemKind::Impl)
            {
                Some(_) if def.has_own_macro() => index.marked.push(def),
                Some(at) => {
                    words.truncate(at);
                    words.sort();
                    words.dedup();
                    words
                        .into_iter()
                        .for_each(|word| index.by_word.entry(word).or_default().push(def));
                }
                None => {
                    let members = self
                        .world
                        .members(def)
                        .iter()
                        .filter(|member| member.kind != ItemKind::Alias);
                    members.for_each(|member| {
                        index.members.entry(member.name.clone()).or_default().push(*member)
                    });
                }
            }
        }
    }
}
