//! Exchanging arrays and streams with other libraries.

mod cudarc_slices;
mod dlpack_tensors;
mod ndarray_arrays;
mod raw_pointers;
mod views;

use std::sync::Arc;
use std::time::Duration;

use kernsmith::{Array, Result, Stream};

/// 0, 1, 2 and so on, in C order.
fn counting(shape: &[usize]) -> Result<Array<i32>> {
    Array::from_slice(&Vec::from_iter(0..shape.iter().product::<usize>() as i32), shape)
}

/// Gives work that is wrongly unordered the time to overtake.
fn delay(stream: &Stream) -> Result<()> {
    stream.host_fn(|| std::thread::sleep(Duration::from_millis(30)))
}

/// Another test's call may be the one that is releasing it, so this allows a moment.
fn assert_released(stream: &Stream, shared: &Arc<()>) -> Result<()> {
    for _ in 0..1000 {
        stream.synchronize()?;
        if Arc::strong_count(shared) == 1 {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the owner was never dropped");
}
