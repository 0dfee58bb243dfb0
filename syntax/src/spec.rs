//! A checked declaration, free of spans: all that decides the generated C++.

use kernsmith_abi::Role;

use crate::{Analysis, FoldKind, Type};

/// A checked kernel declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// The Rust function's name, without `r#`.
    pub name: String,
    /// The inputs, then the outputs, in the signature's order.
    pub params: Vec<Param>,
    /// The placeholders, in order of first appearance.
    pub placeholders: Vec<String>,
    /// One type for each placeholder, for each variant to compile. Never empty.
    pub combinations: Vec<Vec<Type>>,
    /// Whether subscripts of raw arrays are checked; false for an `unsafe fn`.
    pub checked: bool,
    /// C++ that precedes the kernel.
    pub preamble: String,
    /// For a body in Rust, what takes the preamble's place in each variant. Otherwise empty.
    pub translations: Vec<String>,
    /// Flags for nvcc.
    pub options: Vec<String>,
    /// What the kernel computes.
    pub algorithm: Algorithm,
    /// What its code reads, costs and needs.
    pub analysis: Analysis,
}

impl Spec {
    /// The number of parameters in this role.
    pub fn count(&self, role: Role) -> usize {
        self.params.iter().filter(|param| param.role == role).count()
    }

    /// Whether the code subscripts a parameter.
    pub fn has_raw(&self) -> bool {
        self.params.iter().any(|param| param.role.is_raw())
    }

    /// Every piece of the user's C++, starting with the preamble.
    pub fn fragments(&self) -> Vec<&str> {
        let mut fragments = vec![&self.preamble];
        match &self.algorithm {
            Algorithm::Elementwise { body, loop_prep } => fragments.extend([body, loop_prep]),
            Algorithm::Stencil(stencil) => fragments.push(&stencil.body),
            Algorithm::Filter { body, .. } => fragments.push(body),
            Algorithm::Lanes(lanes) => fragments.push(&lanes.body),
            Algorithm::Fold(fold) => {
                fragments.extend([&fold.map, &fold.reduce, &fold.post]);
                fragments.extend(fold.identity.iter().chain(&fold.reduce_type));
            }
        }
        fragments.into_iter().map(String::as_str).collect()
    }
}

/// A parameter of a signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    /// The name that the C++ code uses.
    pub name: String,
    /// The element type.
    pub ty: ParamType,
    /// How the kernel uses it.
    pub role: Role,
}

/// The element type of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ParamType {
    /// An index into [`Spec::placeholders`].
    Placeholder(usize),
    /// The same type in every variant.
    Concrete(Type),
}

impl ParamType {
    /// The type in the variant whose placeholders are `combination`.
    pub fn resolve<'a>(&'a self, combination: &'a [Type]) -> &'a Type {
        match self {
            Self::Placeholder(index) => &combination[*index],
            Self::Concrete(ty) => ty,
        }
    }
}

/// What a kernel computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    /// `#[elementwise]`.
    Elementwise {
        /// The statements that run for each element.
        body: String,
        /// The statements that run before a thread's first element.
        loop_prep: String,
    },
    /// A `#[kernel]` that returns an `Option`.
    Filter {
        /// The statements that run for each element.
        body: String,
        /// How many outputs come before the count, which the body sets to whether it keeps them.
        results: usize,
    },
    /// `reduction!`, `scan!` or `segmented_reduction!`.
    Fold(Fold),
    /// A `#[kernel]` that takes a `Lane`, and is more than one fold or scan.
    Lanes(Lanes),
    /// A `#[kernel]` that takes a `Window`.
    Stencil(Stencil),
}

/// An elementwise body that sees the neighbours of some inputs' elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// The statements, which reach input `j`'s window as `_ks_windows[j]`: see `ks/stencil/view.cuh`.
    pub body: String,
    /// The plain inputs that are windows, as a mask.
    pub windows: u64,
    /// The most axes that one of them spans.
    pub dims: usize,
}

/// A body that a team of threads runs for each lane.
///
/// Each translation lists the types of its folds and scans, as `ks_accumulators`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    /// The statements, which reach the lane through `_ks_team`: see `ks/lane/body.cuh`.
    pub body: String,
    /// The positions of the parameters that are lanes, as a mask.
    pub lanes: u64,
    /// Whether the lanes are segments.
    pub segmented: bool,
    /// How many scans the body keeps at once.
    pub scans: u8,
    /// Whether the body reads a lane's elements by their numbers.
    pub subscripts: bool,
}

/// A map, an associative operator and a final step, with defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    /// Which results are kept.
    pub kind: FoldKind,
    /// The expression that makes an accumulator of the inputs' elements.
    pub map: String,
    /// The expression that combines the accumulators `a` and `b`.
    pub reduce: String,
    /// The statements that make outputs of the accumulator `a`.
    pub post: String,
    /// The operator's identity, if it has one.
    pub identity: Option<String>,
    /// The accumulator's C++ type; by default it follows from the first output's type.
    pub reduce_type: Option<String>,
    /// Whether operands must be combined in order. Always true of scans and segmented reductions.
    pub ordered: bool,
    /// The raw inputs of which `post` is given one element for each result, as a mask of positions.
    pub per_result: u64,
    /// The inputs that every call holds constant along the folded axes, as a mask of positions.
    pub invariant: u64,
}
