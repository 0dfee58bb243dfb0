//! The statics that hold a unit's code, and the `Compiled` impls that lead to them.
//!
//! Nothing but a call refers to them, so the linker drops the kernels that a program never calls.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use kernsmith_build::__private::{Artifact, Config, Gpu, Host, Image, lent_artifacts};
use kernsmith_syntax::{Declaration, Item, Origins, Type, Unit};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt as _;

use crate::function::lints;
use crate::names::Names;
use crate::twins;

const NOT_COMPILED: &str = "it was expanded for documentation, which compiles nothing";

/// A unit's compiled code.
pub(crate) struct Code<'a> {
    pub(crate) config: &'a Config,
    pub(crate) artifact: &'a Artifact,
    /// What a call on the host returns, if there is no host code.
    pub(crate) host_error: String,
}

/// What the statics say of a unit, besides its code.
pub(crate) struct Description<'a> {
    pub(crate) params: Vec<TokenStream>,
    pub(crate) panics: Vec<TokenStream>,
    /// Each with the kernel that it is of. Never empty.
    pub(crate) variants: Vec<(&'a Item, &'a Vec<Type>)>,
    /// Items that compare the layouts of its structs.
    pub(crate) checks: TokenStream,
    pub(crate) origins: &'a Origins,
}

pub(crate) fn emit(declaration: &Declaration, code: Option<&Code>, names: &Names) -> TokenStream {
    let private = &names.private;
    let (params, variants): (Vec<_>, Vec<(&Item, &Vec<Type>)>) = match &declaration.unit {
        Unit::Generated(spec) => {
            let params = spec.params.iter().map(|param| {
                let (name, role) = (&param.name, format_ident!("{}", format!("{:?}", param.role)));
                quote!(#private::Param::new(#name, #private::Role::#role))
            });
            let item = &declaration.items[0];
            (params.collect(), spec.combinations.iter().map(|types| (item, types)).collect())
        }
        Unit::Raw(spec) => {
            let kernels = spec.kernels.iter().zip(&declaration.items);
            let variants = kernels.flat_map(|(kernel, item)| {
                kernel.combinations.iter().map(move |types| (item, types))
            });
            (Vec::new(), variants.collect())
        }
    };

    let layouts = code.iter().flat_map(|code| &code.artifact.structs);
    let checks = layouts.map(|layout| twins::check(layout, declaration, names)).collect();
    let origins = &declaration.origins;
    describe(&Description { params, panics: Vec::new(), variants, checks, origins }, code, names)
}

pub(crate) fn describe(
    description: &Description,
    code: Option<&Code>,
    names: &Names,
) -> TokenStream {
    let Description { params, panics, variants, checks, origins } = description;
    let Names { krate, private, .. } = names;
    let artifact = code.map(|code| code.artifact);
    let (first, _) = variants[0];
    let name = first.name.unraw().to_string();
    let impls = variants.iter().enumerate().map(|(index, (item, types))| {
        let (kernel, types) = (&item.name, types.iter().map(|ty| names.ty(ty)));
        let variant = artifact.map(|artifact| artifact.variants[index].clone()).unwrap_or_default();
        let (symbol, accumulator_bytes) = (&variant.gpu_symbol, variant.accumulator_bytes);
        let (entries, near_miss) = (variant.entries, &variant.near_miss);
        let host = match artifact.map(|artifact| &artifact.host) {
            Some(Host::Library(_)) => {
                let entry = format_ident!("{}", variant.host_symbol);
                quote!(::core::result::Result::Ok(#entry))
            }
            _ => quote!(::core::result::Result::Err(HOST_ERROR)),
        };
        quote! {
            unsafe impl #krate::Compiled<(#(#types,)*)> for #kernel {
                #[inline]
                fn variant() -> &'static #private::Variant {
                    static VARIANT: #private::Variant = #private::Variant::new(#private::VariantInfo {
                        kernel: &KERNEL,
                        symbol: #symbol,
                        accumulator_bytes: #accumulator_bytes,
                        entries: #private::EntrySet(#entries),
                        near_miss: #near_miss,
                        host: #host,
                    });
                    &VARIANT
                }
            }
        }
    });

    let traits = artifact.map_or(0, |artifact| artifact.traits);
    let (image, host) = (image(artifact, private), host_code(code));
    let includes = artifact.iter().flat_map(|artifact| &artifact.includes);
    let record = artifact.map(|artifact| artifact.folder.join(Artifact::RECORD));
    let files = origins.files.iter().chain(includes).chain(&record).map(|path| include_bytes(path));
    let uses = use_imports(origins, krate);
    let lints = lints(&first.attrs);
    quote! {
        #lints
        const _: () = {
            static KERNEL: #private::Kernel = #private::Kernel::new(#private::KernelInfo {
                name: #name,
                params: &[#(#params),*],
                panics: &[#(#panics),*],
                traits: #private::Traits(#traits),
                image: #image,
            });
            #host
            #(#impls)*
            #checks
            #uses
            // rustc lists these files, for cargo to watch and for `cargo kernsmith` to find.
            #(const _: &[::core::primitive::u8] = #files;)*
        };
    }
}

