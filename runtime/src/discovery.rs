//! Which GPUs there are, and which device is the default.

use std::env;
use std::io::{self, Write};
use std::sync::{Mutex, Once, OnceLock};

use crate::device::{Device, MAX_GPUS};
use crate::driver::{self, Gpu, Unavailable};
use crate::error::{During, Error, Result};
use crate::process::{self, lock};

impl Device {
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
        let device = Self::of(gpu);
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
