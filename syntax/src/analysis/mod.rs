//! All that kernsmith concludes from a declaration's C++, as one value.
//!
//! The scan sees tokens, and no macro is expanded. So it errs on one side: a name counts wherever a
//! macro could put it, and what cannot be seen through counts as using everything. The templates
//! then withhold whatever the code is said not to use, so a miss is a compiler's error.

mod addresses;
mod cost;
mod headers;
mod outputs;
mod prelude;
mod product;
mod roles;
mod scan;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use headers::is_supplied_header;
pub use prelude::PreludePart;
pub use product::{Precision, Product};
pub(crate) use scan::{analyse, analyse_product, analyse_raw, member_names};

/// What a kernel's code reads, costs and needs.
///
/// The default is code that reads and needs nothing special. A front end that writes its own C++
/// starts from that, and sets what it knows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Analysis {
    /// A body reads `i`.
    pub reads_position: bool,
    /// A body reads more of `_ind` than its size.
    pub reads_coordinates: bool,
    /// A fold reads `_index`, `_J` or `_j`.
    pub reads_index: bool,
    /// A fold reads `_i` or `_j`.
    pub reads_result_index: bool,
    /// The code reads the value of `__CUDA_ARCH__`, so each architecture is compiled on its own.
    pub reads_architecture: bool,
    /// The code may read what a plain output held before the call, or leave it unassigned.
    pub updates_outputs: bool,
    /// The code reports faults of its own, besides those of checked subscripts.
    pub can_fault: bool,
    /// The code gathers its updates of raw outputs by block, where it is told that all are dense.
    pub gathers: bool,
    /// The code can read global memory as if it never changed: `__ldg`, `__restrict__` or `asm`.
    pub constant_loads: bool,
    /// The code has no macros, and makes no reference or pointer to a variable.
    pub takes_no_references: bool,
    /// What a copy of the code that runs for each element costs to compile.
    pub cost: Cost,
    /// Whether the code after a fold has calls or divisions that `cost` leaves out.
    pub has_costly_epilogue: bool,
    /// Whether a reduction is a sum of products, for the tensor cores.
    pub product: Product,
    /// The parts of the prelude that it needs, besides those that its parameters' types bring.
    pub prelude: BTreeSet<PreludePart>,

    /// It includes files, whose definitions are outside the namespaces of its variants.
    pub includes_files: bool,
    /// nvcc and the host compiler may see different types, so both are asked for sizes.
    pub differs_by_compiler: bool,
    /// It may use whatever `<cmath>` happens to declare in `std`.
    pub uses_std: bool,

    /// It is in CuPy's dialect, of which the templates rewrite what is not valid C++ here.
    pub is_cupy_dialect: bool,
    /// It names `float16` or `bfloat16`, which a conditional may mix with other numbers.
    pub names_halves: bool,
    /// How the preamble declares each name that may be a type's.
    pub declared_types: BTreeMap<String, TypeDeclaration>,
    /// Every name that may be a struct's member. C++17 cannot list the members, but it can say
    /// whether a name is one.
    pub member_names: BTreeSet<String>,

    /// Each input that the code, and not the signature, makes a scalar.
    pub implied_scalars: BTreeMap<String, ScalarCause>,
    /// Each plain input whose address is used as if it were in the array, and the fragment's key.
    pub addressed_inputs: BTreeMap<String, &'static str>,
    /// The first bracket without a partner, and its fragment's key.
    pub unbalanced_bracket: Option<(char, &'static str)>,
}

impl Analysis {
    /// The words that code without [`constant_loads`](Self::constant_loads) may not use.
    pub const CONSTANT_LOAD_WORDS: [&str; 6] =
        ["__ldg", "__restrict__", "__restrict", "asm", "__asm", "__asm__"];
}

/// How far a schedule may unroll the code. A wrong guess changes speed and build time only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cost {
    /// A few operators: hundreds of copies cost little.
    Cheap,
    /// Straight code with calls or divisions: a few copies.
    #[default]
    Light,
    /// Short, with loops: one copy in each schedule.
    Looping,
    /// Long: one copy, in as few schedules as may be.
    Heavy,
}

/// Why an input that is not declared `scalar` is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarCause {
    /// `loop_prep` names it.
    LoopPrep,
    /// `reduce` names it.
    Reduce,
    /// `post` names it.
    Post,
    /// `identity` names it.
    Identity,
    /// It is `raw`, but the code computes with it and never subscripts it.
    NoSubscript,
}

/// How a preamble declares a type's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeDeclaration {
    /// After this keyword: `struct`, `class` or `union`. It can be declared ahead.
    Class(&'static str),
    /// By `typedef` or `using`.
    Alias,
}
