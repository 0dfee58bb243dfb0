//! A sort's arguments without their types: checked, made contiguous, and declared to the stream.

use kernsmith::__private::composite::{Composite, FaultSource, Faults, Operand, composite};
use kernsmith::__private::{Allocated, Arg};
use kernsmith::{Error, Result};

use super::gpu::{self, Kernels};
use super::key::{Bits, Coding};
use super::{Order, SortKey, host};

/// The runs of keys that are sorted apart from each other.
pub enum Segments<O> {
    Axis(isize),
    Offsets(O),
}

/// Where a result goes.
pub enum Target<'a> {
    Given(Arg<'a>),
    New(&'a mut Allocated),
}

/// A sort of contiguous arrays, by their addresses. What is absent has address zero.
#[derive(Clone, Copy)]
pub struct Problem {
    pub coding: Coding,
    pub length: usize,
    pub segments: usize,
    pub bounds: Bounds,
    pub keys: u64,
    pub sorted_keys: u64,
    pub payload: Payload,
    pub sorted_payload: u64,
}

#[derive(Clone, Copy)]
pub enum Bounds {
    Rows { length: usize },
    Offsets(Offsets),
}

#[derive(Clone, Copy)]
pub struct Offsets {
    pub address: u64,
    pub element_bytes: usize,
    pub faults: Faults,
}

/// What moves with each key.
#[derive(Clone, Copy, PartialEq)]
pub enum Payload {
    Nothing,
    PositionInSegment,
    Value { address: u64, bytes: usize },
}

pub struct Call<'a> {
    name: &'static FaultSource,
    coding: Coding,
    kernels: fn() -> Kernels,
    on_host: host::Sort,
    keys: Operand<'a>,
    segments: Segments<Operand<'a>>,
}

impl<'a> Call<'a> {
    /// # Safety
    ///
    /// `keys` are of type `T`, and `kernels` gives the sorts' kernels for its width.
    #[inline]
    pub unsafe fn new<T: SortKey>(
        name: &'static FaultSource,
        kernels: fn() -> Kernels,
        keys: Arg<'a>,
        segments: Segments<Arg<'a>>,
        order: Order,
    ) -> Result<Self> {
        Ok(Self {
            name,
            coding: Coding::new::<T>(order),
            kernels,
            on_host: T::Bits::ON_HOST,
            keys: Operand::new(name.kernel, "keys", keys)?,
            segments: match segments {
                Segments::Axis(axis) => Segments::Axis(axis),
                Segments::Offsets(arg) => {
                    Segments::Offsets(Operand::new(name.kernel, "offsets", arg)?)
                }
            },
        })
    }

    pub fn keys(&self, out: Target<'_>) -> Result<()> {
        self.run(None, [Some(self.output("out", out, self.keys.element_bytes())?), None])
    }

    pub fn positions(&self, out: Target<'_>) -> Result<()> {
        self.run(None, [None, Some(self.output("out", out, size_of::<i64>())?)])
    }

    pub fn keys_and_positions(&self, keys: Target<'_>, positions: Target<'_>) -> Result<()> {
        let keys = self.output("out_keys", keys, self.keys.element_bytes())?;
        self.run(None, [Some(keys), Some(self.output("out", positions, size_of::<i64>())?)])
    }

    pub fn pairs(
        &self,
        values: Arg<'_>,
        out_keys: Target<'_>,
        out_values: Target<'_>,
    ) -> Result<()> {
        let operation = self.name.kernel;
        let values = Operand::new(operation, "values", values)?;
        if values.shape() != self.keys.shape() {
            let (keys, values) = (self.keys.shape().to_vec(), values.shape().to_vec());
            return Err(Error::PairShapes { operation, keys, values });
        }
        let out_keys = self.output("out_keys", out_keys, self.keys.element_bytes())?;
        let out_values = self.output("out_values", out_values, values.element_bytes())?;
        self.run(Some(values), [Some(out_keys), Some(out_values)])
    }

