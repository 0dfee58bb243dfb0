//! Launches a hand-written kernel.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::arg::Kind;
use super::module::Jit;
use super::{Arg, ArrayInput, Output, Variant};
use crate::stream::{Submission, submit};
use crate::{Element, Error, Result};

const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_THREADS: u32 = 1024;

/// The grid, block and dynamic shared memory of a [`raw_kernel!`](crate::raw_kernel) call.
///
/// ```
/// use kernsmith::Launch;
///
/// let rows = Launch::new(1000_u32.div_ceil(256), 256);
/// let tiles = Launch::new([8, 8], [32, 32]).shared_bytes(64 << 10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub(super) grid: [u32; 3],
    pub(super) block: [u32; 3],
    pub(super) shared_bytes: u32,
}

/// The extents of a grid or a block, made from a `u32` or an array of up to three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3([u32; 3]);

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl<const N: usize> From<[u32; N]> for Dim3 {
    fn from(extents: [u32; N]) -> Self {
        const { assert!(N <= 3, "a grid or a block has at most three dimensions") };
        Self(std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(1)))
    }
}

impl Launch {
    /// `grid` blocks of `block` threads. A grid without blocks launches nothing.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self { grid: grid.into().0, block: block.into().0, shared_bytes: 0 }
    }

    /// Gives each block dynamic shared memory, up to all that the GPU has for one.
    #[must_use]
    pub fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    /// The driver would only say that some value is invalid.
    fn check(
        self,
        operation: &'static str,
        max_shared_bytes: u32,
        static_bytes: u32,
    ) -> Result<()> {
        let Self { grid, block, shared_bytes } = self;
        let exceeds = |dim: [u32; 3], max: [u32; 3]| dim.iter().zip(max).any(|(&a, b)| a > b);
        let reason = if exceeds(grid, MAX_GRID) {
            format!("a grid is at most {MAX_GRID:?}")
        } else if exceeds(block, MAX_BLOCK) || !(1..=MAX_THREADS).contains(&block.iter().product())
        {
            format!("a block has from 1 to {MAX_THREADS} threads, and is at most {MAX_BLOCK:?}")
        } else if shared_bytes.saturating_add(static_bytes) > max_shared_bytes {
            format!(
                "this GPU has {max_shared_bytes} bytes of shared memory for a block, \
                 and the kernel's variables take {static_bytes}"
            )
        } else {
            return Ok(());
        };
        Err(Error::InvalidLaunch { operation, grid, block, shared_bytes, reason })
    }
}

/// One argument of a hand-written kernel.
pub struct RawArg<'a> {
    /// `None` for a null pointer.
    arg: Option<Arg<'a>>,
    written: bool,
}

impl<'a> RawArg<'a> {
    /// A value.
    #[inline]
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self { arg: Some(Arg::value(value)), written: false }
    }

    /// A `*const T`.
    #[inline]
    pub fn reads<T>(array: Option<&'a impl ArrayInput<T>>) -> Self {
        Self { arg: array.map(|array| array.arg()), written: false }
    }

    /// A `*mut T`.
    #[inline]
    pub fn writes<T>(array: Option<&'a mut impl Output<T>>) -> Self {
        Self { arg: array.map(Output::arg), written: true }
    }

    /// Orders the launch against the array's other uses, and returns its address.
    fn declare(&self, parameter: &'static str, submission: &mut Submission<'_>) -> Result<u64> {
        let Some(array) = self.arg.as_ref().and_then(Arg::as_array) else { return Ok(0) };
        if !array.layout.is_contiguous() {
            return Err(Error::NotContiguous {
                operation: submission.operation(),
                parameter,
                shape: array.layout.shape().to_vec(),
                strides: array.layout.strides().to_vec(),
            });
        }
        // A `*mut` may be read too, or be written only in part.
        if self.written {
            submission.update(array.storage)
        } else {
            submission.read(array.storage)
        }?;
        Ok(array.address)
    }
}

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// `args` are what the kernel takes, and it accesses no more than they allow.
pub unsafe fn launch_raw(
    operation: &'static str,
    variant: &'static Variant,
    launch: Launch,
    args: &[(&'static str, RawArg<'_>)],
) -> Result<()> {
    submit(operation, |submission| {
        let gpu = submission.gpu().ok_or(Error::NeedsGpu { operation })?;
        let loaded = variant.raw_function(gpu, Jit::Forbidden)?;
        launch.check(operation, gpu.max_shared_bytes, loaded.static_shared_bytes)?;
        let Launch { grid, block, shared_bytes } = launch;
        let function = loaded.allowing(operation, shared_bytes)?;

        let addresses = args.iter().map(|(name, arg)| arg.declare(name, submission));
        let addresses = addresses.collect::<Result<SmallVec<[u64; 16]>>>()?;
        if submission.follows_faults() {
            let written = args.iter().filter(|(_, raw)| raw.written);
            for array in written.filter_map(|(_, raw)| raw.arg.as_ref()?.as_array()) {
                submission.produce(array.storage, || array.region());
            }
        }
        if grid.contains(&0) {
            return Ok(());
        }
        let pointer = |((_, raw), address): (&(_, RawArg<'_>), &u64)| match raw.arg {
            Some(Arg(Kind::Value(bytes))) => bytes.as_ptr().cast::<c_void>().cast_mut(),
            _ => std::ptr::from_ref(address).cast::<c_void>().cast_mut(),
        };
        let mut params: SmallVec<[_; 16]> = args.iter().zip(&addresses).map(pointer).collect();
        // SAFETY: the caller's promise, and every array was declared above. The driver only reads
        // through `params`.
        unsafe { submission.launch(function, grid, block, shared_bytes, &mut params) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_beyond_the_limits_is_refused_with_its_values() {
        let check =
            |launch: Launch| launch.check("k", 1200, 200).map_err(|error| error.to_string());
        assert_eq!(check(Launch::new([0, 65_535], [4, 4, 64]).shared_bytes(1000)), Ok(()));
        for (launch, part) in [
            (Launch::new([1, 65_536], 1), "[1, 65536, 1]"),
            (Launch::new(1, 0), "[0, 1, 1]"),
            (Launch::new(1, [32, 33]), "[32, 33, 1]"),
            (Launch::new(1, [u32::MAX; 3]), "from 1 to 1024 threads"),
            (Launch::new(1, 1).shared_bytes(1001), "has 1200 bytes"),
        ] {
            assert!(check(launch).unwrap_err().contains(part), "{launch:?}");
        }
    }
}