fn image(artifact: Option<&Artifact>, private: &TokenStream) -> TokenStream {
    let reason = match artifact.map(|artifact| (&artifact.gpu, &artifact.folder)) {
        Some((Gpu::Image(Image { archs, ptx, toolkit: (major, minor) }), folder)) => {
            let bytes = include_bytes(&folder.join(Artifact::FATBIN));
            let ptx = match ptx {
                Some(arch) => quote!(::core::option::Option::Some(#arch)),
                None => quote!(::core::option::Option::None),
            };
            return quote!({
                static FATBIN: #private::Aligned<[::core::primitive::u8; #bytes.len()]> =
                    #private::Aligned(*#bytes);
                #private::Image::Fatbin {
                    bytes: &FATBIN.0,
                    archs: &[#(#archs),*],
                    ptx: #ptx,
                    toolkit: (#major, #minor),
                }
            });
        }
        Some((Gpu::Absent, _)) => "it was built without nvcc",
        Some((Gpu::Stale { reason, .. }, _)) => reason,
        Some((Gpu::Rejected(_), _)) | None => NOT_COMPILED,
    };
    let digest = artifact.map_or("", |artifact| &artifact.digest);
    quote!(#private::Image::Missing {
        reason: #reason,
        package: ::core::env!("CARGO_PKG_NAME"),
        digest: #digest,
    })
}

/// Embeds the package's prebuilt images of the runtime's kernels, with a crate's first declaration.
pub(crate) fn lend_images(config: &Config, names: &Names) -> TokenStream {
    // rustc compiles one crate in a process. Were this forgotten, an image would be embedded twice.
    static DONE: AtomicBool = AtomicBool::new(false);
    if DONE.swap(true, Ordering::Relaxed) {
        return TokenStream::new();
    }
    let private = &names.private;
    let lend = |artifact: &Artifact| {
        let (digest, image) = (&artifact.digest, image(Some(artifact), private));
        quote! {
            const _: () = {
                extern "C" fn lend() {
                    let image = #image;
                    unsafe { #private::lend_image(#digest, image) }
                }
                // The loader calls these before `main`, on the two systems that have CUDA.
                #[used]
                #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
                #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
                static LEND: extern "C" fn() = lend;
            };
        }
    };
    lent_artifacts(config).iter().map(lend).collect()
}

fn host_code(code: Option<&Code>) -> TokenStream {
    let Some(Code {
        config,
        artifact: Artifact { host: Host::Library(library), variants, .. },
        ..
    }) = code
    else {
        let error = code.map_or(NOT_COMPILED, |code| &code.host_error);
        return quote!(const HOST_ERROR: &::core::primitive::str = #error;);
    };
    let entries = variants.iter().map(|variant| format_ident!("{}", variant.host_symbol));
    let standard_library = config.host.standard_library.iter();
    quote! {
        #[link(name = #library, kind = "static")]
        #(#[link(name = #standard_library)])*
        unsafe extern "C" {
            #(fn #entries(
                schedule: ::core::primitive::u32,
                args: *const ::core::ffi::c_void,
                plan: *const ::core::ffi::c_void,
                begin: ::core::primitive::i64,
                end: ::core::primitive::i64,
            );)*
        }
    }
}

/// Counts `f16` in `types(..)` as a use of the user's import of it, yet does not require one: the
/// glob is searched first, and the module's own import second.
fn use_imports(origins: &Origins, krate: &TokenStream) -> Option<TokenStream> {
    let types = origins.bare_types.values();
    (types.len() != 0).then(|| {
        quote! {
            #[allow(unused_imports)]
            mod named {
                use #krate::{Complex, bf16, f16};
                const _: () = {
                    use super::*;
                    type Types = (#(#types,)*);
                };
            }
        }
    })
}

fn include_bytes(path: &Path) -> TokenStream {
    let path = path.to_string_lossy();
    quote!(::core::include_bytes!(#path))
}
