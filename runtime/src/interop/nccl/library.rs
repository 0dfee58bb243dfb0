//! Opens NCCL here, whichever way other crates have cudarc load or link it.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use cudarc::nccl::sys::{ncclComm_t, ncclDataType_t, ncclRedOp_t};
use libloading::Library;

/// Python's wheels install only the first.
const NAMES: [&str; 2] = ["libnccl.so.2", "libnccl.so"];

type AllReduce = unsafe extern "C" fn(
    *const c_void,
    *mut c_void,
    usize,
    ncclDataType_t,
    ncclRedOp_t,
    ncclComm_t,
    *mut c_void,
) -> u32;

/// The functions that we call. Each returns an `ncclResult_t`, which is zero for success.
pub(super) struct Nccl {
    pub comm_init_all: unsafe extern "C" fn(*mut ncclComm_t, c_int, *const c_int) -> u32,
    pub comm_destroy: unsafe extern "C" fn(ncclComm_t) -> u32,
    pub group_start: unsafe extern "C" fn() -> u32,
    pub group_end: unsafe extern "C" fn() -> u32,
    pub all_reduce: AllReduce,
    pub error_string: unsafe extern "C" fn(u32) -> *const std::ffi::c_char,
    _library: Library,
}

/// The library, or why it cannot be used. It is never unloaded.
pub(super) fn nccl() -> Result<&'static Nccl, String> {
    static NCCL: OnceLock<Result<Nccl, libloading::Error>> = OnceLock::new();
    NCCL.get_or_init(open).as_ref().map_err(|error| {
        format!("{} cannot be loaded ({error}); put its folder on LD_LIBRARY_PATH", NAMES[0])
    })
}

fn open() -> Result<Nccl, libloading::Error> {
    // SAFETY: loading NCCL runs only its own initialisers, and the signatures are those of nccl.h.
    unsafe {
        let library = Library::new(NAMES[0]).or_else(|_| Library::new(NAMES[1]))?;
        Ok(Nccl {
            comm_init_all: *library.get(b"ncclCommInitAll")?,
            comm_destroy: *library.get(b"ncclCommDestroy")?,
            group_start: *library.get(b"ncclGroupStart")?,
            group_end: *library.get(b"ncclGroupEnd")?,
            all_reduce: *library.get(b"ncclAllReduce")?,
            error_string: *library.get(b"ncclGetErrorString")?,
            _library: library,
        })
    }
}
