//! Loop nests, and division by multiplication.

use crate::call::MAX_RANK;

crate::shared! {
    header "ks/abi/space.cuh";

    /// The widest access to memory, in bytes.
    const WIDE_BYTES: usize = 16;

    structs {
        /// An extent, with the constants that divide by it: `(mulhi(n, magic) + n) >> shift`.
        Divisor {
            /// The divisor itself.
            extent: u64,
            /// The multiplier, of the index's width.
            magic: u64,
            /// The shift.
            shift: u64,
        }

        /// The extents of a loop nest, innermost first.
        Space {
            /// The number of dimensions.
            rank: i32,
            /// Non-zero where indices need 64 bits.
            wide: i32,
            /// The extents.
            dims: [Divisor; MAX_RANK],
        }

        /// An operand's steps along the dimensions of a [`Space`], in bytes.
        Strides {
            /// The steps.
            step: [i64; MAX_RANK],
        }
    }
}

impl Divisor {
    /// Divides indices below 2^63 if `wide`, and below 2^31 otherwise. `extent` is at least one,
    /// and within the same bound.
    #[inline]
    pub fn new(extent: u64, wide: bool) -> Self {
        let shift = u64::from(extent.next_power_of_two().trailing_zeros());
        let excess = (1 << shift) - extent;
        let magic = match (excess, wide) {
            (0, _) => 0,
            (_, true) => ((u128::from(excess) << 64) / u128::from(extent)) as u64,
            (_, false) => (excess << 32) / extent,
        };
        Self { extent, magic: magic + 1, shift }
    }
}

/// How many elements a thread moves in one wide access, given the operands' sizes in bytes.
///
/// The largest operand fills [`WIDE_BYTES`], unless the smallest would then move less than a word.
/// `ks::lanes` is the C++ twin.
#[inline]
pub const fn lanes(smallest: usize, largest: usize) -> usize {
    let (by_largest, by_smallest) = (WIDE_BYTES / largest, 4 / smallest);
    if by_largest > by_smallest { by_largest } else { by_smallest }
}

/// Whether elements of this size can be moved in wide accesses. `ks::packable` is the C++ twin.
#[inline]
pub const fn packable(bytes: usize) -> bool {
    bytes.is_power_of_two() && bytes <= WIDE_BYTES
}
