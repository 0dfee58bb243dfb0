//! Stand-ins for the compilers.

use std::fs;
use std::path::PathBuf;

use crate::Project;

/// Writes an nvcc of a release that does not exist yet. Its "fatbin" is its own arguments.
pub fn future_nvcc(project: &Project, path: &str) -> PathBuf {
    project.script(
        path,
        r#"case $1 in
--version) echo 'Cuda compilation tools, release 19.4, V19.4.1'; exit;;
--list-gpu-code) printf 'sm_%s\n' 120 190 181 180; exit;;
esac
for argument; do [ "$previous" = -o ] && echo "$*" >"$argument"; previous=$argument; done
exit 0"#,
    )
}

/// Writes an nvcc of the last release that is too old.
pub fn old_nvcc(project: &Project, path: &str) -> PathBuf {
    project.script(path, "echo 'Cuda compilation tools, release 12.0, V12.0.140'")
}

/// Whether the project's program holds `text`, as it does the arguments of [`future_nvcc`].
pub fn program_holds(project: &Project, text: &str) -> bool {
    String::from_utf8_lossy(&fs::read(project.program()).unwrap()).contains(text)
}

/// The C++ compiler, behind a script that notes each kernel that it starts and ends.
pub struct WatchedCompiler {
    /// The script.
    pub path: PathBuf,
    /// An empty cache, so that every kernel is compiled.
    pub cache: PathBuf,
    log: PathBuf,
}

impl WatchedCompiler {
    /// Makes `project` use it. The shell commands `first` run before each kernel is compiled.
    pub fn new(project: &Project, first: &str) -> Self {
        let script = format!(
            r#"case "$*" in *kernel.cpp*' -c '*) ;; *) exec c++ "$@";; esac
printf '(' >>"$project/log"
{first}
c++ "$@"
status=$?
printf ')' >>"$project/log"
exit $status"#
        );
        let (cache, log) = (project.root.join("cache"), project.root.join("log"));
        let compiler = Self { path: project.script("cxx", &script), cache, log };
        compiler.serve(project);
        compiler
    }

    /// Makes another project use it and its cache.
    pub fn serve(&self, project: &Project) {
        project.set("CXX", &self.path).set("KERNSMITH_CACHE_DIR", &self.cache);
    }

    /// A `(` for each start and a `)` for each end, since this was last asked.
    pub fn runs(&self) -> String {
        let runs = fs::read_to_string(&self.log).unwrap_or_default();
        fs::write(&self.log, "").unwrap();
        runs
    }
}
