//! Compiles a unit for the host device, to a static library.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::cache::{Cache, Entry, Outcome};
use crate::digest::digest;
use crate::error::{AtPath, Error, Result};
use crate::preprocess::{self, Listed};
use crate::probe::Sizes;
use crate::scan::Cfg;
use crate::settings::variable;
use crate::source::Source;
use crate::tool::{self, Tool};
use crate::{ambient, options};

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-O3",
    // `CXX` may be a script that adds flags of its own.
    "-fno-fast-math",
    "-Wreturn-type",
    "-Wunused-value",
    "-Wno-narrowing",
    "-fdiagnostics-color=never",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fvisibility=hidden",
    // The probe reads the object file, which must therefore hold machine code.
    "-fno-lto",
    "-iquote.",
    "-DKS_PROBE",
];

/// The target features of x86-64 that matter to kernels, and that rustc and C++ name alike.
const X86_FEATURES: &[&str] = &[
    "sse4.1", "sse4.2", "popcnt", "avx", "avx2", "fma", "f16c", "bmi2", "avx512f", "avx512bw",
    "avx512dq", "avx512vl",
];

/// The C++ compiler that the `cc` crate chooses for the target.
#[derive(Hash, Serialize, Deserialize)]
pub struct HostCompiler {
    compiler: Tool,
    archiver: Tool,
    is_gcc: bool,
    /// A hash of what `-march=native` means here, if it is given: machines may share a cache.
    native: Option<String>,
    /// The first line of its `--version`.
    pub version: String,
    /// The C++ standard library, which a preamble may need.
    pub standard_library: Option<String>,
}

pub(crate) struct HostCode {
    /// The library's name, and the start of its symbols.
    pub(crate) name: String,
    /// The library, or the compiler's errors.
    pub(crate) entry: Outcome<Accepted>,
}

/// What is known of a unit that the compiler accepted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Accepted {
    pub(crate) sizes: Sizes,
    pub(crate) warnings: String,
}

impl HostCompiler {
    pub(crate) fn for_target(cfg: &Cfg) -> Result<Self> {
        let mut build = cc::Build::new();
        for feature in X86_FEATURES {
            if cfg.has("target_arch", Some("x86_64")) && cfg.has("target_feature", Some(feature)) {
                build.flag(format!("-m{feature}"));
            }
        }
        let mut found = Self::find(&mut build)?;
        if cfg.has("target_vendor", Some("apple")) || cfg.has("target_os", Some("freebsd")) {
            found.standard_library = Some("c++".to_owned());
        }
        // `cc` gives this variable the same meaning.
        if let Ok(library) = std::env::var("CXXSTDLIB") {
            found.standard_library = Some(library).filter(|library| !library.is_empty());
        }
        Ok(found)
    }

    /// The compiler for `target`, found from outside a build script.
    pub fn for_triple(target: &str) -> Result<Self> {
        let mut build = cc::Build::new();
        Self::find(build.target(target).host(target).cargo_metadata(false).cargo_warnings(false))
    }

    fn find(build: &mut cc::Build) -> Result<Self> {
        let missing = |problem: &dyn std::fmt::Display| {
            Error::Other(format!(
                "kernsmith needs GCC or Clang for C++17: install one, or name it in CXX ({problem})"
            ))
        };
        // The same flags in every profile, so that they share one cache.
        build.cpp(true).opt_level(3).debug(false).force_frame_pointer(false).pic(true);
        build
            .warnings(false)
            .inherit_rustflags(false)
            .emit_rerun_if_env_changed(variable("OUT_DIR").is_some());
        let compiler = build.try_get_compiler().map_err(|error| missing(&error))?;
        if compiler.is_like_msvc() {
            return Err(missing(&"MSVC is not supported"));
        }
        let version = tool::run(Command::new(compiler.path()).arg("--version"));
        let version = version.map_err(|error| missing(&error))?;
        let mut tool = Tool::new(&compiler.to_command());
        tool.args.retain(|flag| ambient::suits_host(flag));
        let macros = || tool::run(tool.command().args(["-dM", "-E", "-xc++", "-"]));
        let native = tool.args.iter().any(|flag| flag.ends_with("=native")).then(macros);
        Ok(Self {
            native: native.transpose()?.map(|macros| digest(&macros)),
            compiler: tool,
            archiver: Tool::new(&build.try_get_archiver().map_err(|error| missing(&error))?),
            is_gcc: compiler.is_like_gnu(),
            version: version.lines().next().unwrap_or_default().to_owned(),
            standard_library: Some("stdc++".to_owned()),
        })
    }

