//! The plans of elementwise schedules.

crate::shared! {
    header "ks/abi/elementwise.cuh";

    structs {
        /// The packs that the flat and wide schedules move.
        PackPlan {
            /// The number of elements before the first pack.
            head: i64,
            /// The number of packs.
            packs: i64,
            /// The inputs that have one value for a whole pack, as a mask.
            repeated: u64,
        }
    }
}
