//! Compiles a unit for GPUs, to a fatbin.

mod archs;
mod cubins;
mod discover;
mod shared_pass;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

pub use archs::Archs;
pub use discover::Discovery;
pub(crate) use discover::{SEARCH_PATHS, VARIABLES};

use crate::artifact::Image;
use crate::cache::{Cache, Entry, Outcome};
use crate::digest::digest;
use crate::error::{AtPath, Error, Result};
use crate::includes::Reads;
use crate::options;
use crate::preprocess::{self, Listed};
use crate::probe::Sizes;
use crate::source::Source;
use crate::tool::{self, Tool, Verdict};

const FLAGS: &[&str] = &["--expt-relaxed-constexpr", "-Xcompiler=-iquote."];
const FATBIN_FLAGS: &[&str] = &["-fatbin", "-Xfatbin=-compress-all", "--resource-usage"];

/// The first release whose `--split-compile` has been compared with a plain run.
const SPLITS_SINCE: (u32, u32) = (13, 0);

/// Signs that nvcc cannot work with the C++ compiler that it preprocesses with.
const HOST_COMPILER_TROUBLE: &[&str] = &[
    "unsupported GNU version",
    "unsupported clang version",
    "host compiler",
    "Host compiler",
    "cannot execute 'cc1plus'",
];

/// A working nvcc.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Nvcc {
    /// Where it is.
    pub path: PathBuf,
    /// Its toolkit's major and minor version.
    pub release: (u32, u32),
    /// The architectures that it can compile for, ascending.
    pub archs: Vec<u32>,
    tool: Tool,
    /// Its version, and the flags that it takes from the environment.
    identity: String,
}

/// What nvcc made of a unit that it accepted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Compiled {
    pub(crate) image: Image,
    /// The symbols of a raw unit's variants.
    pub(crate) symbols: Vec<String>,
    /// What it printed: its warnings, and each entry point's registers and memory.
    pub(crate) resources: String,
}

/// A fatbin, or nvcc's errors.
pub(crate) type GpuCode = Outcome<Compiled>;

/// How many processors one run of nvcc may use.
#[derive(Clone, Copy)]
pub(crate) struct Parallelism {
    /// For different architectures.
    pub(crate) archs: usize,
    /// For different entry points. This costs some time in all, and may number registers otherwise.
    pub(crate) entries: usize,
}

/// A fatbin and nvcc's log, or its errors.
type Built = std::result::Result<(Vec<u8>, String), String>;

impl Nvcc {
    /// Follows `KERNSMITH_ARCHS`, or else takes one architecture of each generation.
    pub fn choose_archs(&self, arm: bool) -> Result<Archs> {
        Archs::choose(&self.archs, self.release, arm)
    }

    /// Its version, and the flags that it takes from the environment.
    pub(crate) fn flags(&self) -> &str {
        &self.identity
    }

    /// The files that any pass reads.
    pub(crate) fn list_files(&self, archs: &Archs, source: &Source) -> Result<Listed> {
        let mut all = Listed { reads: Reads::default(), is_complete: true };
        let (folder, input) = source.stage("cu", &source.cuda)?;
        let archs = archs.for_entries(source.entries);
        for group in archs.groups(&source.passes()) {
            let mut command = self.command(source, folder.path(), &input);
            command.arg(format!("-arch=sm_{}", archs.name(group[0])));
            let listed = preprocess::list(&mut command, folder.path())?;
            all.reads.extend(listed.reads);
            all.is_complete &= listed.is_complete;
        }
        Ok(all)
    }

