//! Warns of code that compiles, but can hardly mean what it does.

use std::path::Path;

use kernsmith_syntax::Declaration;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::finding::Finding;
use super::gather::gather_warnings;
use crate::function::lints;

/// The warnings of the analysis, and those in the output of a compiler that accepted the code.
pub(super) fn of_code(log: &str, declaration: &Declaration, root: &Path) -> TokenStream {
    let addresses =
        declaration.unit.analysis(&[]).addressed_inputs.into_iter().map(|(name, key)| {
            let message = format!(
                "`&{name}` is the address of a copy of one element, and not a place in its array: \
             declare `{name}` `raw`, and subscript it"
            );
            Finding::plain(declaration.origins.fragments[key].span, message)
        });
    let findings = addresses.chain(gather_warnings(log, declaration, root));
    findings.map(|finding| warning("suspect_code", &finding, declaration)).collect()
}

/// Stable Rust lets a macro warn only by using something deprecated.
pub(super) fn warning(name: &str, finding: &Finding, declaration: &Declaration) -> TokenStream {
    let (name, note) = (Ident::new(name, finding.span), finding.to_string());
    let lints = lints(&declaration.items[0].attrs);
    quote! {
        #lints
        const _: () = {
            #[deprecated(note = #note)]
            const #name: () = ();
            #name
        };
    }
}
