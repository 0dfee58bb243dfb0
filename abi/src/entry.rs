//! The entry points that a compiled kernel can have.

use std::ffi::c_void;

/// Runs tasks `begin..end` of one of a kernel's host schedules.
pub type HostEntry = unsafe extern "C" fn(
    schedule: u32,
    args: *const c_void,
    plan: *const c_void,
    begin: i64,
    end: i64,
);

macro_rules! entries {
    ($($(#[doc = $doc:literal])* $variant:ident = $name:literal, $schedule:literal in $header:literal;)*) => {
        /// A GPU entry point. Its symbol is the variant's symbol, an underscore and its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Entry { $($(#[doc = $doc])* $variant,)* }

        impl Entry {
            /// Every entry point, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The end of the symbol.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The C++ class template that implements it, and that template's header.
            ///
            /// The class has `threads`, `resident_blocks`, a `Plan`, and `run(args, plan)`, which
            /// calls `refuse_plan` if the kernel's types rule the schedule out.
            pub const fn schedule(self) -> (&'static str, &'static str) {
                match self { $(Self::$variant => ($schedule, $header),)* }
            }
        }
    };
}

entries! {
    /// Elementwise over contiguous operands, in wide accesses.
    Flat = "flat", "elementwise::Flat" in "ks/elementwise/wide.cuh";
    /// Elementwise over aligned rows, in wide accesses.
    Wide = "wide", "elementwise::Wide" in "ks/elementwise/wide.cuh";
    /// Elementwise over any layout, through tiles in shared memory.
    Tiled = "tiled", "elementwise::Tiled" in "ks/elementwise/tiled.cuh";
    /// Elementwise over any layout, for a body whose raw arrays are all contiguous, with 32-bit indices.
    Dense = "dense", "elementwise::Dense" in "ks/elementwise/strided.cuh";
    /// The same for a body that scatters, whose updates each block gathers in shared memory.
    Gathered = "gathered", "elementwise::Gathered" in "ks/elementwise/strided.cuh";
    /// Elementwise with windows, through tiles with a halo in shared memory.
    Stencil = "stencil", "stencil::Tiled" in "ks/stencil/tiled.cuh";
    /// Elementwise over any layout, an element at a time.
    Strided = "strided", "elementwise::Strided" in "ks/elementwise/strided.cuh";
    /// A reduction along contiguous runs, in wide accesses.
    ReduceRows = "rows", "reduce::Rows" in "ks/reduce/rows.cuh";
    /// A reduction across aligned rows, in wide accesses.
    ReduceColumns = "columns", "reduce::Columns" in "ks/reduce/columns.cuh";
    /// A reduction over any layout, through tiles in shared memory.
    ReduceTiled = "tiled", "reduce::Tiled" in "ks/reduce/tiled.cuh";
    /// A reduction of few elements to each result, through tiles in shared memory.
    ReduceShort = "short", "reduce::Short" in "ks/reduce/short.cuh";
    /// A reduction over any layout, an element at a time.
    ReduceStrided = "strided", "reduce::Strided" in "ks/reduce/strided.cuh";
    /// A contraction in small register tiles, of any of the inputs.
    ContractSmall = "contract_small", "reduce::ContractSmall" in "ks/reduce/contract.cuh";
    /// A contraction in large register tiles, of the first two inputs.
    ContractLarge = "contract_large", "reduce::ContractLarge" in "ks/reduce/contract.cuh";
    /// A contraction in large register tiles, of the last two inputs.
    ContractLast = "contract_last", "reduce::ContractLast" in "ks/reduce/contract.cuh";
    /// A filter of any layout.
    Filter = "filter", "filter::Tiled" in "ks/filter/tiled.cuh";
    /// A scan of any layout.
    Scan = "scan", "scan::Tiled" in "ks/scan/tiled.cuh";
    /// A segmented reduction of any layout.
    Segmented = "segmented", "segmented::Stretches" in "ks/segmented/stretches.cuh";
    /// A body for each short lane, on one thread.
    LaneShort = "lane_short", "lane::Short" in "ks/lane/short.cuh";
    /// A body for each lane, over rows in shared memory or aligned in global memory.
    LanePacked = "lane_packed", "lane::Packed" in "ks/lane/packed.cuh";
    /// The same over rows that start anywhere.
    LaneRagged = "lane_ragged", "lane::Ragged" in "ks/lane/packed.cuh";
    /// A body for each contiguous lane that fits in a block, wherever it starts.
    LaneWhole = "lane_whole", "lane::Whole" in "ks/lane/whole.cuh";
    /// A body for each lane of any layout, an element at a time.
    LaneStrided = "lane_strided", "lane::Strided" in "ks/lane/strided.cuh";
    /// A body for each segment.
    LaneSegments = "lane_segments", "lane::Segments" in "ks/lane/segments.cuh";
    /// A sum of products of any layout, on the tensor cores.
    Tensor = "tensor", "tensor::Warps" in "ks/tensor/warps.cuh";
    /// A sum of products of aligned halves or tf32, on Hopper's tensor cores.
    TensorHopper = "tensor_hopper", "tensor::Hopper" in "ks/tensor/hopper.cuh";
    /// A reduction whose results all fold the same elements, which pass through shared memory.
    ReducePairs = "pairs", "reduce::Pairs" in "ks/reduce/pairs.cuh";
}

/// A set of entry points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntrySet(pub u32);

impl EntrySet {
    /// Whether `entry` is in the set.
    #[inline]
    pub const fn contains(self, entry: Entry) -> bool {
        self.0 >> entry as u32 & 1 != 0
    }

    /// The set, and `entry` too.
    #[inline]
    #[must_use]
    pub const fn with(self, entry: Entry) -> Self {
        Self(self.0 | 1 << entry as u32)
    }

    /// The members.
    pub fn iter(self) -> impl Iterator<Item = Entry> {
        Entry::ALL.iter().copied().filter(move |&entry| self.contains(entry))
    }
}

impl FromIterator<Entry> for EntrySet {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        entries.into_iter().fold(Self::default(), Self::with)
    }
}
