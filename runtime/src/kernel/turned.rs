//! A copy of an elementwise call's input, in the order in which the call walks.

use std::array;

use kernsmith_abi::{Entry, Role, Traits};

use super::arg::{ArrayRef, Kind};
use super::{Arg, Call, copy};
use crate::array::RawView;
use crate::layout::{Layout, MAX_RANK};
use crate::memory::Storage;
use crate::stream::submit;
use crate::{Error, Result};

pub(super) struct Turned {
    /// The input's place among the parameters.
    pub position: usize,
    storage: Storage,
    layout: Layout,
    element_bytes: usize,
}

impl Turned {
    /// Copies plain input number `operand`, of a call that `entry` runs over `whole`. The copy only
    /// makes the call faster, so it is no error if there is no memory for it.
    pub fn new(
        call: &Call<'_, '_>,
        operand: usize,
        whole: &Layout,
        entry: Entry,
    ) -> Result<Option<Self>> {
        let with_role = |role| call.params().enumerate().filter(move |(_, it)| it.0.role == role);
        let Some((position, (_, &Arg(Kind::Array(input))))) = with_role(Role::Input).nth(operand)
        else {
            return Ok(None);
        };
        // A copy of a broadcast view would store each element many times.
        if input.layout.axes().any(|(extent, stride)| extent > 1 && stride == 0) {
            return Ok(None);
        }
        let output = with_role(Role::Output).next().and_then(|(_, (_, arg))| arg.as_array());
        let output =
            output.filter(|_| entry == Entry::Tiled || !call.traits().has(Traits::KEEPS_ORDER));
        let (operation, element_bytes) = (call.name(), input.element_bytes);
        let layout = packed_like(
            operation,
            input.layout.shape(),
            output.map_or(whole, |output| output.layout),
        )?;
        let bytes = layout.bytes(operation, element_bytes)?;
        let storage = match submit(operation, |submission| submission.allocate(bytes)) {
            Err(Error::OutOfMemory { .. }) => return Ok(None),
            storage => storage?,
        };
        let to = RawView { storage: &storage, address: storage.address(), layout, element_bytes };
        // SAFETY: the elements have one size, and the storage is new.
        unsafe { copy::assign(operation, Arg(Kind::Array(input)), to) }?;
        Ok(Some(Self { position, storage, layout, element_bytes }))
    }

    pub fn as_input(&self) -> ArrayRef<'_> {
        let Self { storage, layout, element_bytes, .. } = self;
        ArrayRef { storage, address: storage.address(), layout, element_bytes: *element_bytes }
    }
}

/// `shape` without gaps, in the order that `model` has in memory for its last so many axes.
fn packed_like(operation: &'static str, shape: &[usize], model: &Layout) -> Result<Layout> {
    let rank = shape.len();
    let steps = &model.strides()[model.rank() - rank..];
    let mut order: [usize; MAX_RANK] = array::from_fn(|axis| axis);
    order[..rank].sort_by_key(|&axis| steps[axis].unsigned_abs());
    let (mut strides, mut stride) = ([0; MAX_RANK], 1);
    for &axis in &order[..rank] {
        strides[axis] = stride as isize;
        stride *= shape[axis];
    }
    Layout::new(operation, shape, &strides[..rank])
}
