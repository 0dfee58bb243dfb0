//! Compiles a unit for GPUs, to a fatbin.

mod archs;
mod discover;
pub(crate) mod options;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

pub use archs::Archs;
pub(crate) use archs::Passes;
pub use discover::Discovery;
pub(crate) use discover::{SEARCH_PATHS, VARIABLES};

use crate::artifact::Image;
use crate::cache::{Entry, Judged, digest};
use crate::config::Config;
use crate::error::{AtPath, Error, Result};
use crate::probe::Facts;
use crate::source::Source;
use crate::tool::{self, Tool, Verdict};

const FLAGS: &[&str] = &["-w", "--expt-relaxed-constexpr", "-Xcompiler=-iquote."];

/// Signs that nvcc cannot work with the C++ compiler that it preprocesses with.
const HOST_COMPILER_TROUBLE: &[&str] = &[
    "unsupported GNU version",
    "unsupported clang version",
    "host compiler",
    "Host compiler",
    "cannot execute 'cc1plus'",
];

/// A working nvcc.
#[derive(Clone, Serialize, Deserialize)]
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
    /// What ptxas says of each entry point's registers and memory.
    pub(crate) resources: String,
}

/// A fatbin, or nvcc's errors.
pub(crate) type GpuCode = Judged<Compiled>;

impl Nvcc {
    pub(crate) fn compile(
        &self,
        config: &Config,
        archs: &Archs,
        source: &Source,
        threads: usize,
    ) -> Result<GpuCode> {
        let mut flags = archs.flags(source.passes);
        flags.extend(["-fatbin", "-Xfatbin=-compress-all", "--resource-usage"].map(String::from));
        source.cached(config, &self.key(source, &flags), || {
            let (folder, mut command) = self.command(&config.root, source)?;
            command.args(&flags).arg(format!("--threads={threads}"));
            if !source.raw_functions.is_empty() {
                command.arg("--keep").arg("--keep-dir").arg(folder.path());
            }
            let resources = match judge(&mut command)? {
                Ok(log) => log,
                Err(log) => return Ok(Entry { report: Err(log), bytes: Vec::new() }),
            };
            let mut symbols = Vec::new();
            if !source.raw_functions.is_empty() {
                let ptx = kept_ptx(folder.path())
                    .ok_or_else(|| tool::failure(&command, "kept no PTX".to_owned()))?;
                match kernsmith_templates::raw_symbols(&ptx, &source.raw_functions) {
                    Ok(found) => symbols = found,
                    Err(log) => return Ok(Entry { report: Err(log), bytes: Vec::new() }),
                }
            }
            let image =
                Image { archs: archs.cubins.clone(), ptx: archs.ptx, toolkit: self.release };
            let report = Ok(Compiled { image, symbols, resources });
            Ok(Entry { report, bytes: output(folder.path())? })
        })
    }

    /// Answers the probe for one architecture. `KS_FACTS` leaves the entry points out.
    pub(crate) fn facts(
        &self,
        config: &Config,
        arch: u32,
        source: &Source,
    ) -> Result<std::result::Result<Facts, String>> {
        let flags = ["-cubin".into(), "-DKS_FACTS".into(), format!("-arch=sm_{arch}")];
        let entry = source.cached(config, &self.key(source, &flags), || {
            let (folder, mut command) = self.command(&config.root, source)?;
            let report = match judge(command.args(&flags))? {
                Ok(_) => Ok(source.probe.read(&output(folder.path())?).ok_or_else(|| {
                    tool::failure(&command, "wrote a cubin without its constants".to_owned())
                })?),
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
        let shortcut = source.shortcut(&self.identity);
        digest(&(&self.tool, &self.identity, FLAGS, shortcut, flags, source.cuda_digest()))
    }

    fn command(&self, root: &Path, source: &Source) -> Result<(tempfile::TempDir, Command)> {
        let (folder, input) = source.stage("cu", &source.cuda)?;
        let mut command = self.tool.command();
        command.current_dir(root).args(FLAGS).args(options::with_standard(source.unit.options()));
        command.args(source.shortcut(&self.identity)).arg("-I").arg(folder.path().join("include"));
        command.arg(input).arg("-o").arg(folder.path().join("output"));
        Ok((folder, command))
    }
}

fn output(folder: &Path) -> Result<Vec<u8>> {
    let path = folder.join("output");
    fs::read(&path).at(&path)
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
    verdict
}

fn kept_ptx(folder: &Path) -> Option<String> {
    let mut kept = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let ptx = kept.find(|path| path.extension().is_some_and(|extension| extension == "ptx"))?;
    fs::read_to_string(ptx).ok()
}
