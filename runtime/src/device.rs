//! Devices: which there are, which is the default, and what each keeps for the whole process.

use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{LazyLock, Mutex, Once, OnceLock};
use std::{env, fmt, ptr};

use crate::driver::{self, During, Gpu, Unavailable};
use crate::fault::{Records, Sheet};
use crate::memory::{HostBlock, Limbo, PinnedPool, Pool};
use crate::process::{self, lock};
use crate::stream::{Registry, Use};
use crate::{Error, Result, Stream};

/// The most GPUs that one process can use.
pub(crate) const MAX_GPUS: usize = 16;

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
pub struct Device(pub(crate) &'static Resources);

/// What a device keeps until the process ends.
#[derive(Default)]
pub(crate) struct Resources {
    gpu: Option<Gpu>,
    pub pool: Pool,
    pub pinned: PinnedPool,
    pub records: Records,
    pub queues: Registry,
    /// Dropping these may run users' code, so they are never swept under a lock.
    pub retired: Limbo<Use, Box<dyn Send>>,
    /// Serves threads whose own streams have gone with their thread-locals.
    pub spare_stream: OnceLock<Stream>,
}

impl Device {
    /// The host's cores, which run the same kernels through the same streams.
    pub fn host() -> Self {
        static HOST: LazyLock<Resources> = LazyLock::new(Resources::default);
        Self(&HOST)
    }

    /// GPU number `ordinal`, as the driver counts them.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        const OPERATION: &str = "Device::cuda";
        static GPUS: [Mutex<Option<Device>>; MAX_GPUS] = [const { Mutex::new(None) }; MAX_GPUS];

        let count = count_gpus(OPERATION)?;
        if ordinal >= count {
            return Err(Error::NoSuchGpu { ordinal, count });
        }
        let mut slot = lock(&GPUS[ordinal]);
        if let Some(device) = *slot {
            return Ok(device);
        }
        let gpu = Gpu::open(ordinal).during(OPERATION)?;
        let device = Self(Box::leak(Box::new(Resources { gpu: Some(gpu), ..Default::default() })));
        // Pinning memory can wait on the whole GPU, so the first kernel must not have to.
        device.add_records(OPERATION)?;
        Ok(*slot.insert(device))
    }

    /// How many GPUs there are: zero where there is no driver.
    ///
    /// A driver that fails to start also has none, and that is said once on stderr.
    pub fn cuda_count() -> Result<usize> {
        match count_gpus("Device::cuda_count") {
            Err(Error::NoGpu { reason }) => {
                static WARNED: Once = Once::new();
                if driver::broken_driver() {
                    let advice = "set KERNSMITH_DEVICE=host to run on the CPU without this warning";
                    WARNED.call_once(|| {
                        _ = writeln!(io::stderr(), "kernsmith: using no GPU: {reason}; {advice}");
                    });
                }
                Ok(0)
            }
            count => count,
        }
    }

    /// The device of this thread's current stream.
    pub fn current() -> Result<Self> {
        Stream::current().map(|stream| stream.device())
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
        self.0.gpu.as_ref()
    }

    /// The device of a thread that has entered no stream.
    pub(crate) fn process_default() -> Result<Self> {
        static DEFAULT: OnceLock<Device> = OnceLock::new();
        if let Some(&device) = DEFAULT.get() {
            return Ok(device);
        }
        let demand = env::var_os("KERNSMITH_DEVICE").unwrap_or_default();
        let demand = demand.to_string_lossy();
        let name = demand.trim().to_lowercase();
        let (kind, number) =
            name.split_once(':').map_or((&name[..], None), |it| (it.0, Some(it.1)));
        let device = match (kind.trim(), number.map(|number| number.trim().parse())) {
            ("", None) if Self::cuda_count()? == 0 => Self::host(),
            ("" | "cuda" | "gpu", None) => Self::cuda(0)?,
            ("cuda" | "gpu", Some(Ok(ordinal))) => Self::cuda(ordinal)?,
            ("host" | "cpu", None | Some(Ok(0))) => Self::host(),
            _ => return Err(Error::InvalidDeviceName { value: demand.into_owned() }),
        };
        Ok(*DEFAULT.get_or_init(|| device))
    }

    /// Blank fault records that this device can write.
    pub(crate) fn sheet(self, operation: &'static str, len: usize) -> Result<Sheet> {
        self.0.records.take(len, || self.add_records(operation))
    }

    fn add_records(self, operation: &'static str) -> Result<()> {
        let slab = HostBlock::new(operation, self, Records::SLAB_BYTES)?;
        // SAFETY: the block is of that size, and is leaked.
        unsafe { self.0.records.add(slab.leak()) };
        Ok(())
    }

    /// Releases whatever was dropped with work pending, if that work has since finished.
    pub(crate) fn sweep(&self) {
        self.0.retired.sweep();
        self.0.pool.sweep();
    }
}

fn count_gpus(operation: &'static str) -> Result<usize> {
    process::check(operation)?;
    process::watch_for_fork();
    driver::gpu_count().map(|count| count.min(MAX_GPUS)).map_err(|why| match why {
        Unavailable::NoGpu(reason) | Unavailable::Broken(reason) => Error::NoGpu { reason },
        Unavailable::TooOld { found, needed, symbol } => {
            Error::DriverLacksSymbol { symbol, found, needed }
        }
    })
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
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
