//! Reading, updating and searching at computed places.

use kernsmith::__private::Arg;
use kernsmith::__private::composite::{FaultSource, Operand};
use kernsmith::{Array, Element, Error, Result, View};
use kernsmith_abi::space::Divisor;

use super::shapes::{contiguous, extended, resolve};
use super::{IndexType, Kernel, Name, Side, array, invalid};

/// Gives the kernel for words and for indices of these sizes.
pub type Gathers = fn(usize, usize) -> Kernel;

pub unsafe fn take<T: Element, I: IndexType>(
    kernels: Gathers,
    x: View<'_, T>,
    indices: View<'_, I>,
    axis: isize,
) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("take");
    let axis = resolve(NAME, axis, x.ndim(), x.shape())?;
    let (before, after) = (&x.shape()[..axis], &x.shape()[axis + 1..]);
    let shape = [before, indices.shape(), after].concat();
    let runs = [&[before.iter().product()], indices.shape()].concat();
    let gather = Gather { name: NAME, kernels, axis, picks: indices.len(), runs: &runs };
    // SAFETY: the caller's promise.
    unsafe { gather.run(x, indices, &shape) }
}

pub unsafe fn take_along_axis<T: Element, I: IndexType>(
    kernels: Gathers,
    x: View<'_, T>,
    indices: View<'_, I>,
    axis: isize,
) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("take_along_axis");
    let axis = resolve(NAME, axis, x.ndim(), x.shape())?;
    let extent = |(at, (&own, &theirs)): (usize, (&usize, &usize))| match (own, theirs) {
        _ if at == axis || own == theirs || own == 1 => Some(theirs),
        _ => (theirs == 1).then_some(own),
    };
    let shape: Option<Vec<_>> =
        x.shape().iter().zip(indices.shape()).enumerate().map(extent).collect();
    let Some(shape) = shape.filter(|_| x.ndim() == indices.ndim()) else {
        let (x, indices) = (x.shape(), indices.shape());
        let rule = format!("they need the same rank, and must broadcast but for axis {axis}");
        return Err(invalid(
            NAME,
            format!("`x` has shape {x:?}, and `indices` {indices:?}: {rule}"),
        ));
    };
    let mut stretched = shape.clone();
    stretched[axis] = x.shape()[axis];
    let gather = Gather { name: NAME, kernels, axis, picks: shape[axis], runs: &shape };
    // SAFETY: the caller's promise.
    unsafe { gather.run(x.broadcast(stretched)?, indices, &shape) }
}

/// `result[a, pick, b] = x[a, index, b]`, where `a` and `b` stand for the axes around `axis`.
struct Gather<'a> {
    name: Name,
    kernels: Gathers,
    axis: usize,
    picks: usize,
    /// The shape to which the indices broadcast. Each stands for a run of the result's elements.
    runs: &'a [usize],
}

impl Gather<'_> {
    unsafe fn run<T: Element, I: IndexType>(
        &self,
        x: View<'_, T>,
        indices: View<'_, I>,
        shape: &[usize],
    ) -> Result<Array<T>> {
        let operation = self.name.kernel;
        // SAFETY: it is returned only once the kernel has been queued, which writes all of it.
        let result = unsafe { Array::unfilled(operation, shape) }?;
        if !result.is_empty() {
            let (mut spare, indices, to) = (None, extended(indices, 1)?, result.view());
            let x = contiguous(x, &mut spare)?;
            let [x, indices, to] =
                [array(&x), array(&indices), array(&to)].map(|it| Operand::new(operation, "", it));
            // SAFETY: the caller's promise, and the result is ours alone.
            unsafe { self.in_words(x?, indices?, to?) }?;
        }
        Ok(result)
    }

    unsafe fn in_words(&self, x: Operand<'_>, indices: Operand<'_>, to: Operand<'_>) -> Result<()> {
        let (operation, bytes) = (self.name.kernel, x.element_bytes());
        let run_bytes = to.length() / self.runs.iter().product::<usize>() * bytes;
        let (word, len) = (x.widest_word(run_bytes), x.shape()[self.axis] as u64);
        let row = x.shape()[self.axis + 1..].iter().product::<usize>() * bytes / word;
        let x = x.recut(operation, &[x.length() * bytes / word], word)?;
        let to = to.recut(operation, &[self.runs, &[run_bytes / word]].concat(), word)?;

        let [row, picks] = [row, self.picks].map(|extent| Divisor::new(extent as u64, true));
        let sizes = [len, row.extent, row.magic, row.shift, picks.magic, picks.shift];
        let args = [indices.arg(), x.arg()].into_iter().chain(sizes.iter().map(Arg::value));
        let kernel = (self.kernels)(word, indices.element_bytes());
        // SAFETY: these are the kernel's parameters.
        unsafe { kernel.run(self.name, &mut Vec::from_iter(args.chain([to.arg()])), None) }
    }
}

/// `out` is an output.
pub unsafe fn add_at<I: IndexType>(
    kernel: Kernel,
    out: Arg<'_>,
    indices: View<'_, I>,
    values: Arg<'_>,
) -> Result<()> {
    const NAME: Name = &FaultSource::named("add_at");
    let out = Operand::new(NAME.kernel, "out", out)?;
    let (len, rest) = out.shape().split_at(resolve(NAME, 0, out.shape().len(), &[])? + 1);
    let (shape, indices) = ([indices.shape(), rest].concat(), extended(indices, rest.len())?);
    let row = Divisor::new(rest.iter().product::<usize>().max(1) as u64, true);
    let sizes = [len[0] as u64, row.extent, row.magic, row.shift];
    let args = [values, array(&indices)].into_iter().chain(sizes.iter().map(Arg::value));
    // SAFETY: these are the kernel's parameters.
    unsafe { kernel.run(NAME, &mut Vec::from_iter(args.chain([out.arg()])), Some(&shape)) }
}

pub unsafe fn searchsorted<T: Element>(
    kernel: Kernel,
    sorted: View<'_, T>,
    values: Arg<'_>,
    side: Side,
) -> Result<Array<i64>> {
    const NAME: Name = &FaultSource::named("searchsorted");
    if sorted.ndim() != 1 {
        let (operation, found) = (NAME.kernel, sorted.ndim());
        return Err(Error::RankMismatch { operation, parameter: "sorted", expected: 1, found });
    }
    let is_right = u64::from(side == Side::Right);
    // SAFETY: these are the kernel's parameters.
    unsafe { kernel.make(NAME, vec![values, array(&sorted), Arg::value(&is_right)], None) }
}
