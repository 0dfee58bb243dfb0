//! Where the sources are: rustc's command line, and the `.d` file that it wrote for each dependency.
//!
//! A `.d` file lists a crate's source files, root first, and the environment variables that it
//! read. `#[device]` reads a variable, never set, for each fact that dependents need: the crate's
//! `cfg` options, and the fingerprint of each function that rustc has checked.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Starts the name of a variable that notes a fingerprint.
pub(crate) const CHECKED: &str = "KERNSMITH_CHECKED_";
/// Starts the name of a variable that notes a `cfg` option, in which `:` stands for `=`.
const OPTION: &str = "KERNSMITH_CFG_";

/// How rustc was told to compile the crate.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The crate's name.
    pub name: String,
    /// Its root file. A doctest may have none.
    pub root: Option<PathBuf>,
    /// The `cfg` options of the target, as in `unix` or `target_os="linux"`.
    pub target_options: Vec<String>,
    /// Those of this crate alone.
    pub options: Vec<String>,
    /// The compiled file of each dependency, by the name that the crate gives it.
    pub externs: BTreeMap<String, PathBuf>,
    /// The folders that hold the dependencies' own dependencies.
    pub folders: Vec<PathBuf>,
    /// Where the package's build script wrote.
    pub out_dir: Option<PathBuf>,
}

impl Invocation {
    /// Reads rustc's arguments.
    pub fn parse(arguments: impl IntoIterator<Item = String>) -> Self {
        let mut arguments = arguments.into_iter();
        let (mut found, mut codegen) = (Self::default(), Vec::new());
        while let Some(argument) = arguments.next() {
            let mut value = |flag: &str| match argument.strip_prefix(flag)? {
                "" => arguments.next(),
                rest if flag.starts_with("--") => rest.strip_prefix('=').map(str::to_owned),
                rest => Some(rest.to_owned()),
            };
            if let Some(name) = value("--crate-name") {
                found.name = name;
            } else if let Some(option) = value("--cfg") {
                found.options.push(option);
            } else if let Some(dependency) = value("--extern") {
                let (name, path) = dependency.split_once('=').unwrap_or((&dependency, ""));
                found.externs.insert(name.rsplit(':').next().unwrap_or(name).into(), path.into());
            } else if let Some(folder) = value("-L") {
                found.folders.extend(folder.strip_prefix("dependency=").map(PathBuf::from));
            } else if let Some(option) = value("-C") {
                codegen.push(option);
            } else if argument == "--test" {
                found.options.push("test".to_owned());
            } else if argument.ends_with(".rs") && Path::new(&argument).is_file() {
                found.root = Some(argument.into());
            }
        }
        let last =
            |name| codegen.iter().rev().find_map(|option: &String| option.strip_prefix(name));
        let asserts =
            last("debug-assertions").map(|value| !["=off", "=no", "=n", "=false"].contains(&value));
        let asserts =
            asserts.unwrap_or_else(|| last("opt-level=").is_none_or(|level| level == "0"));
        found.options.extend(asserts.then(|| "debug_assertions".to_owned()));
        found
    }

    /// The variables that `#[device]` reads, so that dependents learn this crate's options.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.options
            .iter()
            .map(|option| format!("{OPTION}{}", option.replacen('=', ":", 1)))
            .chain([format!("{CHECKED}options")])
    }

    /// The newest compiled file of a crate that only a dependency depends on.
    pub(super) fn indirect(&self, name: &str) -> Option<PathBuf> {
        let files = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let named = files.filter(|file| {
            let path = file.path();
            path.extension().is_some_and(|extension| extension == "rmeta" || extension == "rlib")
                && crate_name(&path) == Some(name)
        });
        Some(named.max_by_key(|file| file.metadata().and_then(|data| data.modified()).ok())?.path())
    }
}

/// `name`, of `libname-0123.rmeta`.
pub(super) fn crate_name(compiled: &Path) -> Option<&str> {
    compiled.file_stem()?.to_str()?.strip_prefix("lib")?.split('-').next()
}

/// What rustc noted of a dependency.
pub(super) struct Notes {
    pub(super) root: PathBuf,
    pub(super) options: Vec<String>,
    pub(super) checked: HashSet<String>,
    pub(super) out_dir: Option<PathBuf>,
}

impl Notes {
    pub(super) fn read(compiled: &Path) -> Option<Self> {
        let stem = compiled.file_stem()?.to_str()?.strip_prefix("lib")?;
        let text = fs::read_to_string(compiled.with_file_name(format!("{stem}.d"))).ok()?;
        let files = text.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
        let variables = |prefix: &'static str| {
            let names = text.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
            names.filter_map(move |name| name.strip_prefix(prefix))
        };
        Some(Self {
            root: files.split(' ').next()?.replace('\0', " ").into(),
            options: variables(OPTION).map(|option| option.replacen(':', "=", 1)).collect(),
            checked: variables(CHECKED).map(str::to_owned).collect(),
            out_dir: variables("OUT_DIR=").next().map(PathBuf::from),
        })
    }
}
