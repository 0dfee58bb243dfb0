//! What a call on the tensor cores needs from its arguments, from its image and from the driver.

use kernsmith_abi::tensor::MappedHead;
use kernsmith_abi::{Entry, EntrySet};

use super::{Call, Variant};
use crate::Result;
use crate::driver::{Gpu, has_tensor_maps, tensor_map};
use crate::error::During;
use crate::layout::Layout;
use crate::plan::tensor::Mapping;
use crate::plan::{self, Nest, Operand, PlanBlock, Target};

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
            Entry::ContractSmall => arch < AMPERE,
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
        let head = plan.first_mut::<MappedHead>();
        for input in 0..nest.inputs {
            let Mapping { address, dims, box_lines } = Mapping::of(nest, head, input);
            head.maps[input] = tensor_map(address, dims, box_lines).during(self.kernel().name)?;
        }
        Ok(())
    }
}

impl Call<'_, '_> {
    /// Gives `nest`, whose kept dimensions are in C order, the arguments that `post` reads for each
    /// result.
    pub(super) fn add_per_result(&self, nest: &mut Nest) {
        for (_, arg) in self.params().filter(|(param, _)| param.is_per_result) {
            let mut operand = Operand::default();
            if let Some(array) = arg.as_array() {
                (operand.address, operand.bytes) = (array.address, array.element_bytes);
                for dim in nest.kept_dims() {
                    let step = offset_at(array.layout, nest.size(nest.reduced..dim) as usize);
                    operand.strides[dim] = step as i64 * operand.bytes as i64;
                }
            }
            nest.per_result.push(operand);
        }
    }
}

/// The offset of the element at `position` in C order.
fn offset_at(layout: &Layout, mut position: usize) -> isize {
    let axes = layout.shape().iter().zip(layout.strides()).rev();
    axes.fold(0, |offset, (&extent, &stride)| {
        let coordinate = position % extent;
        position /= extent;
        offset + coordinate as isize * stride
    })
}
