//! What the kernels of one sort keep in scratch memory.

crate::shared! {
    header "ks/abi/sort.cuh";

    /// The values of a digit.
    const RADIX: usize = 256;

    structs {
        /// A segment that is too long for one block, and is left to the radix passes.
        LongSegment {
            /// Its first key.
            begin: i64,
            /// The number of its keys.
            length: i64,
            /// The number of its first tile.
            first_tile: u32,
            /// Bit `d` is set if the keys differ in digit `d`. Other digits need no pass.
            varying_digits: u32,
            /// Non-zero if a NaN or a minus zero is among the keys.
            has_ties: u32,
            /// Padding.
            unused: u32,
        }

        /// Zero when a sort starts.
        Control {
            /// Long segments in the high half and their tiles in the low, so that one atomic
            /// claims both.
            listed: u64,
            /// Non-zero calls off the passes.
            bad_offsets: u32,
            /// Padding.
            unused: u32,
            /// The next tile of each pass.
            tickets: [u32; 8],
        }
    }
}
