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

        /// The steps that each thread of the strided schedules takes. The nest counts threads, and
        /// its last operand is the position in C order.
        StepPlan {
            /// The number of positions in the nest.
            threads: i64,
            /// The elements along the dimension of the steps.
            extent: i64,
            /// From one thread's first element to the next one's, along that dimension.
            spread: i64,
            /// From one of a thread's elements to the next.
            pace: i64,
            /// The inputs that are arrays, as a mask.
            arrays: u64,
            /// The dimension of the steps.
            dim: i32,
            /// The most elements that a thread takes.
            count: i32,
        }
    }
}
