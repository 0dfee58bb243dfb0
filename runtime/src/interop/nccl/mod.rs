//! Reductions across the GPUs of one process, through NCCL.

mod library;

use std::ffi::CStr;
use std::ptr;

use cudarc::nccl::sys::{ncclComm_t, ncclRedOp_t};
pub use cudarc::nccl::{NcclType, ReduceOp};

use self::library::{Nccl, nccl};
use crate::fault::Checks;
use crate::queue::Uses;
use crate::stream::current;
use crate::{Array, Device, Element, Error, Result, process};

/// A group of GPUs that reduce arrays together. Dropping it waits for its pending work.
pub struct Communicator {
    devices: Vec<Device>,
    ranks: Vec<Rank>,
}

struct Rank(ncclComm_t, &'static Nccl);

// SAFETY: NCCL lets any one thread at a time use a communicator.
unsafe impl Send for Rank {}

impl Communicator {
    /// Connects `devices`, which are distinct GPUs. NCCL is loaded here, as `libnccl.so.2`.
    pub fn new(devices: &[Device]) -> Result<Self> {
        const OPERATION: &str = "Communicator::new";
        current::forbid_capture(OPERATION, "connecting GPUs")?;
        let ordinals: Option<Vec<_>> =
            devices.iter().map(|it| Some(it.ordinal()? as i32)).collect();
        let ordinals = ordinals.ok_or(Error::NeedsGpu { operation: OPERATION })?;
        if devices.is_empty() || (1..devices.len()).any(|k| devices[..k].contains(&devices[k])) {
            return Err(refusal(OPERATION, format!("{devices:?} is empty or names a GPU twice")));
        }
        let nccl = nccl().map_err(|reason| refusal(OPERATION, reason))?;
        let mut ranks = vec![ptr::null_mut(); devices.len()];
        // SAFETY: both lists have one entry for each GPU.
        let code = unsafe {
            (nccl.comm_init_all)(ranks.as_mut_ptr(), ranks.len() as i32, ordinals.as_ptr())
        };
        check(OPERATION, nccl, code)?;
        let ranks = ranks.into_iter().map(|rank| Rank(rank, nccl)).collect();
        Ok(Self { devices: devices.to_vec(), ranks })
    }

    /// The GPUs, in the order in which calls take their arrays.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Replaces each array with the elementwise reduction of them all, and does not wait.
    ///
    /// `arrays[k]` is on `devices()[k]`, and all are contiguous and of one shape. The work goes on
    /// the current stream for its GPU, and on this thread's own streams for the others.
    pub fn all_reduce<T: Element + NcclType>(
        &mut self,
        arrays: &mut [Array<T>],
        operator: ReduceOp,
    ) -> Result<()> {
        const OPERATION: &str = "Communicator::all_reduce";
        current::forbid_capture(OPERATION, "a reduction across GPUs")?;
        let (devices, shapes): (Vec<_>, Vec<_>) =
            arrays.iter().map(|it| (it.device(), it.shape())).unzip();
        if devices != self.devices || shapes.iter().any(|&shape| shape != shapes[0]) {
            let reason = format!(
                "expected arrays of one shape on {:?}, but found {shapes:?} on {devices:?}",
                self.devices
            );
            return Err(refusal(OPERATION, reason));
        }
        let (len, operator) = (arrays[0].len(), raw_operator(operator));
        let (mut pointers, mut checks) = (Vec::new(), Checks::new());
        for array in arrays.iter_mut() {
            array.raw().storage.lock().taint.pass_on(&mut checks);
            array.raw().require_contiguous(OPERATION)?;
            let _guard = current::stream_on(OPERATION, array.device())?.enter();
            pointers.push(array.device_ptr_mut()?);
        }

        // NCCL queues the work at the group's end, so the guards must last until then.
        let nccl = self.ranks[0].1;
        // SAFETY: each guard lends `len` elements to its stream, which is of the rank's GPU.
        unsafe {
            check(OPERATION, nccl, (nccl.group_start)())?;
            let queued = self.ranks.iter().zip(&pointers).try_for_each(|(rank, pointer)| {
                let (data, stream) = (pointer.as_mut_ptr().cast(), pointer.stream().as_raw());
                let (dtype, stream) = (T::as_nccl_type(), stream.unwrap_or_default());
                check(
                    OPERATION,
                    nccl,
                    (nccl.all_reduce)(data, data, len, dtype, operator, rank.0, stream),
                )
            });
            queued.and(check(OPERATION, nccl, (nccl.group_end)()))?;
        }
        drop(pointers);

        // Every result is computed from every array, so it shares all their faults.
        for array in arrays.iter().filter(|_| !checks.is_empty() && len > 0).map(Array::raw) {
            current::stream_on(OPERATION, array.storage.device())?.submit(
                OPERATION,
                |submission| {
                    submission.inherit(&checks);
                    submission.overwrite(array.storage, || array.region())
                },
            )?;
        }
        Ok(())
    }
}

impl Drop for Communicator {
    fn drop(&mut self) {
        if process::is_forked() {
            std::mem::forget(std::mem::take(&mut self.ranks));
        } else if process::in_callback() {
            self.devices[0]
                .resources()
                .retired
                .admit(Uses::new(), Box::new(std::mem::take(&mut self.ranks)));
        }
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        // SAFETY: the communicator is ours, and NCCL lets its pending work finish.
        unsafe { (self.1.comm_destroy)(self.0) };
    }
}

fn raw_operator(operator: ReduceOp) -> ncclRedOp_t {
    match operator {
        ReduceOp::Sum => ncclRedOp_t::ncclSum,
        ReduceOp::Prod => ncclRedOp_t::ncclProd,
        ReduceOp::Max => ncclRedOp_t::ncclMax,
        ReduceOp::Min => ncclRedOp_t::ncclMin,
        ReduceOp::Avg => ncclRedOp_t::ncclAvg,
    }
}

fn refusal(operation: &'static str, reason: String) -> Error {
    Error::Interop { operation, reason }
}

fn check(operation: &'static str, nccl: &Nccl, code: u32) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: NCCL has a static string for every code, known or not.
    let meaning = unsafe { CStr::from_ptr((nccl.error_string)(code)) }.to_string_lossy();
    Err(refusal(operation, format!("NCCL failed with {meaning}; NCCL_DEBUG=WARN tells more")))
}
