//! Arrays of random numbers.

use kernsmith::__private::Arg;
use kernsmith::__private::composite::{FaultSource, truncate};
use kernsmith::{Array, Element, Error, Result, s};

use super::{Kernel, Name, array, invalid};

/// Each stream gives this many elements, so that none of a block's words is wasted.
const DRAWS: usize = 4;
/// They lie this far apart, so that the threads of a warp write side by side.
const STREAMS_IN_A_ROW: usize = 32;

pub unsafe fn uniform<T: Element>(kernel: Kernel, shape: &[usize], seed: u64) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("uniform");
    // SAFETY: the caller's promise.
    unsafe { draw(NAME, kernel, shape, &[seed]) }
}

pub unsafe fn normal<T: Element>(kernel: Kernel, shape: &[usize], seed: u64) -> Result<Array<T>> {
    const NAME: Name = &FaultSource::named("normal");
    // SAFETY: the caller's promise.
    unsafe { draw(NAME, kernel, shape, &[seed]) }
}

pub unsafe fn integers(
    kernel: Kernel,
    shape: &[usize],
    (low, high): (i64, i64),
    seed: u64,
) -> Result<Array<i64>> {
    const NAME: Name = &FaultSource::named("integers");
    if low >= high {
        return Err(invalid(NAME, format!("no integer is at least {low} and less than {high}")));
    }
    // SAFETY: the caller's promise.
    unsafe { draw(NAME, kernel, shape, &[seed, low as u64, high.abs_diff(low)]) }
}

unsafe fn draw<T: Element>(
    name: Name,
    kernel: Kernel,
    shape: &[usize],
    inputs: &[u64],
) -> Result<Array<T>> {
    let operation = name.kernel;
    let len = shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent));
    let len = len.ok_or_else(|| Error::ShapeOverflow { operation, shape: shape.to_vec() })?;
    let rows = len.div_ceil(DRAWS * STREAMS_IN_A_ROW);
    // SAFETY: these are the kernel's parameters. Its results are disjoint, and cover the array.
    unsafe {
        let all = Array::<T>::unfilled(operation, &[rows, DRAWS, STREAMS_IN_A_ROW])?;
        let draws: Vec<_> =
            (0..DRAWS).map(|at| all.slice(s![.., at, ..])).collect::<Result<_>>()?;
        let args = inputs.iter().map(Arg::value).chain(draws.iter().map(array));
        kernel.run(name, &mut Vec::from_iter(args), None)?;
        truncate(operation, all, shape)
    }
}
