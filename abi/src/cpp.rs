//! Declares items in Rust and spells their C++ twins.

/// A generated C++ header.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The path that kernels include.
    pub path: &'static str,
    /// The headers that it needs, beside `ks/base.cuh`.
    pub uses: &'static [&'static str],
    /// Writes the declarations.
    pub declarations: fn() -> String,
}

impl Header {
    /// The whole text of the header.
    pub fn text(&self) -> String {
        let declarations = (self.declarations)();
        let paths = ["ks/base.cuh"].iter().chain(self.uses);
        let includes: String = paths.map(|path| format!("#include \"{path}\"\n")).collect();
        format!("#pragma once\n{includes}namespace ks::abi {{\n{declarations}}}\n")
    }
}

/// A type that may be a field of a shared struct.
///
/// # Safety
///
/// The type is integers without padding.
pub unsafe trait Field: Copy {
    /// The value with every bit clear.
    const ZERO: Self;
    /// The C++ declaration of `name` with this type.
    fn declare(name: &str) -> String;
}

macro_rules! integer_fields {
    ($($rust:ty => $cpp:literal),*) => {$(
        // SAFETY: an integer.
        unsafe impl Field for $rust {
            const ZERO: Self = 0;
            fn declare(name: &str) -> String {
                format!("{} {name}", $cpp)
            }
        }
    )*};
}
integer_fields!(u8 => "u8", i32 => "i32", u32 => "u32", i64 => "i64", u64 => "u64", usize => "int");

// SAFETY: an array adds no padding.
unsafe impl<T: Field, const N: usize> Field for [T; N] {
    const ZERO: Self = [T::ZERO; N];
    fn declare(name: &str) -> String {
        T::declare(&format!("{name}[{N}]"))
    }
}

/// A type that a shared constant may have.
pub trait Constant {
    /// The C++ definition of `name` with this value.
    fn define(&self, name: &str) -> String;
}

impl<T: Field + std::fmt::Display> Constant for T {
    fn define(&self, name: &str) -> String {
        format!("constexpr {} = {self};\n", T::declare(name))
    }
}

/// A field's C++ declaration, its name and its offset.
type FieldLayout = (String, &'static str, usize);

/// Spells a struct, with checks that the C++ compiler lays it out as rustc did.
pub fn define_struct(name: &str, bytes: usize, fields: &[FieldLayout]) -> String {
    let (mut members, mut checks) = (String::new(), format!("sizeof({name}) == {bytes}"));
    for (declaration, field, offset) in fields {
        members += &format!("{declaration}; ");
        checks += &format!(" && __builtin_offsetof({name}, {field}) == {offset}");
    }
    format!("struct {name} {{ {members}}};\nstatic_assert({checks});\n")
}

/// Declares constants, then `#[repr(C)]` structs without padding, and a `HEADER` with their twins.
///
/// A `usize` constant is an `int` in C++; fields must have sized types.
#[macro_export]
macro_rules! shared {
    (
        header $path:literal $(uses $($used:literal),+)?;
        $($(#[doc = $constant_doc:literal])* const $constant:ident: $constant_type:ty = $value:expr;)*
        structs {$(
            $(#[doc = $doc:literal])*
            $name:ident { $($(#[doc = $field_doc:literal])* $field:ident: $field_type:ty,)* }
        )*}
    ) => {
        $($(#[doc = $constant_doc])* pub const $constant: $constant_type = $value;)*

        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $name { $($(#[doc = $field_doc])* pub $field: $field_type,)* }

            const _: () = assert!(size_of::<$name>() == 0 $(+ size_of::<$field_type>())*, "padding");

            // SAFETY: every field is a `Field`, and the assertion above rules out padding.
            unsafe impl $crate::Field for $name {
                const ZERO: Self = Self { $($field: $crate::Field::ZERO,)* };
                fn declare(name: &str) -> String {
                    format!("{} {name}", stringify!($name))
                }
            }

            impl Default for $name {
                fn default() -> Self {
                    $crate::Field::ZERO
                }
            }
        )*

        /// The C++ twin of this module.
        pub const HEADER: $crate::Header = $crate::Header {
            path: $path,
            uses: &[$($($used),+)?],
            declarations: || {
                [
                    $($crate::Constant::define(&$constant, stringify!($constant)),)*
                    $($crate::define_struct(
                        stringify!($name),
                        size_of::<$name>(),
                        &[$((
                            <$field_type as $crate::Field>::declare(stringify!($field)),
                            stringify!($field),
                            ::std::mem::offset_of!($name, $field),
                        )),*],
                    ),)*
                ]
                .concat()
            },
        };
    };
}
