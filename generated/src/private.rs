//! What the declarations need, here and in the crates that import them. Nothing here is a stable
//! interface.

pub use kernsmith;
pub use kernsmith_import::import;
pub use kernsmith_macros::together;

pub use crate::__absent as absent;

pub mod absent {
    pub use crate::absent::{Complex, Half, Listed, SmallInts};
}

pub mod data {
    pub use kernsmith::{Array, ArrayInput, Compiled, Element, Input, Output, Result, View};

    pub use crate::data::{Kernel, grouping, indexing, making, random, selecting};
    pub use crate::{__by_width as by_width, __served_by as served_by};
    pub use crate::{IndexType, Order, Side, SortKey};
}

pub mod products {
    pub use crate::__products as products;
    pub use crate::products::{
        contract, contract_into, explain_contraction, line_up_batches, line_up_every_pair,
    };
}

pub mod sorts {
    pub use crate::sorts::{
        Call, Gather, Job, Kernels, Segments, Target, Widths, for_key, preload, variant,
    };
    pub use crate::{__keys as keys, __sorts as sorts, Order, SortKey};
}