    /// Makes every definition in an ELF object local, but for those that start with `prefix`.
    fn localize(&self, object: &Path, prefix: &str) -> Result<()> {
        let objcopy = match variable("OBJCOPY") {
            Some(named) => named,
            None => tool::run(self.compiler.command().arg("-print-prog-name=objcopy"))?
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
        };
        let mut command = Command::new(objcopy);
        command.arg("--wildcard").arg(format!("--keep-global-symbol={prefix}_*"));
        // The linker keeps one group of each name, even where its symbols are local.
        command.arg("--remove-section=.group").arg(object);
        tool::run(&mut command).map(drop).map_err(|error| {
            Error::Other(format!(
                "a kernel that includes files needs objcopy for the target: install binutils, or \
                 name it in OBJCOPY ({error})"
            ))
        })
    }

    /// The flags that every run takes from the environment and the target.
    pub(crate) fn flags(&self) -> String {
        self.compiler.args.join(" ")
    }

    pub(crate) fn list_files(&self, source: &Source) -> Result<Listed> {
        let (folder, mut command) =
            self.command(source, source.host.as_deref().unwrap_or_default())?;
        preprocess::list(&mut command, folder.path())
    }

    pub(crate) fn compile(&self, cache: &Cache, source: &Source, text: &str) -> Result<HostCode> {
        // What a header defines is at file scope, beyond the reach of `renames`.
        let localize = source.analysis.includes_files;
        let included = (&source.included, &source.includes);
        let key = digest(&(self, self.unit_flags(source), localize, text, included));
        let name = format!("ks_{key}");
        let entry = source.cached(cache, &key, || {
            let (folder, mut command) = self.command(source, &(renames(source, &name) + text))?;
            // Members of archives that rustc bundles together need names of their own.
            let object = folder.path().join(format!("{name}.o"));
            let library = folder.path().join("kernel.a");
            // objcopy leaves GCC's unique symbols global.
            command.args((localize && self.is_gcc).then_some("-fno-gnu-unique"));
            let warnings = match tool::judge(command.arg("-c").arg("-o").arg(&object))? {
                Ok(log) => log,
                Err(log) => return Ok(Entry { report: Err(log), bytes: Vec::new() }),
            };
            let code = fs::read(&object).at(&object)?;
            let sizes = source.probe.read(&code).ok_or_else(|| {
                tool::failure(&command, "wrote an object file without its constants".to_owned())
            })?;
            if localize && code.starts_with(b"\x7fELF") {
                self.localize(&object, &name)?;
            }
            tool::run(self.archiver.command().arg("crs").arg(&library).arg(&object))?;
            let bytes = fs::read(&library).at(&library)?;
            Ok(Entry { report: Ok(Accepted { sizes, warnings }), bytes })
        })?;
        Ok(HostCode { name, entry })
    }

    fn unit_flags<'a>(&self, source: &Source<'a>) -> Vec<&'a str> {
        let folders = options::folders(source.unit.options()).into_iter();
        let fuses = options::fuses(source.unit.options());
        let contraction = if fuses { "-ffp-contract=fast" } else { "-ffp-contract=off" };
        let flags =
            FLAGS.iter().copied().chain([contraction]).chain(source.shortcut(&self.flags()));
        flags.chain(folders.flat_map(|folder| ["-I", folder])).collect()
    }

    fn command(&self, source: &Source, text: &str) -> Result<(TempDir, Command)> {
        let (folder, input) = source.stage("cpp", text)?;
        let mut command = self.compiler.command();
        command.current_dir(&source.includes.root).args(self.unit_flags(source));
        command.arg("-I").arg(folder.path().join("include")).arg(input);
        Ok((folder, command))
    }
}

/// Makes the unit's names its own: the linker would merge the inline functions and templates of
/// two kernels that spelt them alike.
fn renames(source: &Source, prefix: &str) -> String {
    let mut lines = format!("#define KS_HOST_SYMBOL(name) {prefix}_##name\n");
    let namespaces = (0..source.variants).map(|variant| format!("ks_variant_{variant}"));
    for name in namespaces.chain(source.probe.accumulators.iter().cloned()) {
        let _ = writeln!(lines, "#define {name} {name}_{prefix}");
    }
    lines
}
