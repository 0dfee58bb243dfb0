//! The last stage: writes instances as C++, with Rust's meaning.
//!
//! What has an effect becomes a statement, so the expressions that are left can be evaluated in any
//! order. A function that can panic takes `fault`, sets it to the number of the panic's site plus
//! one, and returns; so does each caller. `ks/rust/` has the rest, as the namespace `rs`.

mod branches;
mod checks;
mod constants;
mod element;
pub(crate) mod elementwise;
mod exprs;
mod function;
mod hoisting;
mod lanes;
mod names;
mod operators;
mod patterns;
mod promotion;
mod statements;
mod team;
mod types;

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Span;

use crate::context::Context;
use crate::error::Result;
use crate::facts::Survey;
use crate::tree::Instance;
use crate::ty::Ty;

pub(crate) use element::{Element, Slot};
pub(crate) use exprs::constant;
pub(crate) use lanes::Fragments;
pub(crate) use names::Namer;
use names::safe_name;

/// Where a kernel can panic, and with what message.
#[derive(Clone, Debug, PartialEq)]
pub struct PanicSite {
    /// The path of the file, as rustc has it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The literal message.
    pub message: String,
}

/// A function that has been written.
pub(crate) struct Written {
    pub(crate) name: String,
    pub(crate) panics: bool,
    /// The library's panics belong to the line that called it. A function with these messages takes
    /// `site`, the number of the first.
    relayed: Vec<String>,
    writes: bool,
    pub(crate) team: team::TeamUse,
}

/// The C++ of one variant of a kernel.
pub(crate) struct Program<'a> {
    cx: &'a Context,
    pub(crate) survey: Survey<'a>,
    sites: &'a mut Vec<PanicSite>,
    namer: Namer,
    types: HashMap<Ty, String>,
    tables: HashMap<(Ty, String), String>,
    functions: HashMap<Instance, Rc<Written>>,
    /// Each comes after all that it uses.
    pub(crate) definitions: Vec<String>,
    /// The types that lanes are folded and scanned in.
    accumulators: Vec<String>,
    /// Whether a fold may end the body, as it does in the `map` of a reduction.
    pub(crate) folds_leave: bool,
    pub(crate) has_windows: bool,
}

impl<'a> Program<'a> {
    /// `sites` are shared by the variants.
    pub(crate) fn new(cx: &'a Context, sites: &'a mut Vec<PanicSite>) -> Self {
        Self {
            cx,
            survey: Survey::new(cx),
            sites,
            namer: Namer::taking("fn_element"),
            types: HashMap::new(),
            tables: HashMap::new(),
            functions: HashMap::new(),
            definitions: Vec::new(),
            accumulators: Vec::new(),
            folds_leave: false,
            has_windows: false,
        }
    }

    pub(crate) fn function(&mut self, instance: &Instance) -> Result<Rc<Written>> {
        if let Some(written) = self.functions.get(instance) {
            return Ok(written.clone());
        }
        let written = Rc::new(function::write(self, instance)?);
        self.functions.insert(instance.clone(), written.clone());
        Ok(written)
    }

    /// The value of `fault` for the first of `messages`; the others follow it.
    fn sites(&mut self, span: Span, messages: &[String]) -> usize {
        let (file, line) = self.cx.world.place(span);
        let sites: Vec<_> = messages
            .iter()
            .map(|message| PanicSite { file: file.clone(), line, message: message.clone() })
            .collect();
        1 + position_of(self.sites, &sites)
    }
}

/// Where `run` stands in `list`, to which it is added if it must be.
fn position_of<T: PartialEq + Clone>(list: &mut Vec<T>, run: &[T]) -> usize {
    list.windows(run.len()).position(|window| window == run).unwrap_or_else(|| {
        list.extend_from_slice(run);
        list.len() - run.len()
    })
}
