//! A checked `raw_kernel!`, free of spans.

use crate::{ParamType, Type};

/// Hand-written kernels that share one source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RawSpec {
    /// The CUDA C++.
    pub source: RawSource,
    /// Flags for nvcc.
    pub options: Vec<String>,
    /// The kernels that Rust calls. Never empty.
    pub kernels: Vec<RawKernel>,
}

impl RawSpec {
    /// Each kernel with each of its combinations, in the order that numbers the unit's variants.
    pub fn variants(&self) -> impl Iterator<Item = (&RawKernel, &[Type])> {
        self.kernels
            .iter()
            .flat_map(|kernel| kernel.combinations.iter().map(move |types| (kernel, &types[..])))
    }
}

/// Where hand-written CUDA C++ is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RawSource {
    /// In the declaration.
    Inline(String),
    /// In a file, relative to the package's root.
    File(String),
}

/// A `__global__` function or function template.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RawKernel {
    /// The Rust function's name, without `r#`.
    pub name: String,
    /// The C++ that names the function, in terms of the placeholders.
    pub cpp_name: String,
    /// The parameters, in the order of both languages.
    pub params: Vec<RawParam>,
    /// The Rust function's generic parameters.
    pub placeholders: Vec<String>,
    /// One type for each placeholder, for each variant to compile. Never empty.
    pub combinations: Vec<Vec<Type>>,
}

impl RawKernel {
    /// The name that `#line` gives the check of one parameter, or else the function's name.
    pub fn fragment(&self, param: Option<&RawParam>) -> String {
        format!("{}.{}", self.name, param.map_or("", |param| &param.name))
    }
}

/// A parameter of a hand-written kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RawParam {
    /// The name in Rust, without `r#`.
    pub name: String,
    /// The type of the value, or of the elements.
    pub ty: ParamType,
    /// How the kernel receives it.
    pub passing: Passing,
}

/// How a hand-written kernel receives a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// By value.
    Value,
    /// As the address of an array's first element.
    Pointer {
        /// Whether the kernel may write through it.
        mutable: bool,
        /// Whether it may be null.
        optional: bool,
    },
}
