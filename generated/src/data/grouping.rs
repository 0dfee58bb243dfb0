//! Equal neighbours, distinct values, and sums and counts by group.

use kernsmith::__private::composite::{FaultSource, filter_as, truncate};
use kernsmith::__private::{Allocated, Arg, segmented};
use kernsmith::{Array, Element, Error, Number, Result, View, s};
use kernsmith_abi::tuning::filter::MAX_WASTE;

use super::shapes::{contiguous, first, moved, resolve};
use super::{IndexType, Kernel, Name, Sorter, array, invalid};
use crate::sorts::{Kernels, Kind, Target};
use crate::{Order, SortKey};

type Runs<T> = (Array<T>, Array<i64>);

pub unsafe fn runs<T: SortKey>(kernel: Kernel, keys: View<'_, T>) -> Result<Runs<T>> {
    const NAME: Name = &FaultSource::named("runs");
    // SAFETY: the caller's promise.
    unsafe { runs_as(NAME, kernel, keys) }
}

unsafe fn runs_as<T: SortKey>(name: Name, kernel: Kernel, keys: View<'_, T>) -> Result<Runs<T>> {
    let len = keys.len();
    // SAFETY: the caller's promise. Of the offsets, only what is written is kept.
    unsafe {
        let mut offsets = Array::<i64>::unfilled(name.kernel, &[len + 1])?;
        offsets.slice_mut(s![0])?.fill(0)?;
        let firsts = first_keys(name, kernel, keys, Some(offsets.slice(s![1..len.max(1)])?))?;
        offsets.slice_mut(s![firsts.len()])?.fill(len as i64)?;
        let offsets = shrunk(name, offsets, firsts.len() + 1)?;
        Ok((firsts, offsets))
    }
}

/// The first key of each run. If `kernel` also gives where the later runs start, that goes to `starts`.
unsafe fn first_keys<T: SortKey>(
    name: Name,
    kernel: Kernel,
    keys: View<'_, T>,
    starts: Option<View<'_, i64>>,
) -> Result<Array<T>> {
    let (operation, len) = (name.kernel, keys.len());
    let (magnitude, infinity) = match T::KIND {
        Kind::Float { mantissa_bits } => {
            let magnitude = u64::MAX >> (65 - 8 * size_of::<T>());
            (magnitude, magnitude >> mantissa_bits << mantissa_bits)
        }
        Kind::Signed | Kind::Unsigned => (u64::MAX, u64::MAX),
    };
    if len == 0 {
        return Array::zeros([0]);
    }
    let mut spare = None;
    let keys = keys.reshape([len]).or_else(|_| contiguous(keys, &mut spare)?.reshape([len]))?;
    // SAFETY: these are the kernel's parameters. Of the new arrays, only what is written is kept.
    unsafe {
        let mut firsts = Array::<T>::unfilled(operation, &[len])?;
        firsts.slice_mut(s![0])?.assign(keys.slice(s![0])?)?;
        let count = Array::<i64>::unfilled(operation, &[])?;
        let (later, earlier) = (keys.slice(s![1..])?, keys.slice(s![..-1])?);
        let (kept, counted) = (firsts.slice(s![1..])?, count.view());
        let inputs =
            [array(&later), array(&earlier), Arg::value(&magnitude), Arg::value(&infinity)];
        let results =
            [array(&kept)].into_iter().chain(starts.iter().map(array)).chain([array(&counted)]);
        filter_as(name, kernel.0, &mut Vec::from_iter(inputs.into_iter().chain(results)), None)?;
        shrunk(name, firsts, count.item()? as usize + 1)
    }
}

fn shrunk<T: Element>(name: Name, array: Array<T>, len: usize) -> Result<Array<T>> {
    if len < array.len() / MAX_WASTE {
        return array.slice(s![..len])?.to_owned();
    }
    truncate(name.kernel, array, &[len])
}

/// What the three kinds of `unique` are built of, for one width of key.
#[derive(Clone, Copy)]
pub struct Unique {
    pub sorts: fn() -> Kernels,
    /// What finds the runs: their keys alone for `values`, and else with their starts.
    pub filter: Kernel,
}

impl Unique {
    pub unsafe fn values<T: SortKey>(self, x: View<'_, T>) -> Result<Array<T>> {
        const NAME: Name = &FaultSource::named("unique");
        // SAFETY: the caller's promise.
        unsafe { first_keys(NAME, self.filter, self.sorted(NAME, x, None)?.view(), None) }
    }

    pub unsafe fn counts<T: SortKey>(self, run_length: Kernel, x: View<'_, T>) -> Result<Runs<T>> {
        const NAME: Name = &FaultSource::named("unique_counts");
        // SAFETY: the caller's promise, and these are the kernel's parameters.
        unsafe {
            let (values, offsets) = runs_as(NAME, self.filter, self.sorted(NAME, x, None)?.view())?;
            let counts = run_length.make(NAME, vec![array(&&offsets)], Some(values.shape()))?;
            Ok((values, counts))
        }
    }

    pub unsafe fn inverse<T: SortKey>(self, label: Kernel, x: View<'_, T>) -> Result<Runs<T>> {
        const NAME: Name = &FaultSource::named("unique_inverse");
        let mut positions = Allocated::default();
        // SAFETY: as above. The positions are a permutation, so the kernel writes all of the inverse.
        unsafe {
            let sorted = self.sorted(NAME, x, Some(&mut positions))?;
            let (values, offsets) = runs_as(NAME, self.filter, sorted.view())?;
            drop(sorted);
            let positions = positions.finish::<i64>()?;
            let inverse = Array::<i64>::unfilled(NAME.kernel, x.shape())?;
            label.run(NAME, &mut [array(&&positions), array(&&offsets), array(&&inverse)], None)?;
            Ok((values, inverse))
        }
    }

