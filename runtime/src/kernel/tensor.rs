//! What a call on the tensor cores needs from its image and from the driver.

use kernsmith_abi::tensor::MappedHead;
use kernsmith_abi::{Entry, EntrySet};

use super::Variant;
use crate::Result;
use crate::driver::{Gpu, has_tensor_maps, tensor_map};
use crate::error::During;
use crate::plan::{self, Nest, PlanBlock, Target};

/// The oldest architecture whose code has `mma.sync` for every type.
const AMPERE: u32 = 80;
const HOPPER: u32 = 90;

impl Variant {
    /// Its entry points, less those that do nothing in the code that `gpu` runs.
    #[inline]
    pub(super) fn entries_on(&self, gpu: &Gpu) -> EntrySet {
        let entries = self.info.entries;
        if !entries.contains(Entry::Tensor) {
            return entries;
        }
        let (arch, is_cubin) = self.kernel().image.code_for(gpu.compute_capability);
        let works = |entry: &Entry| match entry {
            Entry::Tensor => arch >= AMPERE,
            Entry::TensorHopper => arch == HOPPER && is_cubin && has_tensor_maps(),
            _ => true,
        };
        entries.iter().filter(works).collect()
    }

    /// Why a call that is nearly a product for the tensor cores does not get them; else nothing.
    pub(super) fn near_miss(&self, nest: &Nest, target: &Target) -> &'static str {
        match self.info.entries.contains(Entry::Tensor) {
            true => plan::tensor::sides(nest, target).err().unwrap_or_default(),
            false => self.info.near_miss,
        }
    }

    /// Completes the plan of [`Entry::TensorHopper`] for the `nest` that the planner left.
    pub(super) fn map_factors(&self, nest: &Nest, plan: &mut PlanBlock) -> Result<()> {
        for (map, input) in plan.first_mut::<MappedHead>().maps.iter_mut().zip(nest.inputs()) {
            let dims = plan::tensor::mapped_dims(nest, input);
            let lines = plan::tensor::box_lines(nest, input);
            *map = tensor_map(input.address, dims, lines).during(self.kernel().name)?;
        }
        Ok(())
    }
}
