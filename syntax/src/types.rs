//! Element types and their names in each language.

/// An element type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A number or `bool`.
    Builtin(Builtin),
    /// A `#[derive(Element)]` struct, by the name that it has in both Rust and the preamble.
    Struct(String),
}

impl Type {
    /// The name in Rust.
    pub fn rust_name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.rust_name(),
            Self::Struct(name) => name,
        }
    }

    /// The name in C++.
    pub fn cpp_name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.cpp_name(),
            Self::Struct(name) => name,
        }
    }
}

macro_rules! builtins {
    ($($variant:ident: $rust:literal, $numpy:literal, $cpp:literal, $bytes:literal;)*) => {
        /// An element type that needs no definition from the user.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $(#[doc = concat!("`", $rust, "`")] $variant,)* }

        impl Builtin {
            /// Every built-in type.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in Rust.
            pub const fn rust_name(self) -> &'static str {
                match self { $(Self::$variant => $rust,)* }
            }

            /// The name in NumPy.
            pub const fn numpy_name(self) -> &'static str {
                match self { $(Self::$variant => $numpy,)* }
            }

            /// The name in C++, as CuPy spells it.
            pub const fn cpp_name(self) -> &'static str {
                match self { $(Self::$variant => $cpp,)* }
            }

            /// The size in bytes.
            pub const fn bytes(self) -> usize {
                match self { $(Self::$variant => $bytes,)* }
            }
        }
    };
}

builtins! {
    Bool: "bool", "bool", "bool", 1;
    I8: "i8", "int8", "signed char", 1;
    I16: "i16", "int16", "short", 2;
    I32: "i32", "int32", "int", 4;
    I64: "i64", "int64", "long long", 8;
    U8: "u8", "uint8", "unsigned char", 1;
    U16: "u16", "uint16", "unsigned short", 2;
    U32: "u32", "uint32", "unsigned int", 4;
    U64: "u64", "uint64", "unsigned long long", 8;
    F16: "f16", "float16", "float16", 2;
    Bf16: "bf16", "bfloat16", "bfloat16", 2;
    F32: "f32", "float32", "float", 4;
    F64: "f64", "float64", "double", 8;
    Complex64: "Complex<f32>", "complex64", "complex<float>", 8;
    Complex128: "Complex<f64>", "complex128", "complex<double>", 16;
}
