//! What a device is. Opening one is in `discovery`, and what it keeps is in `memory`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::driver::Gpu;

/// The most GPUs that one process can use.
pub(crate) const MAX_GPUS: usize = 16;
/// Those, and the host.
pub(crate) const MAX_DEVICES: usize = MAX_GPUS + 1;

/// A GPU, or the host's cores.
///
/// The default is GPU 0 where the driver reports one, and otherwise the host. Setting
/// `KERNSMITH_DEVICE` to `host`, `cuda` or `cuda:N` (or `cpu`, `gpu`, `gpu:N`, in any letter case)
/// demands one. To work on another device, enter a stream of it:
///
/// ```
/// use kernsmith::{Array, Device, Stream};
///
/// let host = Device::host();
/// let a = Stream::on(&host)?.scope(|| Array::<f32>::zeros([8]))?;
/// assert_eq!(a.device(), host);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(Option<&'static Gpu>);

impl Device {
    /// The host's cores, which run the same kernels through the same streams.
    pub fn host() -> Self {
        Self(None)
    }

    /// A GPU is opened once, for the rest of the process.
    pub(crate) fn of(gpu: Gpu) -> Self {
        Self(Some(Box::leak(Box::new(gpu))))
    }

    /// Whether this is the host.
    pub fn is_host(&self) -> bool {
        self.gpu().is_none()
    }

    /// Whether this is a GPU.
    pub fn is_cuda(&self) -> bool {
        self.gpu().is_some()
    }

    /// A GPU's number.
    pub fn ordinal(&self) -> Option<usize> {
        self.gpu().map(|gpu| gpu.ordinal)
    }

    /// A GPU's product name, or `"host"`.
    pub fn name(&self) -> &'static str {
        self.gpu().map_or("host", |gpu| &gpu.name)
    }

    /// A GPU's compute capability, such as `(9, 0)`.
    pub fn compute_capability(&self) -> Option<(u32, u32)> {
        self.gpu().map(|gpu| gpu.compute_capability)
    }

    /// The newest CUDA version that a GPU's driver supports, such as `(13, 0)`.
    pub fn driver_version(&self) -> Option<(u32, u32)> {
        self.gpu().map(|gpu| gpu.driver_version)
    }

    #[inline]
    pub(crate) fn gpu(&self) -> Option<&'static Gpu> {
        self.0
    }

    /// Its place in a table of [`MAX_DEVICES`] entries.
    #[inline]
    pub(crate) fn index(&self) -> usize {
        self.0.map_or(MAX_GPUS, |gpu| gpu.ordinal)
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.map(std::ptr::from_ref) == other.0.map(std::ptr::from_ref)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ordinal().hash(state);
    }
}

impl UnwindSafe for Device {}
impl RefUnwindSafe for Device {}

/// `host` or `cuda:N`, as `KERNSMITH_DEVICE` spells it.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ordinal() {
            Some(ordinal) => f.pad(&format!("cuda:{ordinal}")),
            None => f.pad("host"),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
