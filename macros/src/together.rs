//! Declarations of several kinds in one expansion, so that they are compiled in parallel.
//!
//! `kernsmith_kernels::import!` writes these:
//!
//! ```text
//! compiled [path::to::kernsmith] elementwise { (arguments) function } reduction { statements }
//! ```
//!
//! With `declared` for `compiled`, the functions get no code.

use kernsmith_syntax::{BlockMacro, Declaration, Statement, parse_block, parse_elementwise};
use proc_macro2::{Group, Ident, TokenStream};
use syn::parse::{Parse, ParseStream};

use crate::expand;
use crate::names::Names;

pub(crate) struct Together {
    compiled: bool,
    names: Names,
    parsed: Vec<syn::Result<Declaration>>,
}

impl Parse for Together {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let compiled = input.parse::<Ident>()? == "compiled";
        let names = Names::at(input.parse::<Group>()?.stream());
        let mut parsed = Vec::new();
        while !input.is_empty() {
            let (kind, content): (Ident, _);
            kind = input.parse()?;
            syn::braced!(content in input);
            if let Some(block) = BlockMacro::ALL.into_iter().find(|block| kind == block.name()) {
                parsed.extend(parse_block(block, &Statement::split(content.parse()?), None));
            } else {
                let arguments = content.parse::<Group>()?.stream();
                parsed.push(parse_elementwise(arguments, content.parse()?, None));
            }
        }
        Ok(Self { compiled, names, parsed })
    }
}

impl Together {
    pub(crate) fn expand(self) -> TokenStream {
        if self.compiled {
            return expand::expand(self.parsed, None, &self.names);
        }
        self.parsed.iter().flatten().map(|one| expand::emit(one, None, &self.names)).collect()
    }
}
