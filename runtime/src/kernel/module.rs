//! Loads a kernel's image once on each GPU, and finds its entry points.

use std::ffi::CString;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, OnceLock};

use kernsmith_abi::{Entry, EntrySet, Traits};

use super::lent::lent_images;
use super::{Image, Kernel, Variant};
use crate::device::MAX_GPUS;
use crate::driver::{Function, Gpu, Module, cubin_serves};
use crate::error::During;
use crate::process::lock;
use crate::stream::submit;
use crate::{Error, Result};

/// A value for each GPU, made on first use. Reading it takes no lock.
pub(crate) struct PerDevice<T> {
    values: [OnceLock<T>; MAX_GPUS],
    making: Mutex<()>,
}

impl<T> PerDevice<T> {
    pub(crate) const fn new() -> Self {
        Self { values: [const { OnceLock::new() }; MAX_GPUS], making: Mutex::new(()) }
    }

    /// A failure is not remembered, so the next call tries again.
    #[inline]
    pub(crate) fn get_or_make(&self, gpu: &Gpu, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let slot = &self.values[gpu.ordinal];
        if let Some(value) = slot.get() {
            return Ok(value);
        }
        let _making = lock(&self.making);
        match slot.get() {
            Some(value) => Ok(value),
            None => make().map(|value| slot.get_or_init(|| value)),
        }
    }
}

/// A variant's entry points on one GPU.
pub(super) type Functions = [OnceLock<Loaded>; Entry::ALL.len()];

/// An entry point that is ready to launch.
pub(crate) struct Loaded {
    function: Function,
    pub static_shared_bytes: u32,
    /// The dynamic shared memory that it may have so far.
    shared_bytes: AtomicU32,
    raising: Mutex<()>,
}

impl Loaded {
    /// The static and dynamic shared memory that the driver allows without being asked.
    const FREE_SHARED_BYTES: u32 = 48 << 10;

    /// The function, allowed at least `shared_bytes` of dynamic shared memory.
    #[inline]
    pub(crate) fn allowing(&self, operation: &'static str, shared_bytes: u32) -> Result<Function> {
        if shared_bytes > self.shared_bytes.load(Acquire) {
            let _raising = lock(&self.raising);
            let bytes = shared_bytes.max(self.shared_bytes.load(Acquire));
            self.function.allow_shared_bytes(bytes).during(operation)?;
            self.shared_bytes.store(bytes, Release);
        }
        Ok(self.function)
    }
}

/// Whether the driver may compile PTX, which takes seconds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Jit {
    Allowed,
    Forbidden,
}

impl Kernel {
    /// Finds an entry point by name. The GPU's context must be current, as it is in a submission.
    #[cold]
    pub(crate) fn function(
        &self,
        gpu: &Gpu,
        symbol: &str,
        is_hand_written: bool,
        jit: Jit,
    ) -> Result<Loaded> {
        let operation = self.info.name;
        let module = self.modules.get_or_make(gpu, || {
            let image = self.info.image.for_gpu(
                operation,
                gpu.compute_capability,
                gpu.driver_version,
                jit,
            )?;
            // SAFETY: the macro embedded a whole fatbin, as those who launch from it must know.
            unsafe { Module::load(image) }.during(operation)
        })?;
        // A symbol is an identifier, so it holds no NUL.
        let mut function =
            module.function(&CString::new(symbol).unwrap_or_default()).during(operation)?;
        if !is_hand_written && !self.info.traits.has(Traits::CONSTANT_LOADS) {
            // SAFETY: every schedule calls `ks::await_earlier_kernels` before it touches memory.
            function = unsafe { function.starting_early(gpu.driver_version) }.during(operation)?;
        }
        let static_shared_bytes = function.static_shared_bytes().during(operation)?;
        Ok(Loaded {
            function,
            static_shared_bytes,
            shared_bytes: Loaded::FREE_SHARED_BYTES.saturating_sub(static_shared_bytes).into(),
            raising: Mutex::new(()),
        })
    }
}

impl Image {
    /// The architecture of the code that a GPU of compute capability `found` runs, or zero, and
    /// whether that code is a cubin.
    pub(super) fn code_for(self, found: (u32, u32)) -> (u32, bool) {
        let Self::Fatbin { archs, ptx, .. } = self else { return (0, false) };
        let cubins = archs.iter().filter(|&&built| cubin_serves(built, found.0 * 10 + found.1));
        cubins.max().map_or((ptx.unwrap_or(0), false), |&built| (built, true))
    }

    /// The fatbin, if a GPU of compute capability `found` can run it under this `driver`.
    fn for_gpu(
        self,
        operation: &'static str,
        found: (u32, u32),
        driver: (u32, u32),
        jit: Jit,
    ) -> Result<&'static [u8]> {
        let no_image = |reason| Error::NoImage { operation, compute_capability: found, reason };
        let (bytes, archs, ptx, toolkit) = match self {
            Self::Fatbin { bytes, archs, ptx, toolkit } => (bytes, archs, ptx, toolkit),
            Self::Missing { reason, package, digest } => {
                let lent = lent_images(digest).into_iter();
                let outcomes = lent.map(|image| image.for_gpu(operation, found, driver, jit));
                let outcome = outcomes.reduce(Result::or);
                return outcome.unwrap_or_else(|| {
                    Err(no_image(format!(
                        "it is in the crate `{package}`, and {reason}; rebuild with nvcc: install it \
                         or set KERNSMITH_NVCC, run `cargo clean -p {package}` (and the same with \
                         `--release`), and build again"
                    )))
                });
            }
        };
        // Within a major version, drivers run the machine code of later toolkits.
        if driver.0 < toolkit.0 {
            return Err(Error::DriverTooOld { operation, driver, toolkit });
        }
        let arch = found.0 * 10 + found.1;
        let has_cubin = archs.iter().any(|&built| cubin_serves(built, arch));
        let has_ptx = ptx.is_some_and(|built| built <= arch);
        if has_cubin || (has_ptx && jit == Jit::Allowed) {
            return Ok(bytes);
        }
        let or_preload =
            if has_ptx { ", or call `preload` to have the driver compile its PTX" } else { "" };
        Err(no_image(format!(
            "it was built for {archs:?}; rebuild with {arch} in KERNSMITH_ARCHS{or_preload}"
        )))
    }
}

