//! A call of a `#[kernel]` whose body is one fold or one scan of its lanes.
//!
//! It was compiled as a reduction or a scan, so its arguments are laid out anew as one's.

mod reduce;
mod scan;
mod segmented;

use arrayvec::ArrayVec;
use kernsmith_abi::Role;
use kernsmith_abi::call::MAX_PARAMS;

use super::arg::{ArrayRef, Kind};
use super::{Arg, Param, Variant};
use crate::layout::{Layout, MAX_RANK};
use crate::{Error, Result};

pub use reduce::{explain_fold_lanes, fold_lanes};
pub use scan::{explain_scan_lanes, scan_lanes};
pub use segmented::{explain_fold_segments, fold_segments};

type Shape = ArrayVec<usize, MAX_RANK>;
/// With room for the loop's shape.
type Args<'a> = ArrayVec<Arg<'a>, { MAX_PARAMS + 1 }>;

/// The arguments as the caller gave them.
struct Given<'a, 'b> {
    operation: &'static str,
    params: &'static [Param],
    args: &'a mut [Arg<'b>],
}

impl<'a, 'b> Given<'a, 'b> {
    fn new(variant: &'static Variant, args: &'a mut [Arg<'b>]) -> Self {
        let kernel = variant.kernel();
        let first = kernel.params.iter().position(Param::is_result);
        if let Some(&Kind::Array(result)) = first.map(|at| &args[at].0) {
            // Each element is read before the one result that it goes into is written.
            let in_place = args.iter_mut().filter(|arg| matches!(arg.0, Kind::InPlace));
            in_place.for_each(|arg| arg.0 = Kind::Array(result));
        }
        Self { operation: kernel.name, params: kernel.params, args }
    }

    fn arrays(&self) -> impl Iterator<Item = (&'static Param, &ArrayRef<'b>)> + Clone {
        self.params.iter().zip(self.args.iter()).filter_map(|(param, arg)| match &arg.0 {
            Kind::Array(array) => Some((param, array)),
            _ => None,
        })
    }

    /// The shape to which the lanes broadcast, which is `over` if that is given.
    fn lanes(&self, over: Option<&[usize]>) -> Result<Shape> {
        let operation = self.operation;
        let lanes = self.arrays().filter(|(param, _)| param.is_lane && param.role == Role::Input);
        let mut shapes = lanes.map(|(param, array)| (param.name, array.layout.shape())).peekable();
        match over {
            Some(shape) => {
                Ok(Layout::contiguous(operation, shape)?.shape().iter().copied().collect())
            }
            None if shapes.peek().is_none() => Err(Error::NoLoopShape { operation }),
            None => broadcast(operation, shapes),
        }
    }

    /// The same arguments, with the layout that `change` makes of each array's, if it makes one.
    fn relaid<'c>(
        &'c mut self,
        layouts: &'c mut ArrayVec<Option<Layout>, MAX_PARAMS>,
        change: impl Fn(&Param, &Layout) -> Result<Option<Layout>>,
    ) -> Result<Args<'c>> {
        for (param, arg) in self.params.iter().zip(self.args.iter()) {
            layouts.push(if let Kind::Array(array) = &arg.0 {
                change(param, array.layout)?
            } else {
                None
            });
        }
        let each = self.args.iter_mut().zip(layouts.iter()).map(|(arg, layout)| {
            match (arg.reborrow(), layout) {
                (Arg(Kind::Array(array)), Some(layout)) => {
                    Arg(Kind::Array(ArrayRef { layout, ..array }))
                }
                (arg, _) => arg,
            }
        });
        Ok(each.collect())
    }
}

fn broadcast<'s>(
    operation: &'static str,
    shapes: impl Iterator<Item = (&'static str, &'s [usize])> + Clone,
) -> Result<Shape> {
    let rank = shapes.clone().map(|(_, shape)| shape.len()).max().unwrap_or(0);
    let mut common: Shape = std::iter::repeat_n(1, rank).collect();
    for (_, shape) in shapes.clone() {
        for (so_far, &extent) in common[rank - shape.len()..].iter_mut().zip(shape) {
            if *so_far == 1 {
                *so_far = extent;
            } else if extent != *so_far && extent != 1 {
                let mut shapes: Vec<_> =
                    shapes.map(|(name, shape)| (name, shape.to_vec())).collect();
                shapes.dedup();
                return Err(Error::Broadcast { operation, shapes });
            }
        }
    }
    Ok(common)
}

/// The members of `all` for the axes that are in `mask`, or else for those that are not.
fn picked<T: Copy>(all: &[T], mask: u32, is_in: bool) -> ArrayVec<T, MAX_RANK> {
    let each = all.iter().enumerate().filter(|(axis, _)| (mask >> axis & 1 != 0) == is_in);
    each.map(|(_, &member)| member).collect()
}

/// `layout`, stretched to the results and merged as `per_result.cuh` wants it.
fn per_result(operation: &'static str, layout: &Layout, results: &[usize]) -> Result<Layout> {
    let (mut shape, mut strides) = (Shape::new(), ArrayVec::<isize, MAX_RANK>::new());
    for (extent, stride) in
        layout.broadcast(operation, results)?.axes().filter(|&(extent, _)| extent != 1)
    {
        match (shape.last_mut(), strides.last_mut()) {
            (Some(outer), Some(step)) if Some(*step) == stride.checked_mul(extent as isize) => {
                (*outer, *step) = (*outer * extent, stride);
            }
            _ => {
                shape.push(extent);
                strides.push(stride);
            }
        }
    }
    while shape.len() < 2 {
        shape.push(1);
        strides.push(0);
    }
    Layout::new(operation, &shape, &strides)
}
