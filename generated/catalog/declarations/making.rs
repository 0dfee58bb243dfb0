use kernsmith_kernels::__private::data::*;

/// `start`, `start + step` and so on, up to but not including `stop`. A step of zero is an error.
pub fn arange<T: kernsmith::Number>(start: T, stop: T, step: T) -> Result<Array<T>>
where
    arange: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { making::arange(Kernel::of::<arange, (T,)>(), start, stop, step) }
}
served_by!(arange: step_from);

#[kernsmith::kernel(strict, types(T = [$reals]))]
fn step_from<T: kernsmith::Number>(start: T, step: T, at: kernsmith::Position) -> T {
    let (first, steps) = (start.cast::<T::Wide>(), at.linear() as u64);
    // NumPy goes by the distance between the first two values, as they were rounded.
    let step = (first + step.cast::<T::Wide>()) - first;
    let value = first + kernsmith::Number::cast::<T::Wide>(steps) * step;
    if steps == 0 { start } else { kernsmith::Number::cast::<T>(value) }
}

/// `n` evenly spaced values from `start` to `stop`, both included.
pub fn linspace<T: kernsmith::Float>(start: T, stop: T, n: usize) -> Result<Array<T>>
where
    linspace: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { making::linspace(Kernel::of::<linspace, (T,)>(), start, stop, n) }
}
served_by!(linspace: space_evenly);

#[kernsmith::kernel(strict, types(T = [$floats]))]
fn space_evenly<T: kernsmith::Float>(start: f64, step: f64, last: f64, at: kernsmith::Position) -> T {
    T::of(if at.linear() + 1 == at.len() { last } else { at.linear() as f64 * step + start })
}

/// The arrays end to end along `axis`. Their other extents must agree.
pub fn concatenate<T: Element>(arrays: &[View<'_, T>], axis: isize) -> Result<Array<T>> {
    making::concatenate(arrays, axis)
}

/// The arrays, of one shape, side by side along a new `axis`.
pub fn stack<T: Element>(arrays: &[View<'_, T>], axis: isize) -> Result<Array<T>> {
    making::stack(arrays, axis)
}
