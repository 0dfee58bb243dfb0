//! Ranges, and arrays that are made of others.

use kernsmith::__private::Arg;
use kernsmith::__private::composite::FaultSource;
use kernsmith::{Array, Element, Float, Number, Result, View};

use super::shapes::{along, resolve};
use super::{Kernel, Name, invalid};

pub unsafe fn arange<T: Number>(kernel: Kernel, start: T, stop: T, step: T) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("arange");
    let len = range_len(start, stop, step).map_err(|problem| {
        invalid(NAME, format!("cannot go from {start} to {stop} in steps of {step}: {problem}"))
    })?;
    // SAFETY: these are the kernel's parameters.
    unsafe { kernel.make(NAME, vec![Arg::value(&start), Arg::value(&step)], Some(&[len])) }
}

fn range_len<T: Number>(start: T, stop: T, step: T) -> Result<usize, &'static str> {
    if step == T::ZERO {
        return Err("the step is zero");
    }
    let len = if T::of(0.5) == T::ZERO {
        let exact =
            |x: T| if x < T::ZERO { x.cast::<i64>().into() } else { x.cast::<u64>().into() };
        let [start, stop, step]: [i128; 3] = [start, stop, step].map(exact);
        ((stop - start + step - step.signum()) / step).max(0)
    } else {
        let [start, stop, step] = [start, stop, step].map(T::cast::<T::Wide>);
        let steps = ((stop - start) / step).cast::<f64>();
        if steps.is_nan() {
            return Err("the number of steps is NaN");
        }
        // A quotient that underflows still leaves room for the start.
        (steps.ceil() as i128).max((start != stop && steps.is_sign_positive()).into())
    };
    isize::try_from(len).map(isize::unsigned_abs).map_err(|_| "there are too many steps")
}

pub unsafe fn linspace<T: Float>(kernel: Kernel, start: T, stop: T, n: usize) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("linspace");
    let [start, stop] = [start, stop].map(T::cast::<f64>);
    let (step, last) = if n > 1 { ((stop - start) / (n - 1) as f64, stop) } else { (0.0, start) };
    // SAFETY: these are the kernel's parameters.
    unsafe { kernel.make(NAME, [&start, &step, &last].map(Arg::value).into(), Some(&[n])) }
}

pub fn concatenate<T: Element>(parts: &[View<'_, T>], axis: isize) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("concatenate");
    let shape = first_shape(NAME, parts)?;
    let axis = resolve(NAME, axis, shape.len(), shape)?;
    check_shapes(NAME, parts, Some(axis))?;
    join(NAME, parts, axis)
}

pub fn stack<T: Element>(parts: &[View<'_, T>], axis: isize) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("stack");
    let shape = first_shape(NAME, parts)?;
    let axis = resolve(NAME, axis, shape.len() + 1, shape)?;
    check_shapes(NAME, parts, None)?;
    let parts: Result<Vec<_>> = parts.iter().map(|part| part.insert_axis(axis)).collect();
    join(NAME, &parts?, axis)
}

fn first_shape<'a, T: Element>(name: Name, parts: &'a [View<'_, T>]) -> Result<&'a [usize]> {
    parts.first().map(View::shape).ok_or_else(|| invalid(name, "there are no arrays".into()))
}

fn check_shapes<T: Element>(name: Name, parts: &[View<'_, T>], free: Option<usize>) -> Result<()> {
    let first = parts[0].shape();
    let agrees = |other: &[usize]| {
        other.len() == first.len()
            && (0..first.len()).all(|axis| Some(axis) == free || other[axis] == first[axis])
    };
    let Some(at) = parts.iter().position(|part| !agrees(part.shape())) else { return Ok(()) };
    let rule = match free {
        Some(axis) => format!("they may differ only along axis {axis}"),
        None => "they must be the same".into(),
    };
    let other = parts[at].shape();
    Err(invalid(name, format!("array 0 has shape {first:?}, and array {at} has {other:?}: {rule}")))
}

fn join<T: Element>(name: Name, parts: &[View<'_, T>], axis: usize) -> Result<Array<T>> {
    let mut shape = parts[0].shape().to_vec();
    shape[axis] = parts.iter().fold(0, |len, part| part.shape()[axis].saturating_add(len));
    // SAFETY: the parts cover it, and it is returned only once all are written.
    let (mut joined, mut start) = (unsafe { Array::unfilled(name.kernel, &shape) }?, 0);
    for part in parts {
        let end = start + part.shape()[axis];
        joined.slice_mut(along(shape.len(), axis, start..end))?.assign(part)?;
        start = end;
    }
    Ok(joined)
}
