//! The statements that assert one conclusion each.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;

use super::spelling::{Speller, identifier};
use crate::arithmetic::widen;
use crate::declared::Site;
use crate::error::Result;
use crate::source::ItemKind;
use crate::tree::Instance;
use crate::ty::{Head, Ty};
use crate::value::Value;

/// An array's length is worked out while types are checked, even in a generic function.
pub(super) fn at_compile_time(condition: TokenStream, subject: &str) -> TokenStream {
    let message = format!(
        "kernsmith and rustc disagree about {subject}: write its value in the kernel's own module"
    );
    quote!(let _ = [(); { ::core::assert!(#condition, "{}", #message); 0 }];)
}

pub(super) fn constant(
    site: Site,
    path: &TokenStream,
    used: &Instance,
    ty: &Ty,
) -> Result<TokenStream> {
    let Some(value) = site.cx.asserted_value(site, used, used.def.span)? else {
        return Ok(TokenStream::new());
    };
    let (spelled, equal) =
        (Speller::new(site).ty(ty), equals(site, &quote!((*value)), &value, ty)?);
    Ok(at_compile_time(
        quote!({ let value: &#spelled = &#path; #equal }),
        &format!("`{}`", used.def.name),
    ))
}

/// Whether `place` has the bits of `value`, in a constant, where `==` is not for every type.
fn equals(site: Site, place: &TokenStream, value: &Value, ty: &Ty) -> Result<TokenStream> {
    let (cx, bits) = (site.cx, Literal::u128_suffixed(value.bits()));
    let tests = match (value, ty, ty.element()) {
        (Value::Bits(_), _, _) if ty.is_scalar() => {
            let found = scalar_bits(place, ty);
            let nan = matches!(ty, Ty::Float(_))
                .then(|| widen(value.bits(), ty))
                .is_some_and(f64::is_nan);
            return Ok(if nan { quote!(#place.is_nan()) } else { quote!(#found == #bits) });
        }
        (Value::Pointer(target), ..) => {
            return equals(site, &quote!((*#place)), &target.read(), &ty.args()[0]);
        }
        (Value::Parts(_, elements), _, Some(element)) if element.is_scalar() => {
            let (expected, found) = (
                elements.iter().map(|element| Literal::u128_unsuffixed(element.bits())),
                scalar_bits(&quote!(#place[at]), element),
            );
            return Ok(quote!({
                let (expected, mut at): (&[::core::primitive::u128], _) = (&[#(#expected),*], 0);
                while at < expected.len() && #found == expected[at] {
                    at += 1;
                }
                at == #place.len() && at == expected.len()
            }));
        }
        (Value::Parts(_, elements), _, Some(element)) => {
            let (each, length) = (elements.iter().enumerate(), elements.len());
            let tests = each.map(|(at, value)| equals(site, &quote!(#place[#at]), value, element));
            tests.chain([Ok(quote!(#place.len() == #length))]).collect::<Result<_>>()?
        }
        (Value::Parts(_, fields), Ty::Apply(Head::Tuple, types), _) => {
            let each = fields.iter().zip(types.iter()).zip((0..).map(syn::Index::from));
            each.map(|((value, ty), at)| equals(site, &quote!(#place.#at), value, ty))
                .collect::<Result<_>>()?
        }
        (Value::Parts(_, fields), Ty::Apply(Head::Data(def), _), _)
            if def.is_library() && def.name.ends_with("f16") =>
        {
            vec![equals(site, &quote!(#place.to_bits()), &fields[0], &cx.variants(ty)?[0][0])?]
        }
        (Value::Parts(variant, fields), Ty::Apply(Head::Data(def), _), _) => {
            let (data, types) = (cx.data(*def)?, cx.variants(ty)?.swap_remove(*variant));
            let (declared, is_enum) = (&data.variants[*variant], def.kind == ItemKind::Enum);
            let (mut members, mut tests) = (Vec::new(), Vec::new());
            for (at, field) in declared
                .fields
                .iter()
                .enumerate()
                .filter(|(_, field)| is_enum || field.visibility.reaches(site.scope))
            {
                let member: syn::Member = field
                    .name
                    .parse()
                    .map_or_else(|_| identifier(&field.name).into(), |at: usize| at.into());
                let name = format_ident!("field{at}");
                tests.push(equals(
                    site,
                    &if is_enum { quote!((*#name)) } else { quote!(#place.#member) },
                    &fields[at],
                    &types[at],
                )?);
                members.push(quote!(#member: #name));
            }
            match Speller::new(site).item(*def).filter(|_| is_enum) {
                Some(path) => {
                    let name = identifier(&declared.name);
                    vec![
                        quote!(match &#place { #path::#name { #(#members),* } => __proof::all(&[#(#tests),*]), _ => false }),
                    ]
                }
                None if is_enum => Vec::new(),
                None => tests,
            }
        }
        _ => Vec::new(),
    };
    Ok(quote!(__proof::all(&[#(#tests),*])))
}

fn scalar_bits(place: &TokenStream, ty: &Ty) -> TokenStream {
    match ty.as_int().map(|int| int.truncate(u128::MAX)) {
        Some(mask) => quote!((#place as ::core::primitive::u128 & #mask)),
        None => quote!((#place.to_bits() as ::core::primitive::u128)),
    }
}

/// A decoy has `self` of the last type that the search passed over. If any other method would be
/// found there or before, the call either gives something else than the decoy does, or is ambiguous.
pub(super) fn no_earlier_method(
    site: Site,
    callee: &Instance,
    receiver: &Ty,
    passed_over: &Ty,
) -> Option<TokenStream> {
    let (speller, name, generics) =
        (Speller::new(site), identifier(&callee.def.name), site.cx.generics(site.owner).ok()?);
    let (receiver, decoy) = (speller.exactly(receiver)?, speller.renaming().exactly(passed_over)?);
    let used = generics
        .identity()
        .to_vec()
        .into_iter()
        .enumerate()
        .filter(|(_, param)| passed_over.find(&|part| part == param).is_some());
    let params = used.map(|(at, _)| {
        let name = format_ident!("A{at}");
        generics.params[at].const_type.map_or_else(|| quote!(#name), |ty| quote!(const #name: #ty))
    });
    Some(quote!({
        trait TheMethodThatKernsmithWouldTranslate: ::core::marker::Sized {
            fn #name(self) -> __proof::NoOtherMethod { loop {} }
        }
        impl<#(#params),*> TheMethodThatKernsmithWouldTranslate for #decoy {}
        let receiver: &mut #receiver = loop {};
        __proof::no_other_method((*receiver).#name());
    }))
}

/// A path prefers an inherent method to a trait's, as a call does.
pub(super) fn no_inherent_method(
    site: Site,
    Instance { def, args, .. }: &Instance,
) -> Option<TokenStream> {
    let of = def.parent.filter(|parent| parent.kind == ItemKind::Trait)?;
    let is_ours = matches!(args[0].head(), Some(Head::Data(data)) if !data.is_library());
    if matches!(args[0], Ty::Param(..)) || of.is_library() && !is_ours {
        return None;
    }
    let speller = Speller::new(site);
    let spelled = args.iter().map(|arg| speller.exactly(arg)).collect::<Option<Vec<_>>>()?;
    let generics = site
        .cx
        .generics(*def)
        .ok()
        .filter(|generics| generics.params.iter().all(|param| !param.name.is_empty()))?;
    let ((theirs, own), path, name) =
        (spelled.split_at(generics.inherited), speller.item(of)?, identifier(&def.name));
    let (owner, others) = theirs.split_first()?;
    Some(
        quote!(__proof::same_function(<#owner as #path<#(#others),*>>::#name::<#(#own),*>, <#owner>::#name::<#(#own),*>);),
    )
}

pub(super) fn field(site: Site, of: &Ty, member: &syn::Member, ty: &Ty) -> Option<TokenStream> {
    let speller = Speller::new(site);
    let (of, ty) = (speller.exactly(of)?, speller.ty(ty));
    Some(
        quote!({ let whole: &#of = loop {}; __proof::has_type::<_, _, &#ty>(__gate, &whole.#member); }),
    )
}

/// The copy of a body that gives an `impl Trait`. It cannot be returned, since its closures are not
/// those of the body, so a function with the same bounds takes it instead.
pub(super) fn meets_bounds(result: &syn::TypeImplTrait, copy: &TokenStream) -> TokenStream {
    /// A function in a function cannot name the other's parameters, so each type becomes an argument.
    struct Arguments(Vec<syn::Type>);

    impl VisitMut for Arguments {
        fn visit_type_mut(&mut self, ty: &mut syn::Type) {
            let name = format_ident!("__A{}", self.0.len());
            self.0.push(std::mem::replace(ty, syn::parse_quote!(#name)));
        }
    }

    let mut bounds = Vec::from_iter(result.bounds.iter().cloned());
    bounds.retain(|bound| matches!(bound, syn::TypeParamBound::Trait(_)));
    let mut arguments = Arguments(Vec::new());
    bounds.iter_mut().for_each(|bound| arguments.visit_type_param_bound_mut(bound));
    let (names, types) = ((0..arguments.0.len()).map(|at| format_ident!("__A{at}")), &arguments.0);
    quote! {
        fn __meets_bounds<#(#names,)* __R: #(#bounds +)*>(_: impl ::core::ops::FnOnce() -> __R) {}
        __meets_bounds::<#(#types,)* _>(|| { loop {}; unsafe { #copy } });
    }
}
