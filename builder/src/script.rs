//! The build script's run: configure, scan, compile.

use std::env;
use std::path::{Path, PathBuf};

use crate::cache::Cache;
use crate::compile::compile;
use crate::config::{self, Config, Cuda, Package};
use crate::error::{AtPath, Error, Result};
use crate::host::HostCompiler;
use crate::manifest::Manifest;
use crate::nvcc::{self, Discovery};
use crate::scan::{self, Cfg};
use crate::settings::{switch, variable};
use crate::{dependencies, prebuilt, runtime_images, watch};

const VARIABLES: &[&str] = &[
    "CXXSTDLIB",
    "DOCS_RS",
    "KERNSMITH_ARCHS",
    "KERNSMITH_CACHE_DIR",
    "KERNSMITH_CACHE_SIZE",
    "KERNSMITH_EXPORT",
    "KERNSMITH_REQUIRE_CUDA",
    "KERNSMITH_SCAN",
    "OBJCOPY",
];

pub(crate) fn run(package: Package) {
    if let Err(error) = try_run(package) {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn try_run(package: Package) -> Result<()> {
    let variables = VARIABLES.iter().chain(nvcc::VARIABLES).chain(&dependencies::VARIABLES);
    variables.for_each(|name| watch::variable(name));
    if variable("DOCS_RS").is_some() {
        return Ok(());
    }
    let config = configure(package)?;
    let exporting = matches!(config.cuda, Cuda::Toolkit { export: true, .. });
    config.save(!exporting)?;
    if exporting {
        prebuilt::clear(&config.root)?;
    }
    println!("cargo::rustc-link-search=native={}", config.out.display());
    match package {
        Package::Runtime => runtime_images::announce_runtime(&config.root),
        Package::User => runtime_images::prepare(&config)?,
    }

    // The macros compile whatever is not compiled here, so skipping the scan is always safe, and
    // so is not watching the files that declare nothing.
    if switch("KERNSMITH_SCAN")? == Some(false) || under_rust_analyzer() {
        return Ok(());
    }
    let out_dir = config.out.parent().unwrap_or(&config.out);
    let roots = [Manifest::read(&config.root).crate_roots(), generated_files(out_dir)].concat();
    let found = scan::modules(&roots, &config.cfg);
    for file in found.files.iter().filter(|file| !file.starts_with(out_dir)) {
        watch::file(file.strip_prefix(&config.root).unwrap_or(file));
    }
    compile(&config, &found.units.iter().collect::<Vec<_>>()).map(drop)
}

fn under_rust_analyzer() -> bool {
    variable("RA_RUSTC_WRAPPER").is_some()
}

/// The Rust files that the build script wrote before it called us.
fn generated_files(out_dir: &Path) -> Vec<PathBuf> {
    let paths =
        std::fs::read_dir(out_dir).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn configure(package: Package) -> Result<Config> {
    let from_cargo = |name| {
        variable(name).ok_or_else(|| {
            Error::Other(format!("{name} is not set: call `build()` from a build script"))
        })
    };
    let root = PathBuf::from(from_cargo("CARGO_MANIFEST_DIR")?);
    let out_dir = PathBuf::from(from_cargo("OUT_DIR")?);
    let name = from_cargo("CARGO_PKG_NAME")?;
    let cfg = Cfg::from_cargo();
    let config = Config {
        version: config::VERSION.to_owned(),
        linked: env::current_exe().and_then(|path| path.metadata()?.modified()).ok(),
        package,
        root: PathBuf::new(),
        out: PathBuf::new(),
        cache: Cache::from_settings()?,
        host: HostCompiler::for_target(&cfg)?,
        cuda: cuda(&name, &root, &out_dir, &cfg, package)?,
        cfg,
    };
    Ok(config.at(&root, &config::artifact_folder(&out_dir)))
}

fn cuda(name: &str, root: &Path, out_dir: &Path, cfg: &Cfg, package: Package) -> Result<Cuda> {
    let listed = variable("KERNSMITH_EXPORT")
        .is_some_and(|names| names.split(',').any(|listed| listed.trim() == name));
    if listed {
        // Macros write images after this script has ended, so no date can say that all are there.
        watch::always(out_dir);
    }
    // An editor compiles nothing, so it would empty the folder without refilling it.
    let export = listed && !under_rust_analyzer();
    let mut tried = Vec::new();
    let discovery = Discovery::run_noting(&mut tried)?;
    tried.iter().for_each(|nvcc| watch::toolkit(nvcc));
    let mut awaited = match &discovery {
        Discovery::Found(nvcc) => {
            watch::file(&nvcc.path);
            let archs = nvcc.choose_archs(cfg.has("target_arch", Some("aarch64")))?;
            return Ok(Cuda::Toolkit { nvcc: nvcc.clone(), archs, export });
        }
        Discovery::Declined => Vec::new(),
        Discovery::NotFound { candidates, .. } => {
            nvcc::SEARCH_PATHS.iter().for_each(|name| watch::variable(name));
            candidates.clone()
        }
    };
    awaited.push(prebuilt::folder(root));
    watch::appearance(&awaited, out_dir).at(out_dir)?;

    if export {
        return Err(Error::Other(format!("KERNSMITH_EXPORT needs nvcc, but {discovery}")));
    }
    let required = switch("KERNSMITH_REQUIRE_CUDA")? == Some(true);
    if let Some(images) = prebuilt::list(root) {
        watch::file(&prebuilt::folder("".as_ref()));
        return Ok(Cuda::Prebuilt { images, required });
    }
    if required && package == Package::User {
        return Err(Error::Other(format!("KERNSMITH_REQUIRE_CUDA is set, but {discovery}")));
    }
    let declined = matches!(discovery, Discovery::Declined);
    if package == Package::User && !declined {
        let warning = format!("kernels are built for the host device only: {discovery}");
        warning.lines().for_each(|line| println!("cargo::warning={line}"));
    }
    Ok(Cuda::Absent { declined, required })
}