    unsafe fn sorted<T: SortKey>(
        self,
        name: Name,
        x: View<'_, T>,
        positions: Option<&mut Allocated>,
    ) -> Result<Array<T>> {
        let (mut spare, mut sorted) = (None, Allocated::default());
        let flat = contiguous(x, &mut spare)?.reshape([x.len()])?;
        // SAFETY: the caller's promise.
        unsafe {
            let sort = Sorter(name, self.sorts).of::<T>(array(&flat), Order::Ascending)?;
            match positions {
                Some(to) => sort.keys_and_positions(Target::New(&mut sorted), Target::New(to))?,
                None => sort.keys(Target::New(&mut sorted))?,
            }
            sorted.finish::<T>()
        }
    }
}

/// The columns are laid end to end, and summed in one call. One more segment lies between each two.
pub unsafe fn add_reduceat<T: Element, U: Element, I: IndexType>(
    segmented_sum: Kernel,
    column_offset: Kernel,
    x: View<'_, T>,
    offsets: View<'_, I>,
) -> Result<Array<U>> {
    const NAME: Name = &FaultSource::named("add_reduceat");
    let operation = NAME.kernel;
    resolve(NAME, 0, x.ndim(), x.shape())?;
    let &[bounds @ 1..=usize::MAX] = offsets.shape() else {
        return Err(Error::OffsetsShape { operation, shape: offsets.shape().to_vec() });
    };
    let (rows, rest, last) = (x.shape()[0] as u64, &x.shape()[1..], x.ndim() - 1);
    if rest.contains(&0) {
        return Array::zeros([&[bounds - 1], rest].concat());
    }
    let mut spare = None;
    let columns = contiguous(moved(x, 0, last)?, &mut spare)?;
    // SAFETY: these are the kernels' parameters. The one sum that is not written is not read.
    unsafe {
        let sums = Array::<U>::unfilled(operation, &[rest, &[bounds]].concat())?;
        let (args, over) =
            (vec![array(&offsets), Arg::value(&rows)], [sums.len() / bounds, bounds]);
        let all = column_offset.make::<i64>(NAME, args, Some(&over))?.into_shape([sums.len()])?;
        let written = sums.reshape([sums.len()])?.slice(s![..-1])?;
        segmented(segmented_sum.0, &mut [array(&columns), array(&written)], array(&&all))?;
        moved(first(sums.view(), bounds - 1)?, last, 0)?.to_owned()
    }
}

pub unsafe fn bincount<T: Element>(
    kernel: Kernel,
    x: View<'_, T>,
    len: usize,
) -> Result<Array<i64>> {
    const NAME: Name = &FaultSource::named("bincount");
    let counts = Array::<i64>::zeros([len])?;
    // SAFETY: these are the kernel's parameters, and the counts are ours alone.
    unsafe { kernel.run(NAME, &mut [array(&x), array(&&counts)], None) }?;
    Ok(counts)
}

pub unsafe fn histogram<T: Number>(
    kernel: Kernel,
    x: View<'_, T>,
    bins: usize,
    (low, high): (f64, f64),
) -> Result<Array<i64>> {
    const NAME: Name = &FaultSource::named("histogram");
    let rounded = |edge: f64| if T::of(0.5) == T::ZERO { edge } else { T::Wide::of(edge).cast() };
    let words = describe_bins(bins, low, high, rounded).map_err(|problem| {
        invalid(NAME, format!("cannot cut [{low:?}, {high:?}] into {bins} bins: {problem}"))
    })?;
    let counts = Array::<i64>::zeros([bins])?;
    let (inputs, to) = ([array(&x)].into_iter().chain(words.iter().map(Arg::value)), &counts);
    // SAFETY: these are the kernel's parameters, and the counts are ours alone.
    unsafe { kernel.run(NAME, &mut Vec::from_iter(inputs.chain([array(&to)])), None) }?;
    Ok(counts)
}

/// The bits of the kernel's `low`, `first` and `last` edge, `width`, `scale` and `sure`.
fn describe_bins(
    bins: usize,
    low: f64,
    high: f64,
    rounded: impl Fn(f64) -> f64,
) -> Result<[u64; 6], &'static str> {
    let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
    let (width, scale) = ((high - low) / bins as f64, bins as f64 / (high - low));
    // From the end that is further from zero to the next edge that the type can hold, inwards.
    let end = rounded(low.abs().max(high.abs()));
    let before = if rounded(end.next_down()) < end {
        end.next_down()
    } else {
        (end as f32).next_down().into()
    };
    if bins == 0 {
        return Err("there must be at least one");
    } else if bins > 1 << 30 {
        return Err("there may be at most 2^30");
    } else if !(rounded(low).is_finite() && rounded(high).is_finite() && width.is_finite()) {
        return Err("the range is not finite");
    } else if low > high {
        return Err("the range falls");
    } else if width < end - before
        || rounded(low + width) <= rounded(low)
        || rounded(high - width) >= rounded(high)
        || !scale.is_finite()
    {
        return Err("their edges cannot be told apart");
    }
    // Each rounding of the guess, and of an edge, moves it by half an epsilon of one of these terms.
    let magnitude = low.abs().max(high.abs()) + f64::from(f32::MIN_POSITIVE);
    let doubt = 2.0 * f64::from(f32::EPSILON) * (magnitude * scale + bins as f64 + 1.0);
    let sure = if (scale as f32).is_normal() { 0.5 - doubt } else { 0.0 };
    Ok([low, rounded(low), rounded(high), width, scale, sure].map(f64::to_bits))
}
