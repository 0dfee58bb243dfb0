//! Looks at the machine as a build and a program would.

use std::io::Write;

use kernsmith::__private::doctor::{broken_driver, cubin_serves};
use kernsmith::Device;
use kernsmith_build::__private::{Cache, Discovery, HostCompiler, Nvcc};

use crate::Result;
use crate::packages::Packages;

#[derive(Default)]
struct Report {
    facts: Vec<(String, String)>,
    /// What would fail a build or a call.
    problems: Vec<String>,
}

pub(crate) fn report(out: &mut dyn Write) -> Result<()> {
    let mut report = Report::default();
    let gpus = report.gpus();
    report.check("device", Device::current().map(|device| device.to_string()));
    report.check("C++", HostCompiler::for_triple(env!("TARGET")).map(|compiler| compiler.version));
    let cache = Cache::from_settings();
    report.check("cache", cache.map(|cache| crate::cache::describe(&cache)));
    match Discovery::run() {
        Ok(Discovery::Found(nvcc)) => report.toolkit(&nvcc, &gpus),
        Ok(absent) => report.no_toolkit(&absent, &gpus),
        Err(error) => report.check("toolkit", Err(error)),
    }

    for (subject, fact) in &report.facts {
        writeln!(out, "{subject:9}{}", fact.replace('\n', "\n         "))?;
    }
    writeln!(out)?;
    for problem in &report.problems {
        writeln!(out, "To fix: {problem}")?;
    }
    match report.problems.len() {
        0 => Ok(writeln!(out, "Nothing to fix.")?),
        count => Err(format!("{count} to fix").into()),
    }
}

impl Report {
    fn fact(&mut self, subject: &str, fact: impl ToString) {
        self.facts.push((subject.to_owned(), fact.to_string()));
    }

    fn check(&mut self, subject: &str, outcome: std::result::Result<String, impl ToString>) {
        match outcome {
            Ok(fact) => self.fact(subject, fact),
            Err(problem) => {
                self.fact(subject, "see below");
                self.problems.push(problem.to_string());
            }
        }
    }

    fn gpus(&mut self) -> Vec<Device> {
        let mut gpus = Vec::new();
        // Asking for GPU 0 even where there is none is what yields the reason.
        for ordinal in 0..Device::cuda_count().unwrap_or(0).max(1) {
            match Device::cuda(ordinal) {
                Ok(gpu) => gpus.push(gpu),
                Err(error @ kernsmith::Error::NoGpu { .. }) if !broken_driver() => {
                    self.fact("driver", error)
                }
                Err(error) => self.check("driver", Err(error)),
            }
        }
        if let Some((major, minor)) = gpus.first().and_then(Device::driver_version) {
            self.fact("driver", format!("for CUDA {major}.{minor}"));
        }
        for gpu in &gpus {
            let (major, minor) = gpu.compute_capability().unwrap_or_default();
            self.fact(
                &gpu.to_string(),
                format!("{}, compute capability {major}.{minor}", gpu.name()),
            );
        }
        gpus
    }

    fn no_toolkit(&mut self, absent: &Discovery, gpus: &[Device]) {
        let mut text = absent.to_string();
        let crates = Packages::here().map(|packages| packages.without_images()).unwrap_or_default();
        if !crates.is_empty() {
            text += &format!(
                "\nKernels in these crates are built without GPU code: {}. Build again once there \
                 is an nvcc.",
                crates.join(", ")
            );
        }
        match gpus {
            [] => self.fact("toolkit", text),
            _ => self.check("toolkit", Err(format!("kernels would get no GPU code: {text}"))),
        }
    }

    fn toolkit(&mut self, nvcc: &Nvcc, gpus: &[Device]) {
        self.fact("toolkit", Discovery::Found(nvcc.clone()));
        self.problems.extend(nvcc.try_out().err().map(|error| error.to_string()));
        let archs = match nvcc.choose_archs(cfg!(target_arch = "aarch64")) {
            Ok(archs) => archs.cubins,
            Err(error) => return self.check("images", Err(error)),
        };
        self.fact("images", format!("for {}", crate::show::list(&archs)));

        let driver = gpus.first().and_then(Device::driver_version);
        if let Some((major, minor)) = driver.filter(|driver| driver.0 < nvcc.release.0) {
            self.problems.push(format!(
                "the driver is for CUDA {major}.{minor} and cannot load code from nvcc {}: update \
                 the driver, or set KERNSMITH_NVCC to an nvcc {major}",
                nvcc.release.0
            ));
        }
        for gpu in gpus {
            let (major, minor) = gpu.compute_capability().unwrap_or_default();
            let arch = major * 10 + minor;
            if !archs.iter().any(|&built| cubin_serves(built, arch)) {
                let remedy = match nvcc.archs.contains(&arch) {
                    true => format!("add {arch} to KERNSMITH_ARCHS"),
                    false => format!("use a toolkit that has sm_{arch}"),
                };
                self.problems.push(format!("no image would run on {gpu}: {remedy}"));
            }
        }
    }
}
