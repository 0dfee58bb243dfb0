//! What `import!` was asked for.

use kernsmith_catalog::{FAMILIES, Selection};
use kernsmith_syntax::{Builtin, nearest, one_of};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt as _;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, LitStr, Result, Token, Type, bracketed};

/// NumPy's names for what has another here.
const NUMPY_NAMES: &[(&str, &str)] =
    &[("where", "select"), ("astype", "cast"), ("absolute", "abs"), ("pow", "power")];

const FORM: &str =
    "write `import!(add, sum)`, or `import!(add, sum; f32, f16)` to choose the types";

pub(crate) struct Request {
    /// The path of `kernsmith-kernels`.
    pub(crate) krate: TokenStream,
    /// Distinct, and each in the catalog. A misspelt name is replaced by the likely one.
    pub(crate) names: Vec<Ident>,
    pub(crate) selection: Selection,
    pub(crate) mistakes: Vec<Error>,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> Result<Self> {
        let (krate, features);
        bracketed!(krate in input);
        bracketed!(features in input);
        let features = Punctuated::<LitStr, Token![,]>::parse_terminated(&features)?;
        let (written, types) =
            lists(input).map_err(|error| Error::new(error.span(), format!("{error}: {FORM}")))?;

        let mut mistakes = Vec::new();
        let known = known_names();
        let mut names = Vec::new();
        for name in &written {
            let found = resolve(name, &known, &mut mistakes);
            names.extend(found.filter(|found| !names.contains(found)));
        }
        let selection = if types.is_empty() {
            Selection::Features(features.iter().map(LitStr::value).collect())
        } else {
            let types = types.iter().map(element_type);
            Selection::Listed(
                types.filter_map(|ty| ty.map_err(|error| mistakes.push(error)).ok()).collect(),
            )
        };
        Ok(Self { krate: krate.parse()?, names, selection, mistakes })
    }
}

fn lists(input: ParseStream) -> Result<(Vec<Ident>, Vec<Type>)> {
    let mut names = Vec::new();
    while names.is_empty() || !(input.is_empty() || input.peek(Token![;])) {
        if !input.peek(Ident::peek_any) {
            return Err(input.error("expected a kernel's name"));
        }
        names.push(Ident::parse_any(input)?.unraw());
        if !(input.is_empty() || input.peek(Token![;])) {
            input.parse::<Token![,]>()?;
        }
    }
    input.parse::<Option<Token![;]>>()?;
    Ok((names, Punctuated::<Type, Token![,]>::parse_terminated(input)?.into_iter().collect()))
}

fn known_names() -> Vec<String> {
    let items = FAMILIES.iter().flat_map(|family| family.items(&Selection::all()));
    items.filter_map(|item| item.name).collect()
}

fn resolve(name: &Ident, known: &[String], mistakes: &mut Vec<Error>) -> Option<Ident> {
    let word = name.to_string();
    if known.contains(&word) {
        return Some(name.clone());
    }
    let likely = NUMPY_NAMES.iter().find(|(theirs, _)| *theirs == word).map(|&(_, ours)| ours);
    let is_type = Builtin::named(&word).is_some();
    let likely = likely.or_else(|| nearest(&word, known.iter().map(String::as_str)));
    let hint = match likely {
        _ if is_type => FORM.to_owned(),
        Some(likely) => format!("did you mean `{likely}`?"),
        None => "https://docs.rs/kernsmith-kernels lists them".to_owned(),
    };
    mistakes
        .push(Error::new(name.span(), format!("no ready-made kernel is called `{word}`: {hint}")));
    likely.map(|likely| Ident::new(likely, name.span()))
}

fn element_type(ty: &Type) -> Result<Builtin> {
    let path = ty.to_token_stream().to_string().replace(' ', "").replace("::<", "<");
    let name = path.rsplit("::").next().unwrap_or_default();
    Builtin::named(name).ok_or_else(|| {
        let known = Vec::from_iter(Builtin::ALL.iter().map(|ty| ty.rust_name()));
        let message = format!("no ready-made kernel takes `{path}`: expected {}", one_of(&known));
        Error::new_spanned(ty, message)
    })
}
