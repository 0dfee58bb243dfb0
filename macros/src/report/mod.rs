//! Turns the compilers' verdicts into rustc's errors and warnings.

mod finding;
mod gather;
mod hints;
mod warnings;

use std::path::Path;

use kernsmith_build::__private::{Artifact, Gpu, Host};
use kernsmith_syntax::{Declaration, cpp};
use proc_macro2::TokenStream;

use self::finding::Finding;
use self::gather::gather;
use self::warnings::warning;

/// The starts of names and headers that only nvcc has.
const GPU_NAMES: &[&str] = &[
    "__",
    "threadIdx",
    "blockIdx",
    "blockDim",
    "gridDim",
    "warpSize",
    "clock64",
    "cub/",
    "cuda",
    "curand",
    "cooperative_groups",
    "thrust/",
    "nvcuda",
    "mma.h",
    "tex1D",
    "tex2D",
    "tex3D",
];

#[derive(Default)]
pub(crate) struct Report {
    /// Errors and warnings.
    pub(crate) tokens: TokenStream,
    /// What a call on the host returns, if there is no host code.
    pub(crate) host_error: String,
}

pub(crate) fn examine(declaration: &Declaration, artifact: &Artifact, root: &Path) -> Report {
    let mut report = Report::default();
    let item = &declaration.items[0];
    match &artifact.gpu {
        // The host compiler's errors would only repeat these.
        Gpu::Rejected(log) => return errors(&gather(log, declaration, root)),
        Gpu::Stale { reason, required: true } => {
            let message =
                format!("KERNSMITH_REQUIRE_CUDA is set, but there is no nvcc, and {reason}");
            report.tokens = syn::Error::new(item.name.span(), message).into_compile_error();
        }
        Gpu::Stale { reason, required: false } => {
            let note = format!("this kernel gets no GPU code: there is no nvcc, and {reason}");
            report.tokens =
                warning("stale_image", &Finding::plain(item.name.span(), note), declaration);
        }
        Gpu::Image(_) | Gpu::Absent => {}
    }

    match &artifact.host {
        Host::Library(_) => {}
        Host::Absent => report.host_error = "a raw kernel runs only on a GPU".to_owned(),
        Host::Rejected(log) => {
            let findings = gather(log, declaration, root);
            // Where nvcc has not seen the code, it is only excused if it looks meant for nvcc.
            let accepted = matches!(artifact.gpu, Gpu::Image(_));
            let Some(cause) = findings.iter().find(|finding| accepted || needs_gpu(finding)) else {
                return errors(&findings);
            };
            let note =
                format!("this kernel runs only on a GPU, as the host compiler refuses it: {cause}");
            report.tokens.extend(warning(
                "gpu_only",
                &Finding::plain(cause.span, note),
                declaration,
            ));
            report.host_error = cause.to_string();
        }
    }
    report.tokens.extend(warnings::of_code(&artifact.warnings, declaration, root));
    report
}

/// The error for a unit that has no artifact.
pub(crate) fn refused(declaration: &Declaration, reason: &str) -> TokenStream {
    let file = declaration.origins.fragments.get("file");
    let span = file.map_or(declaration.items[0].name.span(), |file| file.span);
    syn::Error::new(span, reason).into_compile_error()
}

fn errors(findings: &[Finding]) -> Report {
    let errors =
        findings.iter().map(|finding| syn::Error::new(finding.span, finding).into_compile_error());
    Report { tokens: errors.collect(), host_error: String::new() }
}

fn needs_gpu(finding: &Finding) -> bool {
    let line = finding.line().map(cpp::tokens).unwrap_or_default();
    // What follows a semicolon is the compiler's guess at what was meant.
    let complaint = finding.message.split(';').next().unwrap_or_default();
    let mut words = complaint.split([' ', '\'']);
    let is_about_a_name = ["declared", "not name", "unknown type", "No such file", "not found"]
        .iter()
        .any(|phrase| complaint.contains(phrase));
    line.iter().any(|word| matches!(*word, "asm" | "__asm" | "__asm__"))
        || complaint.contains("'asm'")
        || is_about_a_name && words.any(|word| GPU_NAMES.iter().any(|name| word.starts_with(name)))
}
