//! Looks for nvcc.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use super::{Nvcc, archs};
use crate::ambient;
use crate::error::{Error, Result};
use crate::settings::variable;
use crate::tool::{self, Tool};

/// The variables that choose an nvcc, or change what it does.
pub(crate) const VARIABLES: &[&str] = &[
    "KERNSMITH_NVCC",
    "CUDA_HOME",
    "CUDA_PATH",
    "NVCC_CCBIN",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
];

/// The variables that are searched too, but change too often to rebuild for once nvcc is found.
pub(crate) const SEARCH_PATHS: &[&str] = &["PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"];

/// Before this, a kernel's parameters may take only 4 KiB, which some twenty raw arrays exceed.
const OLDEST_RELEASE: (u32, u32) = (12, 1);

/// The outcome of the search.
pub enum Discovery {
    /// The first nvcc that works.
    Found(Nvcc),
    /// `KERNSMITH_NVCC` is `none`.
    Declined,
    /// There is none that works.
    NotFound {
        /// Every path that was tried.
        candidates: Vec<PathBuf>,
        /// What is wrong with those that exist.
        problems: Vec<String>,
    },
}

impl Discovery {
    /// Searches. An nvcc that was asked for by name and does not work is an error.
    pub fn run() -> Result<Self> {
        Self::run_noting(&mut Vec::new())
    }

    /// Searches, and adds each file that it tries to `tried`, by the path that led to it.
    pub(crate) fn run_noting(tried: &mut Vec<PathBuf>) -> Result<Self> {
        match variable("KERNSMITH_NVCC") {
            Some(value) if value.eq_ignore_ascii_case("none") => return Ok(Self::Declined),
            Some(value) => {
                let on_path = paths("PATH").into_iter().map(|folder| folder.join(&value));
                let path = on_path.chain([PathBuf::from(&value)]).find(|path| path.is_file());
                tried.extend(path.clone());
                return inspect(path.as_deref().unwrap_or(value.as_ref()))
                    .map(Self::Found)
                    .map_err(|error| Error::Setting {
                        variable: "KERNSMITH_NVCC",
                        value,
                        problem: error.to_string(),
                    });
            }
            None => {}
        }
        let (mut candidates, mut problems) = (Vec::new(), Vec::new());
        // Starting Python takes time, so it is asked last.
        let asked = std::iter::once_with(|| python_sites().into_iter().flat_map(wheel_folders));
        for folder in known_folders().into_iter().chain(asked.flatten()) {
            let path = folder.join(format!("nvcc{}", env::consts::EXE_SUFFIX));
            if path.is_relative() || candidates.contains(&path) {
                continue;
            }
            if path.is_file() {
                tried.push(path.clone());
                match inspect(&path) {
                    Ok(nvcc) => return Ok(Self::Found(nvcc)),
                    Err(error) => problems.push(error.to_string()),
                }
            }
            candidates.push(path);
        }
        Ok(Self::NotFound { candidates, problems })
    }
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found(Nvcc { path, release: (major, minor), .. }) => {
                write!(f, "nvcc {major}.{minor} is at {}", path.display())
            }
            Self::Declined => f.write_str("KERNSMITH_NVCC is `none`"),
            Self::NotFound { candidates, problems } => {
                let folders = candidates.iter().filter_map(|path| path.parent()?.to_str());
                writeln!(f, "nvcc was not found.")?;
                writeln!(
                    f,
                    "Install the CUDA toolkit, or set KERNSMITH_NVCC to nvcc's path (or to `none`)."
                )?;
                write!(
                    f,
                    "Looked in CUDA_HOME, CUDA_PATH, PATH, conda and pip environments and the \
                     standard folders: {}",
                    folders.collect::<Vec<_>>().join(", ")
                )?;
                problems.iter().try_for_each(|problem| write!(f, "\n{problem}"))
            }
        }
    }
}