    fn output<'t>(
        &self,
        parameter: &'static str,
        target: Target<'t>,
        bytes: usize,
    ) -> Result<Operand<'t>> {
        let (operation, shape) = (self.name.kernel, self.keys.shape());
        let output = match target {
            Target::New(slot) => return Operand::allocate(operation, shape, bytes, slot),
            Target::Given(arg) => Operand::new(operation, parameter, arg)?,
        };
        if output.shape() != shape {
            let (found, expected) = (output.shape().to_vec(), shape.to_vec());
            return Err(Error::OutputShape { operation, parameter, found, expected });
        }
        Ok(output)
    }

    /// `outputs` are for the keys and for their payload.
    fn run(
        &self,
        values: Option<Operand<'_>>,
        mut outputs: [Option<Operand<'_>>; 2],
    ) -> Result<()> {
        let operation = self.name.kernel;
        let mut inputs = [Some(self.keys), values, None];
        match self.segments {
            Segments::Axis(axis) => {
                let shape = self.keys.shape();
                let from =
                    if axis < 0 { shape.len().wrapping_add_signed(axis) } else { axis as usize };
                if from >= shape.len() {
                    return Err(Error::AxisOutOfRange { operation, axis, shape: shape.to_vec() });
                }
                if from != shape.len() - 1 {
                    let mut all = inputs.iter_mut().flatten();
                    all.try_for_each(|input| input.swap_axes(from, shape.len() - 1))?;
                    let mut all = outputs.iter_mut().flatten();
                    all.try_for_each(|output| output.swap_axes(from, shape.len() - 1))?;
                }
            }
            Segments::Offsets(offsets) => match offsets.shape() {
                &[count] if count > 0 => inputs[2] = Some(offsets),
                shape => return Err(Error::OffsetsShape { operation, shape: shape.to_vec() }),
            },
        }
        let are_contiguous =
            |all: &[Option<Operand<'_>>]| all.iter().flatten().all(Operand::is_contiguous);
        if are_contiguous(&inputs) && are_contiguous(&outputs) {
            self.queue(&inputs, &outputs)
        } else {
            self.run_on_copies(inputs, outputs)
        }
    }

    fn run_on_copies(
        &self,
        inputs: [Option<Operand<'_>>; 3],
        outputs: [Option<Operand<'_>>; 2],
    ) -> Result<()> {
        let operation = self.name.kernel;
        let (mut input_slots, mut output_slots) = Default::default();
        let input_copies = stand_ins(operation, &inputs, &mut input_slots)?;
        let output_copies = stand_ins(operation, &outputs, &mut output_slots)?;

        for (input, copy) in inputs.iter().flatten().zip(input_copies.iter().flatten()) {
            if !input.is_contiguous() {
                // SAFETY: the copy was allocated for this input.
                unsafe { copy.assign(operation, input) }?;
            }
        }
        self.queue(&input_copies, &output_copies)?;
        for (output, copy) in outputs.iter().flatten().zip(output_copies.iter().flatten()) {
            if !output.is_contiguous() {
                // SAFETY: the sort has written the copy, which was allocated for this output.
                unsafe { output.assign(operation, copy) }?;
            }
        }
        Ok(())
    }

    /// All are contiguous, and the last axis is the one to sort if there are no offsets.
    fn queue(
        &self,
        [keys, values, offsets]: &[Option<Operand<'_>>; 3],
        outputs: &[Option<Operand<'_>>; 2],
    ) -> Result<()> {
        let shape = keys.as_ref().map_or(&[][..], Operand::shape);
        let length = self.keys.length();
        composite(self.name.kernel, |call| {
            let keys = keys.as_ref().map_or(Ok(0), |keys| call.read(keys))?;
            let payload = match (values, &outputs[1]) {
                (Some(values), _) => {
                    Payload::Value { address: call.read(values)?, bytes: values.element_bytes() }
                }
                (None, Some(_)) => Payload::PositionInSegment,
                (None, None) => Payload::Nothing,
            };
            let [sorted_keys, sorted_payload] = declare_outputs(call, outputs)?;
            let (segments, bounds) = match (offsets, shape) {
                (Some(offsets), _) => {
                    (offsets.shape()[0] - 1, Bounds::Offsets(self.declare_offsets(call, offsets)?))
                }
                (None, &[.., row]) if length > 0 => (length / row, Bounds::Rows { length: row }),
                (None, _) => return Ok(()),
            };
            let coding = self.coding;
            let problem = Problem {
                coding,
                length,
                segments,
                bounds,
                keys,
                sorted_keys,
                payload,
                sorted_payload,
            };
            // SAFETY: the problem describes arrays that were declared above.
            unsafe {
                match call.multiprocessors() {
                    Some(multiprocessors) => {
                        gpu::queue(call, &(self.kernels)(), multiprocessors, &problem)
                    }
                    None => host::queue(call, self.on_host, problem),
                }
            }
        })
    }

    fn declare_offsets(
        &self,
        call: &mut Composite<'_, '_>,
        offsets: &Operand<'_>,
    ) -> Result<Offsets> {
        Ok(Offsets {
            address: call.read(offsets)?,
            element_bytes: offsets.element_bytes(),
            faults: call.watch_faults(self.name)?,
        })
    }
}

fn declare_outputs(
    call: &mut Composite<'_, '_>,
    outputs: &[Option<Operand<'_>>; 2],
) -> Result<[u64; 2]> {
    let mut declare =
        |output: &Option<_>| output.as_ref().map_or(Ok(0), |output| call.write(output));
    Ok([declare(&outputs[0])?, declare(&outputs[1])?])
}

/// Each operand if it is contiguous, and otherwise a new array of its shape.
fn stand_ins<'a, const N: usize>(
    operation: &'static str,
    operands: &[Option<Operand<'a>>; N],
    slots: &'a mut [Allocated; N],
) -> Result<[Option<Operand<'a>>; N]> {
    let mut stand_ins = *operands;
    for (operand, slot) in stand_ins.iter_mut().zip(slots) {
        if let Some(operand) = operand.as_mut().filter(|operand| !operand.is_contiguous()) {
            *operand =
                Operand::allocate(operation, operand.shape(), operand.element_bytes(), slot)?;
        }
    }
    Ok(stand_ins)
}
