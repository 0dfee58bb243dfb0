//! Every schedule's plan: the kernel parameter that follows the arguments.
//!
//! A plan is some structs, a loop nest, and perhaps an array with an element for each of the nest's
//! operands. Declaring it gives the planner a function that writes it, and the kernel a template
//! over `ks::Loops`. Each checks every member's offset against the same [`Layout`].

#[macro_use]
mod layout;

use crate::elementwise::{PackPlan, StepPlan};
use crate::filter::{FilterPlan, KeptStep};
use crate::lane::{LaneOperand, TeamPlan};
use crate::reduce::{ContractPlan, PiecePlan, Share, SweepPlan};
use crate::scan::{HostScanPlan, ScanPlan, WalkSteps};
use crate::segmented::SegmentedPlan;
use crate::stencil::{StencilTiles, WindowStage};
use crate::tensor::{MappedHead, TensorPlan};
use crate::tile::{GroupPlan, LinePlan, Stage};

pub use layout::{Layout, Loops, Sink};

plans! {
    mod nest in "ks/abi/plan/nest.cuh" uses "ks/abi/space.cuh";

    /// Of an elementwise kernel on the host.
    NestPlan {}
}

plans! {
    mod steps in "ks/abi/plan/steps.cuh" uses "ks/abi/space.cuh", "ks/abi/elementwise.cuh";

    /// Of the strided elementwise schedules. Each operand's pace is in bytes, and wraps.
    StepsPlan { steps: StepPlan; paces: [u64] }
}

plans! {
    mod wide in "ks/abi/plan/wide.cuh" uses "ks/abi/space.cuh", "ks/abi/elementwise.cuh";

    /// Of the wide schedule. The flat one has only the packs.
    WidePlan { packs: PackPlan }
}

plans! {
    mod lines in "ks/abi/plan/lines.cuh" uses "ks/abi/tile.cuh";

    /// Of the tiled elementwise schedule.
    LinesPlan { lines: LinePlan, group: GroupPlan; stages: [Stage] }
}

plans! {
    mod stencil in "ks/abi/plan/stencil.cuh" uses "ks/abi/stencil.cuh";

    /// Of a kernel that takes windows, on either device.
    StencilPlan { tiles: StencilTiles; stages: [WindowStage] }
}

plans! {
    mod reduce in "ks/abi/plan/reduce.cuh" uses "ks/abi/reduce.cuh";

    /// Of reductions that read straight from global memory, the host's too.
    DirectPlan { share: Share }
    /// Of the short reduction.
    ShortPlan { share: Share, lines: LinePlan, group: GroupPlan; stages: [Stage] }
    /// Of the tiled reduction.
    PiecesPlan { share: Share, pieces: PiecePlan; stages: [Stage] }
    /// Of contractions.
    PanelsPlan { share: Share, contract: ContractPlan }
    /// Of folds over all pairs.
    PairsPlan { share: Share, sweep: SweepPlan }
}

plans! {
    mod tensor in "ks/abi/plan/tensor.cuh" uses "ks/abi/tensor.cuh";

    /// Of a sum of products with `mma.sync`.
    WarpsPlan { share: Share, tensor: TensorPlan; addresses: [u64] }
    /// Of a sum of products with `wgmma`.
    HopperPlan { head: MappedHead; addresses: [u64] }
}

plans! {
    mod scan in "ks/abi/plan/scan.cuh" uses "ks/abi/scan.cuh";

    /// Of a scan on a GPU. The counter's steps are unused.
    TilesPlan { scan: ScanPlan; steps: [WalkSteps] }
    /// Of a scan on the host.
    SweepsPlan { scan: HostScanPlan }
}

plans! {
    mod filter in "ks/abi/plan/filter.cuh" uses "ks/abi/space.cuh", "ks/abi/filter.cuh";

    /// Of a filter, on either device.
    KeptPlan { filter: FilterPlan; steps: [KeptStep] }
}

plans! {
    mod segmented in "ks/abi/plan/segmented.cuh" uses "ks/abi/segmented.cuh";

    /// Of a segmented reduction, on either device.
    StretchesPlan { path: SegmentedPlan }
}

plans! {
    mod lane in "ks/abi/plan/lane.cuh" uses "ks/abi/space.cuh", "ks/abi/lane.cuh";

    /// Of a kernel that runs once for each lane or segment, on either device.
    LanesPlan { teams: TeamPlan; operands: [LaneOperand] }
}