fn inspect(path: &Path) -> Result<Nvcc> {
    // nvcc finds its toolkit beside the path that it was started by, so links are resolved, unless
    // they lead to a wrapper such as ccache, which goes by that name too.
    let real = fs::canonicalize(path).ok().filter(|real| real.file_name() == path.file_name());
    let path = real.or_else(|| std::path::absolute(path).ok()).unwrap_or_else(|| path.to_owned());
    let mut command = Command::new(&path);
    let banner = tool::run(Command::new(&path).arg("--version"))?;
    let release = banner.split_once("release ").and_then(|(_, rest)| {
        let mut numbers = rest.split(['.', ',']).map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    });
    let release = match release {
        Some(release) if release >= OLDEST_RELEASE => release,
        Some((major, minor)) => {
            let (oldest_major, oldest_minor) = OLDEST_RELEASE;
            let problem = format!(
                "is release {major}.{minor}, and {oldest_major}.{oldest_minor} is the oldest that works"
            );
            return Err(tool::failure(&command, problem));
        }
        None => return Err(tool::failure(&command, "does not say that it is nvcc".to_owned())),
    };
    let listed = tool::run(Command::new(&path).arg("--list-gpu-code"))?;
    let mut archs: Vec<_> = listed.lines().filter_map(archs::number).collect();
    archs.sort_unstable();
    if archs.last().is_none_or(|&newest| newest < archs::OLDEST_DEFAULT) {
        return Err(tool::failure(&command, "lists no architecture to compile for".to_owned()));
    }

    command.args(variable("NVCC_CCBIN").map(|compiler| format!("--compiler-bindir={compiler}")));
    let mut identity = banner;
    for name in ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
        let flags = variable(name).map(|flags| ambient::for_nvcc(&flags));
        identity += &format!("{flags:?}");
        command.envs(flags.map(|flags| (name, flags)));
    }
    Ok(Nvcc { path, release, archs, tool: Tool::new(&command), identity })
}

fn known_folders() -> Vec<PathBuf> {
    let bin = |prefix: PathBuf| prefix.join("bin");
    let environments = [paths("VIRTUAL_ENV"), paths("CONDA_PREFIX")].concat();
    let pythons = environments.iter().flat_map(|prefix| children(&prefix.join("lib"), "python3"));
    let sites = pythons.map(|python| python.join("site-packages"));

    let mut folders = Vec::new();
    folders.extend(paths("CUDA_HOME").into_iter().chain(paths("CUDA_PATH")).map(bin));
    folders.extend(paths("PATH"));
    folders.extend(environments.iter().cloned().map(bin));
    folders.extend(paths("PYTHONPATH").into_iter().chain(sites).flat_map(wheel_folders));
    folders.extend(["/usr/local/cuda/bin", "/opt/cuda/bin"].map(PathBuf::from));
    folders.extend(children(Path::new("/usr/local"), "cuda-").into_iter().map(bin));
    folders
}

/// Where pip installs for the `python3` on `PATH`.
fn python_sites() -> Vec<PathBuf> {
    let script =
        "import site; print(site.getusersitepackages(), *site.getsitepackages(), sep='\\n')";
    let listed = tool::run(Command::new("python3").args(["-I", "-c", script]));
    listed.unwrap_or_default().lines().map(PathBuf::from).collect()
}

/// NVIDIA's wheels install to `nvidia/cu<major>`. The folder for 13 is listed even if it is absent,
/// to be watched.
fn wheel_folders(site: PathBuf) -> impl Iterator<Item = PathBuf> {
    let wheels = site.join("nvidia");
    let installed =
        children(&wheels, "cu").into_iter().filter(|toolkit| toolkit.join("nvvm").is_dir());
    installed.chain([wheels.join("cu13")]).map(|toolkit| toolkit.join("bin"))
}

fn paths(name: &str) -> Vec<PathBuf> {
    variable(name).map(|list| env::split_paths(&list).collect()).unwrap_or_default()
}

/// The entries of `folder` whose names start with `prefix`, highest version first.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<(Vec<u32>, PathBuf)> = entries
        .filter_map(|entry| {
            let name = entry.file_name();
            let numbers = name.to_str()?.strip_prefix(prefix)?.split('.');
            Some((numbers.filter_map(|number| number.parse().ok()).collect(), entry.path()))
        })
        .collect();
    found.sort_unstable();
    found.into_iter().rev().map(|(_, path)| path).collect()
}
