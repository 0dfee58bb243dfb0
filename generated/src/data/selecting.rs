//! Some of an array's elements, by a mask or by their order.

use kernsmith::__private::composite::{FaultSource, Operand, filter_as};
use kernsmith::__private::{Allocated, Arg, reduce};
use kernsmith::{Array, Element, Error, Result, View};
use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::tuning::sort::{MIN_GROUP_KEYS, MIN_NARROWED_KEYS};

use super::shapes::{contiguous, extended, first, moved, moved_back, resolve};
use super::{Kernel, Name, Sorter, array, invalid};
use crate::sorts::{Coding, Kernels, Target};
use crate::{Order, SortKey};

pub unsafe fn extract<T: Element>(
    kernels: fn(usize) -> Kernel,
    mask: View<'_, bool>,
    x: View<'_, T>,
) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("extract");
    let operation = NAME.kernel;
    let mut pairs = mask.shape().iter().rev().zip(x.shape().iter().rev());
    if pairs.any(|(&a, &b)| a != b && a != 1 && b != 1) {
        let shapes = vec![("mask", mask.shape().to_vec()), ("x", x.shape().to_vec())];
        return Err(Error::Broadcast { operation, shapes });
    }
    // The words of a wide element are kept or dropped together, so they stay side by side.
    let x = Operand::new(operation, "x", array(&x))?;
    let word = x.widest_word(size_of::<T>());
    let words = size_of::<T>() / word;
    let (x, mask) = (x.words(operation, word, words > 1)?, extended(mask, (words > 1).into())?);

    let (mut kept, mut count) = Default::default();
    let results = [Allocated::arg(&mut kept, word), Arg::allocate::<i64>(&mut count)];
    let mut args = Vec::from_iter([array(&mask), x.arg()].into_iter().chain(results));
    // SAFETY: these are the kernel's parameters.
    unsafe {
        filter_as(NAME, kernels(word).0, &mut args, None)?;
        drop(args);
        kept.finish_words(words)
    }
}

const TOP_K: Name = &FaultSource::named("top_k");

/// What `top_k` is built of, for keys of type `T`.
pub struct TopK<T> {
    pub sorts: fn() -> Kernels,
    pub least_code: Kernel,
    pub candidate: Kernel,
    pub take_keys: Take<T>,
    pub take_positions: Take<i64>,
}

/// `take_along_axis`, along the last.
type Take<T> = fn(View<'_, T>, View<'_, i64>) -> Result<Array<T>>;

impl<T: SortKey> TopK<T> {
    pub unsafe fn run(
        &self,
        x: View<'_, T>,
        k: usize,
        axis: isize,
        order: Order,
    ) -> Result<(Array<T>, Array<i64>)> {
        let (axis, sorter) =
            (resolve(TOP_K, axis, x.ndim(), x.shape())?, Sorter(TOP_K, self.sorts));
        let mut shape = x.shape().to_vec();
        if k > shape[axis] {
            let reason = format!("k is {k}, which is more than axis {axis} of shape {shape:?} has");
            return Err(invalid(TOP_K, reason));
        }
        shape[axis] = k;
        if shape.contains(&0) {
            return Ok((Array::zeros(&shape)?, Array::zeros(&shape)?));
        }
        let mut spare = None;
        let rows = contiguous(moved(x, axis, x.ndim() - 1)?, &mut spare)?;
        // SAFETY: the caller's promise.
        let positions = unsafe {
            match group_size(rows, k) {
                Some(group) => {
                    let candidates = self.candidates(rows, k, group, order)?;
                    let keys = (self.take_keys)(rows, candidates.view())?;
                    let ranked = sorter.positions::<T>(array(&&keys), order)?;
                    (self.take_positions)(candidates.view(), first(ranked.view(), k)?)?
                }
                None => first(sorter.positions::<T>(array(&rows), order)?.view(), k)?.to_owned()?,
            }
        };
        let keys = (self.take_keys)(rows, positions.view())?;
        Ok((moved_back(keys, axis)?, moved_back(positions, axis)?))
    }

    /// Positions in each row, ascending, among which are those of its first `k` keys.
    ///
    /// A row is cut into groups. Those keys lie in the `k` groups whose best keys come first, or else
    /// after the last whole group. So one pass over the row leaves only a few short sorts.
    unsafe fn candidates(
        &self,
        rows: View<'_, T>,
        k: usize,
        group: usize,
        order: Order,
    ) -> Result<Array<i64>> {
        let (batch, len) = (&rows.shape()[..rows.ndim() - 1], rows.shape()[rows.ndim() - 1]);
        let (groups, sorter) = (len / group, Sorter(TOP_K, self.sorts));
        let grouped = first(rows, groups * group)?.reshape([batch, &[groups, group]].concat())?;
        let (coding, width) = (Coding::new::<T>(order).words(), k * group + len % group);
        let (mut best, mut numbers, mut ascending) = Default::default();
        // SAFETY: these are the kernels' parameters. Codes and words have the width of `T`.
        unsafe {
            let inputs = [array(&grouped)].into_iter().chain(coding.iter().map(Arg::value));
            let args = inputs.chain([Arg::allocate::<T::Bits>(&mut best)]);
            reduce(self.least_code.0, &mut Vec::from_iter(args), (-1).into())?;
            let best = best.finish::<T::Bits>()?;
            let ranked = sorter.positions::<T::Bits>(array(&&best), Order::Ascending)?;

            // A group's number fits its low word, for which there is a sort at hand.
            let chosen = first(ranked.view(), k)?;
            let low = Operand::new(TOP_K.kernel, "", array(&chosen))?;
            let low = low.words(TOP_K.kernel, size_of::<T>(), false)?;
            let (numbers, to) = (Target::New(&mut numbers), Target::New(&mut ascending));
            sorter.of::<T::Bits>(low.arg(), Order::Ascending)?.pairs(
                array(&chosen),
                numbers,
                to,
            )?;
            let chosen = ascending.finish::<i64>()?.into_shape([rows.len() / len, k])?;

            let (chosen, sizes) = (chosen.view(), [group.ilog2().into(), groups as u64]);
            let args = [array(&chosen)].into_iter().chain(sizes.iter().map(Arg::value)).collect();
            let candidates = self.candidate.make(TOP_K, args, Some(&[rows.len() / len, width]))?;
            candidates.into_shape([batch, &[width]].concat())
        }
    }
}

/// The power of two that leaves the least to sort, if that is much less than everything.
fn group_size<T: Element>(rows: View<'_, T>, k: usize) -> Option<usize> {
    let len = rows.shape()[rows.ndim() - 1];
    let numbered = (len as u128).div_ceil(1 << (8 * size_of::<T>())) as usize;
    let group = (len / k).isqrt().max(numbered).max(MIN_GROUP_KEYS).next_power_of_two();
    let pays = rows.len() >= MIN_NARROWED_KEYS && 2 * (k + 1) <= len / group;
    (pays && rows.ndim() < MAX_RANK).then_some(group)
}
