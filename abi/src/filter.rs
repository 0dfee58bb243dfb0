//! The plan of filters.
//!
//! A filter's outputs are its results, its count, and then those that it updates. The body sets the
//! count's element to whether it keeps the results. In the nest, results and count do not move.

crate::shared! {
    header "ks/abi/filter.cuh";

    structs {
        /// How a filter's elements are shared out, and where the kept ones go.
        FilterPlan {
            /// The elements that the results have room for.
            capacity: i64,
            /// The elements in a tile, which one block or one task on the host takes.
            tile: i64,
            /// On a GPU, a word of zero for each tile but the last. On the host, the slots.
            scratch: u64,
            /// On the host, the tiles that have a slot at once.
            slots: i64,
            /// The size of a slot: a count of 8 bytes, and then a tile's worth of each result.
            slot_bytes: i64,
            /// The inputs that have one value throughout, as a mask.
            repeated: u64,
            /// Non-zero where every other array that is read or updated is contiguous, and each raw
            /// one is dense: see `ks::RawArray`.
            is_flat: i64,
        }

        /// A result's distance from one kept element to the next.
        KeptStep {
            /// In bytes.
            bytes: i64,
        }
    }
}