    pub(crate) fn compile(
        &self,
        cache: &Cache,
        archs: &Archs,
        source: &Source,
        parallelism: Parallelism,
    ) -> Result<GpuCode> {
        let archs = &archs.for_entries(source.entries);
        let groups = archs.groups(&source.passes());
        let flags = groups.iter().map(|group| archs.flag(group));
        let flags: Vec<_> = flags.chain(archs.portable_ptx_flag()).collect();
        source.cached(cache, &self.key(source, &flags), || {
            let mut threads = vec![format!("--threads={}", parallelism.archs)];
            if parallelism.entries > 1
                && self.release >= SPLITS_SINCE
                && !source.unit.options().iter().any(|option| option.contains("split-compile"))
            {
                threads.push(format!("--split-compile={}", parallelism.entries));
            }
            let (folder, input) = source.stage("cu", &source.cuda)?;
            let folder = folder.path();
            let front_end = || {
                let mut command = self.command(source, folder, &input);
                command.args(&threads);
                command
            };
            let built =
                if groups.iter().all(|group| archs::is_one_era(group[0], group[group.len() - 1])) {
                    make_fatbin(front_end().args(&flags), folder)?
                } else {
                    let flags = [options::with_standard(source.unit.options()), threads.clone()];
                    self.share_passes(archs, &groups, front_end, &flags.concat(), folder)?
                };
            let rejected = |log| Ok(Entry { report: Err(log), bytes: Vec::new() });
            let (bytes, resources) = match built {
                Ok(built) => built,
                Err(log) => return rejected(log),
            };

            let mut symbols = Vec::new();
            if !source.raw_functions.is_empty() {
                let ptx = kept_ptx(folder).ok_or_else(|| self.failure("kept no PTX"))?;
                match kernsmith_templates::raw_symbols(&ptx, &source.raw_functions) {
                    Ok(found) => symbols = found,
                    Err(log) => return rejected(log),
                }
            }
            let image =
                Image { archs: archs.cubins.clone(), ptx: archs.ptx, toolkit: self.release };
            Ok(Entry { report: Ok(Compiled { image, symbols, resources }), bytes })
        })
    }

    /// Runs the front end once for each of `groups`, and assembles its PTX for each era in it.
    fn share_passes(
        &self,
        archs: &Archs,
        groups: &[&[u32]],
        front_end: impl Fn() -> Command,
        assembler_flags: &[String],
        folder: &Path,
    ) -> Result<Built> {
        let (mut fatbins, mut logs) = (Vec::new(), String::new());
        let (path, output) = (folder.join("kernel.ptx"), folder.join("output"));
        for group in groups {
            let arch = format!("-arch=compute_{}", archs.name(group[0]));
            let ptx = match run(front_end().args(["-ptx", "-DKS_SHARED_PASS", &arch]), &output)? {
                Ok((ptx, log)) => {
                    logs += &log;
                    String::from_utf8_lossy(&ptx).into_owned()
                }
                Err(log) => return Ok(Err(log)),
            };
            for era in group.chunk_by(|&a, &b| archs::is_one_era(a, b)) {
                fs::write(&path, shared_pass::retarget(&ptx, group[0], era[0])).at(&path)?;
                let mut command = self.tool.command();
                command.args(assembler_flags).arg(archs.flag(era)).arg(&path);
                match make_fatbin(&mut command, folder)? {
                    Ok((fatbin, log)) => {
                        logs += &log;
                        fatbins.push(fatbin);
                    }
                    Err(log) => return Ok(Err(log)),
                }
            }
        }
        let unknown = || self.failure("wrote a fatbin in a format that this kernsmith cannot read");
        Ok(Ok((shared_pass::join(&fatbins).ok_or_else(unknown)?, logs)))
    }

    /// Answers the probe for one architecture. `KS_PROBE` leaves the entry points out.
    pub(crate) fn sizes(
        &self,
        cache: &Cache,
        arch: &str,
        source: &Source,
    ) -> Result<std::result::Result<Sizes, String>> {
        let flags = ["-cubin".into(), "-DKS_PROBE".into(), format!("-arch=sm_{arch}")];
        let entry = source.cached(cache, &self.key(source, &flags), || {
            let (folder, input) = source.stage("cu", &source.cuda)?;
            let mut command = self.command(source, folder.path(), &input);
            let lacking = || self.failure("wrote a cubin without its constants");
            let report = match run(command.args(&flags), &folder.path().join("output"))? {
                Ok((cubin, _)) => Ok(source.probe.read(&cubin).ok_or_else(lacking)?),
                Err(log) => Err(log),
            };
            Ok(Entry { report, bytes: Vec::new() })
        })?;
        Ok(entry.report)
    }

