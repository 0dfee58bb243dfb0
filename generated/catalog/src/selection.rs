//! Which element types get code.

use kernsmith_syntax::Builtin::{self, *};

/// A choice of element types.
pub enum Selection {
    /// The basic types, and those of these cargo features.
    Features(Vec<String>),
    /// These types alone.
    Listed(Vec<Builtin>),
}

/// A cargo feature that adds types.
pub(crate) struct Feature {
    name: &'static str,
    types: &'static [Builtin],
    /// The trait in `kernsmith_kernels::__private::absent` whose error names the feature.
    pub(crate) bound: &'static str,
}

const FEATURES: &[Feature] = &[
    Feature { name: "half", types: &[F16, Bf16], bound: "Half" },
    Feature { name: "small-ints", types: &[I8, I16, U8, U16, U32, U64], bound: "SmallInts" },
    Feature { name: "complex", types: &[Complex64, Complex128], bound: "Complex" },
];

impl Selection {
    /// Every type.
    pub fn all() -> Self {
        Self::Features(Self::features().map(str::to_owned).collect())
    }

    /// The cargo features that add types.
    pub fn features() -> impl Iterator<Item = &'static str> {
        FEATURES.iter().map(|feature| feature.name)
    }

    pub(crate) fn has(&self, ty: Builtin) -> bool {
        match self {
            Self::Features(_) => self.missing_feature(ty).is_none(),
            Self::Listed(types) => types.contains(&ty),
        }
    }

    /// The feature for want of which `ty` is left out.
    pub(crate) fn missing_feature(&self, ty: Builtin) -> Option<&'static Feature> {
        let Self::Features(enabled) = self else { return None };
        let feature = FEATURES.iter().find(|feature| feature.types.contains(&ty))?;
        (!enabled.iter().any(|name| name == feature.name)).then_some(feature)
    }
}
