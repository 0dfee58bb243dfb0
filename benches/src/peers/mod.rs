//! The libraries that kernsmith is measured beside.
//!
//! Native peers run in this process, on our stream and our arrays. Python's run afterwards.

pub mod copy;
pub mod cub;
pub mod cublas;
pub mod floor;
pub mod python;

use std::path::PathBuf;

use anyhow::Result;
use cudarc::driver::result::{ctx, device, primary_ctx};
use cudarc::driver::sys::CUstream;
use kernsmith::{Element, Stream, View};

use crate::contender::Contender;
use crate::record::Missing;
use crate::workload::{Op, Type, Workload};

/// The native peers that can compute `workload`.
pub fn native<'a, T: Element, U: Element>(
    workload: &'a Workload,
    inputs: &'a [View<'a, T>],
) -> Vec<Contender<'a, U>> {
    if workload.element != Type::F32 {
        return Vec::new();
    }
    let input = move |k: usize| address(inputs[k]);
    let shape = workload.shape();
    let peer = match (workload.op, &shape[..]) {
        (Op::Add, &[len]) if inputs[0].len() == inputs[1].len() => {
            cub::contender(cub::NAME, "add_f32", move |out| {
                let out = out + (workload.output_offset * size_of::<U>()) as u64;
                Ok(vec![input(0)?, input(1)?, out, len as u64])
            })
        }
        (Op::Sum, &[len]) => {
            cub::contender(cub::NAME, "sum_f32", move |out| Ok(vec![input(0)?, out, len as u64]))
        }
        (Op::MulSum, _) => cublas::contender(workload, move || Ok([input(0)?, input(1)?])),
        _ => return Vec::new(),
    };
    vec![peer]
}

/// The address of a view's first element.
///
/// Peers run on the stream that made the arrays, so nothing needs to be ordered.
pub fn address<T: Element>(view: View<'_, T>) -> Result<u64> {
    Ok(view.device_ptr()?.as_ptr() as u64)
}

/// The driver's handle of the current stream, whose context this makes current on the thread.
pub fn stream() -> Result<CUstream> {
    let stream = Stream::current()?;
    let on_gpu = stream.device().ordinal().zip(stream.as_raw());
    let (ordinal, handle) = on_gpu.ok_or_else(|| Missing("no GPU".into()))?;
    // SAFETY: the driver has just named the device, and the context is never released.
    unsafe { ctx::set_current(primary_ctx::retain(device::get(ordinal as i32)?)?) }?;
    Ok(handle.cast())
}

/// A file that `benches/peers/build` made.
fn file(name: &str) -> Result<PathBuf, Missing> {
    let folder = match std::env::var_os("KERNSMITH_PEERS") {
        Some(folder) => PathBuf::from(folder),
        None => std::env::current_exe().unwrap_or_default().with_file_name("peers"),
    };
    let path = folder.join(name);
    if path.exists() {
        Ok(path)
    } else {
        Err(Missing(format!("no {}; scripts/bench builds it", path.display())))
    }
}
