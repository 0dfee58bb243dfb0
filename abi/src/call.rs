//! The blocks that carry a call's arguments, whatever its schedule.

crate::shared! {
    header "ks/abi/call.cuh";

    /// The most dimensions that an array may have.
    const MAX_RANK: usize = 12;
    /// The most parameters that a kernel may have.
    const MAX_PARAMS: usize = 64;
    /// The largest element, and the largest accumulator, in bytes.
    const MAX_ELEMENT_BYTES: usize = 256;

    /// [`FaultRecord::detail`]: a subscript of a raw array was out of range.
    const FAULT_SUBSCRIPT: u64 = 1;
    /// [`FaultRecord::detail`]: segment offsets fall, or run past the data.
    const FAULT_OFFSETS: u64 = 2;
    /// [`FaultRecord::detail`]: a segment is empty, and the operator has no identity.
    const FAULT_EMPTY_SEGMENT: u64 = 3;
    /// [`FaultRecord::detail`]: the body panicked. The value indexes the kernel's table of panics.
    const FAULT_PANIC: u64 = 4;

    structs {
        /// The start of every [argument block](crate::args).
        CallHead {
            /// The number of elements in the loop shape.
            size: i64,
            /// The number of results of a fold.
            results: i64,
            /// Bit `j` is set where plain operand `j` was just allocated, and counts as zero.
            fresh: u64,
        }

        /// A raw array, as a body sees it.
        RawSlot {
            /// The address of the element whose coordinates are all zero.
            data: u64,
            /// The number of elements.
            size: i64,
            /// The number of dimensions.
            rank: i32,
            /// Non-zero where element `k` in C order is `data[k]`.
            contiguous: i32,
            /// The extents.
            shape: [i64; MAX_RANK],
            /// The strides, in bytes.
            strides: [i64; MAX_RANK],
        }

        /// The loop shape as the caller gave it, for bodies that ask for coordinates.
        LoopShape {
            /// The number of dimensions.
            rank: i64,
            /// The extents.
            shape: [i64; MAX_RANK],
        }

        /// Where one call reports a fault. It starts as zero.
        FaultRecord {
            /// [`FaultOrigin::kernel`], once there is a fault.
            kernel: u64,
            /// One word, so that racing threads cannot mix their reports: the kind in bits 0 to 7,
            /// the parameter's position in 8 to 15, and the signed, saturated value in 16 to 63.
            detail: u64,
        }

        /// What a call that can fault needs to report it.
        FaultOrigin {
            /// Lets the runtime find the kernel's name, parameters and panics.
            kernel: u64,
            /// The address of the call's [`FaultRecord`].
            record: u64,
        }
    }
}
