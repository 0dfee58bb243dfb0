//! Reductions across the GPUs of one process, through NCCL.

use std::ptr;

use cudarc::nccl::result::{self, NcclError};
use cudarc::nccl::sys::{self, ncclComm_t, ncclRedOp_t};
pub use cudarc::nccl::{NcclType, ReduceOp};

use crate::fault::Checks;
use crate::stream::{Uses, current};
use crate::{Array, Device, Element, Error, Result, process};

/// A group of GPUs that reduce arrays together. Dropping it waits for its pending work.
pub struct Communicator {
    devices: Vec<Device>,
    ranks: Vec<Rank>,
}

struct Rank(ncclComm_t);

// SAFETY: NCCL lets any one thread at a time use a communicator.
unsafe impl Send for Rank {}

impl Communicator {
    /// Connects `devices`, which are distinct GPUs. NCCL is loaded here, as `libnccl.so`.
    pub fn new(devices: &[Device]) -> Result<Self> {
        const OPERATION: &str = "Communicator::new";
        current::forbid_capture(OPERATION, "connecting GPUs")?;
        let ordinals: Option<Vec<_>> =
            devices.iter().map(|it| Some(it.ordinal()? as i32)).collect();
        let ordinals = ordinals.ok_or(Error::NeedsGpu { operation: OPERATION })?;
        if devices.is_empty() || (1..devices.len()).any(|k| devices[..k].contains(&devices[k])) {
            return Err(refusal(OPERATION, format!("{devices:?} is empty or names a GPU twice")));
        }
        // SAFETY: loading NCCL runs only its own initialisers.
        if !unsafe { sys::is_culib_present() } {
            let reason = "libnccl.so cannot be loaded; if only libnccl.so.2 is installed, \
                          put a link of that name on LD_LIBRARY_PATH";
            return Err(refusal(OPERATION, reason.to_owned()));
        }
        let mut ranks = vec![ptr::null_mut(); devices.len()];
        // SAFETY: both lists have one entry for each GPU.
        unsafe { result::comm_init_all(ranks.as_mut_ptr(), ranks.len() as i32, ordinals.as_ptr()) }
            .map_err(|error| failure(OPERATION, error))?;
        Ok(Self { devices: devices.to_vec(), ranks: ranks.into_iter().map(Rank).collect() })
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
        result::group_start().map_err(|error| failure(OPERATION, error))?;
        let queued = self.ranks.iter().zip(&pointers).try_for_each(|(rank, pointer)| {
            let (data, stream) = (pointer.as_mut_ptr().cast(), pointer.stream().as_raw());
            let (dtype, stream) = (T::as_nccl_type(), stream.unwrap_or_default().cast());
            // SAFETY: the guard lends `len` elements to this stream, which is of the rank's GPU.
            unsafe { result::all_reduce(data, data, len, dtype, operator, rank.0, stream) }
                .map(drop)
        });
        queued.and(result::group_end().map(drop)).map_err(|error| failure(OPERATION, error))?;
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
            self.devices[0].0.retired.admit(Uses::new(), Box::new(std::mem::take(&mut self.ranks)));
        }
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        // SAFETY: the communicator is ours, and NCCL lets its pending work finish.
        let _ = unsafe { result::comm_destroy(self.0) };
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

fn failure(operation: &'static str, error: NcclError) -> Error {
    refusal(operation, format!("NCCL failed with {:?}; NCCL_DEBUG=WARN tells more", error.0))
}
