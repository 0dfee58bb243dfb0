//! CUB's device-wide algorithms, from the library built out of `peers/cub_*.cu`.

use std::ffi::c_int;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use cudarc::driver::sys::CUstream;
use kernsmith::{Array, Element};
use libloading::Library;

use super::{address, file, stream};
use crate::contender::Contender;
use crate::record::Missing;

pub const NAME: &str = "CUB";

/// `PEER` in `peer.cuh`.
type Peer = unsafe extern "C" fn(u64, &mut usize, *const u64, CUstream) -> c_int;

static LIBRARY: LazyLock<Result<Library, Missing>> = LazyLock::new(|| {
    // SAFETY: this is our own library, and loading it only registers its kernels.
    unsafe { Library::new(file("libcub_peers.so")?) }.map_err(|error| Missing(error.to_string()))
});

/// Calls `symbol`, with its scratch allocated beforehand.
///
/// `arguments` is given the output's address, and returns what the comment above the symbol's
/// definition lists. Like the peer's own source, it is trusted to describe arrays that exist.
pub fn contender<'a, U: Element>(
    name: &'static str,
    symbol: &'static str,
    arguments: impl FnOnce(u64) -> Result<Vec<u64>> + 'a,
) -> Contender<'a, U> {
    Contender::prepared(name, move |out| {
        let stream = stream()?;
        // SAFETY: every function that the library exports is a `Peer`.
        let peer = *unsafe { LIBRARY.as_ref().map_err(Clone::clone)?.get::<Peer>(symbol) }?;
        let arguments = arguments(address(out.view())?)?;
        let call = move |scratch: u64, mut bytes: usize| {
            // SAFETY: the arguments are trusted, and the scratch is null or has `bytes` bytes.
            let status = unsafe { peer(scratch, &mut bytes, arguments.as_ptr(), stream) };
            ensure!(status == 0, "{symbol} returned CUDA error {status}");
            Ok(bytes)
        };
        let scratch = Array::<u8>::zeros([call(0, 0)?.max(1)])?;
        let at = address(scratch.view())?;
        Ok(move || call(at, scratch.len()).map(drop))
    })
}