    /// Compiles an empty kernel, to see whether nvcc and its host compiler get along.
    pub fn try_out(&self) -> Result<()> {
        let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
        let input = folder.path().join("empty.cu");
        fs::write(&input, "__global__ void empty() {}\n").at(&input)?;
        let mut command = self.tool.command();
        let verdict = judge(command.current_dir(&folder).arg("-cubin").arg(input))?;
        verdict.map(drop).map_err(|log| tool::failure(&command, format!("failed:\n{log}")))
    }

    fn key(&self, source: &Source, flags: &[String]) -> String {
        let flags = (FLAGS, FATBIN_FLAGS, source.shortcut(&self.identity), flags);
        digest(&(env!("CARGO_PKG_VERSION"), self, flags, source.cuda_digest(), &source.includes))
    }

    /// The command that compiles `input`, which is staged in `folder`.
    fn command(&self, source: &Source, folder: &Path, input: &Path) -> Command {
        let options = options::with_standard(source.unit.options());
        let mut command = self.tool.command();
        command.current_dir(&source.includes.root).args(FLAGS).args(&options);
        // A warning in kernsmith's own code is not the user's to fix.
        command.args(options.iter().any(|option| option.contains("Werror")).then_some("-w"));
        command.args(source.shortcut(&self.identity)).arg("-I").arg(folder.join("include"));
        command.arg(input);
        command
    }

    fn failure(&self, problem: &str) -> Error {
        tool::failure(&self.tool.command(), problem.to_owned())
    }
}

/// Has nvcc write a fatbin, and leave the PTX and the cubins that it is made of in `folder`.
fn make_fatbin(command: &mut Command, folder: &Path) -> Result<Built> {
    command.args(FATBIN_FLAGS).args(["--keep", "--keep-dir"]).arg(folder);
    let built = run(command, &folder.join("output"))?;
    match cubins::find_truncated(folder).filter(|_| built.is_ok()) {
        Some(cubin) => {
            let problem = format!("wrote only a part of {}: is that disk full?", cubin.display());
            Err(tool::failure(command, problem))
        }
        None => Ok(built),
    }
}

/// Runs nvcc, and reads the file that it is to write.
fn run(command: &mut Command, output: &Path) -> Result<Built> {
    Ok(match judge(command.arg("-o").arg(output))? {
        Ok(log) => Ok((fs::read(output).at(output)?, log)),
        Err(log) => Err(log),
    })
}

fn judge(command: &mut Command) -> Result<Verdict> {
    let verdict = tool::judge(command);
    if let Ok(Err(log)) | Err(Error::Tool { problem: log, .. }) = &verdict
        && let Some(line) = log.lines().find(|line| {
            !line.starts_with(' ') && HOST_COMPILER_TROUBLE.iter().any(|sign| line.contains(sign))
        })
    {
        let problem = format!(
            "cannot use its host compiler: set NVCC_CCBIN to one that it supports, such as an \
             older g++. It said:\n{line}"
        );
        return Err(tool::failure(command, problem));
    }
    // An option that a declaration passes on is that declaration's mistake, and no other's.
    if let Err(Error::Tool { problem: log, .. }) = &verdict
        && let Some((_, refusal)) = log.lines().find_map(|line| line.split_once(": error: "))
        && let Some(option) = refusal.split('\'').nth(1).filter(|word| word.starts_with('-'))
        && command.get_args().any(|given| given.to_string_lossy().contains(option))
    {
        return Ok(Err(format!("nvcc fatal : {refusal}")));
    }
    verdict
}

fn kept_ptx(folder: &Path) -> Option<String> {
    let mut kept = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let ptx = kept.find(|path| path.extension().is_some_and(|extension| extension == "ptx"))?;
    fs::read_to_string(ptx).ok()
}
