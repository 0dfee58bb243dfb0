//! A macro's course: parse, fetch or compile, report, emit.

use std::env;
use std::path::PathBuf;

use kernsmith_build::__private::{Artifact, Config, compile, neighbours};
use kernsmith_syntax::{BlockMacro, Declaration, Statement, Unit, parse_block, parse_elementwise};
use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::descriptor::Code;
use crate::names::Names;
use crate::{cfg, descriptor, kind, raw, report};

pub(crate) fn elementwise(args: TokenStream, item: TokenStream) -> TokenStream {
    let file = file_of(&args);
    expand(vec![parse_elementwise(args, item, file.as_deref())], file, &Names::new())
}

pub(crate) fn block(kind: BlockMacro, block: TokenStream) -> TokenStream {
    let (file, names) = (file_of(&block), Names::new());
    let statements = Statement::split(block);
    cfg::defer(kind, &statements, &names)
        .unwrap_or_else(|| expand(parse_block(kind, &statements, file.as_deref()), file, &names))
}

fn file_of(tokens: &TokenStream) -> Option<PathBuf> {
    let last = tokens.clone().into_iter().last();
    last.map_or_else(Span::call_site, |token| token.span()).unwrap().local_file()
}

pub(crate) fn expand(
    parsed: Vec<syn::Result<Declaration>>,
    file: Option<PathBuf>,
    names: &Names,
) -> TokenStream {
    let mut output = TokenStream::new();
    let mut declarations = Vec::new();
    for result in parsed {
        match result {
            Ok(declaration) => declarations.push(declaration),
            Err(error) => output.extend(error.into_compile_error()),
        }
    }

    // Whatever goes wrong from here on, the functions are emitted, so that calls add no errors.
    let built = if declarations.is_empty() || only_reading() {
        None
    } else {
        Some(build(&declarations, file))
    };
    if let Some(Err(error)) = &built {
        output.extend(
            syn::Error::new(declarations[0].items[0].name.span(), error).into_compile_error(),
        );
    }
    if let Some(Ok((config, _))) = &built {
        output.extend(descriptor::lend_images(config, names));
    }
    for (index, declaration) in declarations.iter().enumerate() {
        let mut code = None;
        if let Some(Ok((config, artifacts))) = &built {
            match &artifacts[index] {
                Ok(artifact) => {
                    let report = report::examine(declaration, artifact, &config.root);
                    output.extend(report.tokens);
                    code = Some(Code { config, artifact, host_error: report.host_error });
                }
                Err(reason) => output.extend(report::refused(declaration, reason)),
            }
        }
        output.extend(emit(declaration, code.as_ref(), names));
    }
    output
}

/// Whether the expansion is for an editor or for docs.rs, which never run it.
pub(crate) fn only_reading() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set("DOCS_RS")
        || is_set("RUST_ANALYZER_INTERNALS_DO_NOT_USE")
        || env::current_exe().is_ok_and(|path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
        })
}

type Built = (Config, Vec<Result<Artifact, String>>);

fn build(
    declarations: &[Declaration],
    file: Option<PathBuf>,
) -> Result<Built, kernsmith_build::__private::Error> {
    let config = Config::load()?;
    let others = file.map(|file| neighbours(&config, &file, &declarations[0].unit));
    let own = declarations.iter().map(|declaration| &declaration.unit);
    let units: Vec<_> = own.chain(others.iter().flatten()).collect();
    let artifacts = compile(&config, &units)?;
    Ok((config, artifacts))
}

pub(crate) fn emit(declaration: &Declaration, code: Option<&Code>, names: &Names) -> TokenStream {
    let names = names.with_structs(&declaration.origins);
    let functions = match &declaration.unit {
        Unit::Generated(spec) => kind::emit(spec, &declaration.items[0], &names),
        Unit::Raw(spec) => {
            let kernels = spec.kernels.iter().zip(&declaration.items);
            kernels.map(|(kernel, item)| raw::emit(kernel, item, &names)).collect()
        }
    };
    let descriptor = descriptor::emit(declaration, code, &names);
    quote!(#functions #descriptor)
}