impl Variant {
    fn preload(&self) -> Result<()> {
        submit(self.kernel().name, |submission| match submission.gpu() {
            Some(gpu) => {
                let mut entries = self.entries_on(gpu).iter();
                entries.try_for_each(|entry| self.function(gpu, entry, Jit::Allowed).map(drop))
            }
            None => self.host_entry().map(drop),
        })
    }

    /// One of its entry points. The GPU's context must be current, as it is in a submission.
    #[inline]
    pub(crate) fn function(&self, gpu: &Gpu, entry: Entry, jit: Jit) -> Result<&Loaded> {
        self.load(gpu, entry as usize, jit, || format!("{}_{}", self.info.symbol, entry.name()))
    }

    /// The only entry point of a hand-written kernel.
    #[inline]
    pub(super) fn raw_function(&self, gpu: &Gpu, jit: Jit) -> Result<&Loaded> {
        self.load(gpu, 0, jit, || self.info.symbol.to_owned())
    }

    #[inline]
    fn load(
        &self,
        gpu: &Gpu,
        slot: usize,
        jit: Jit,
        symbol: impl FnOnce() -> String,
    ) -> Result<&Loaded> {
        let empty = || Ok(Box::new([const { OnceLock::new() }; Entry::ALL.len()]));
        let slot = &self.functions.get_or_make(gpu, empty)?[slot];
        if let Some(loaded) = slot.get() {
            return Ok(loaded);
        }
        let is_hand_written = self.info.entries == EntrySet::default();
        let loaded = self.info.kernel.function(gpu, &symbol(), is_hand_written, jit);
        loaded.map(|loaded| slot.get_or_init(|| loaded))
    }
}

/// Loads every entry point of `variants` on the current device, so that no call has to.
///
/// It also loads the kernel behind `fill` and `assign`, which has no name for users to call.
pub fn preload(variants: &[&'static Variant]) -> Result<()> {
    variants.iter().try_for_each(|variant| variant.preload())?;
    match super::copy::variants().iter().try_for_each(|variant| variant.preload()) {
        // That is for the first `fill` to report, if the program has one.
        Err(Error::NoImage { .. }) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(ptx: Option<u32>, gpu: (u32, u32), driver: (u32, u32), jit: Jit) -> String {
        let image =
            Image::Fatbin { bytes: b"fatbin", archs: &[75, 86, 120], ptx, toolkit: (13, 2) };
        image
            .for_gpu("add", gpu, driver, jit)
            .map_or_else(|error| error.to_string(), |_| "loads".into())
    }

    #[test]
    fn a_cubin_serves_later_gpus_of_its_own_generation() {
        for gpu in [(7, 5), (8, 6), (8, 9), (12, 1)] {
            assert_eq!(outcome(None, gpu, (13, 0), Jit::Forbidden), "loads");
        }
        for (gpu, arch) in [((8, 0), 80), ((9, 0), 90), ((10, 3), 103)] {
            let message = outcome(None, gpu, (13, 0), Jit::Allowed);
            assert!(message.starts_with("add: ") && message.contains("[75, 86, 120]"), "{message}");
            assert!(message.contains(&format!("{arch} in KERNSMITH_ARCHS")), "{message}");
        }
    }

    #[test]
    fn a_tegra_gpu_is_served_only_by_its_own_cubin() {
        let outcome = |archs, gpu| {
            let image = Image::Fatbin { bytes: b"fatbin", archs, ptx: None, toolkit: (12, 9) };
            image.for_gpu("add", gpu, (13, 0), Jit::Forbidden).map_err(|error| error.to_string())
        };
        for (gpu, arch, later) in
            [((7, 2), 72, (7, 5)), ((8, 7), 87, (8, 9)), ((10, 1), 101, (10, 3))]
        {
            let message = outcome(&[70, 80, 86, 100], gpu).unwrap_err();
            assert!(message.contains(&format!("{arch} in KERNSMITH_ARCHS")), "{message}");
            assert!(
                outcome(&[72, 87, 101], gpu).is_ok() && outcome(&[72, 87, 101], later).is_err()
            );
        }
    }

    #[test]
    fn a_missing_image_names_the_crate_to_rebuild() {
        let image =
            Image::Missing { reason: "it was built without nvcc", package: "fft", digest: "" };
        let message = image.for_gpu("add", (9, 0), (13, 0), Jit::Allowed).unwrap_err().to_string();
        assert!(message.contains("`cargo clean -p fft`"), "{message}");
    }

    #[test]
    fn only_preload_hands_ptx_to_the_driver() {
        assert_eq!(outcome(Some(86), (9, 0), (13, 2), Jit::Allowed), "loads");
        assert!(outcome(Some(86), (9, 0), (13, 2), Jit::Forbidden).contains("`preload`"));
        assert!(!outcome(Some(120), (9, 0), (13, 2), Jit::Allowed).contains("`preload`"));
    }

    #[test]
    fn a_driver_older_than_the_toolkit_is_named_with_both_versions() {
        let message = outcome(None, (8, 6), (12, 4), Jit::Forbidden);
        assert!(message.contains("12.4") && message.contains("13.2"), "{message}");
    }
}
