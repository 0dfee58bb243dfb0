//! A package in a folder of its own.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A project's variables reach only its own build script: setting them for cargo would rebuild the
/// runtime each time.
const BUILD_SCRIPT: &str = r#"
fn main() {
    println!("cargo::rerun-if-changed=variables");
    for (name, value) in std::fs::read_to_string("variables").unwrap().lines().flat_map(|line| line.split_once('=')) {
        unsafe { std::env::set_var(name, value) };
    }
    kernsmith_build::build();
}
"#;

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The target folder that these tests were built in.
fn target() -> &'static Path {
    let build = Path::new(env!("OUT_DIR")).ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(|build| build.ancestors().nth(2)).unwrap()
}

/// A package that depends on kernsmith. Unless told otherwise it is built for the host alone.
pub struct Project {
    /// Its folder.
    pub root: PathBuf,
    name: String,
}

/// What a run of cargo printed.
pub struct Outcome {
    /// The output of the program that cargo ran.
    pub stdout: String,
    /// Cargo's and the compilers' messages.
    pub stderr: String,
}

impl Project {
    /// Makes an empty project, in a folder whose path has a space and an accent.
    pub fn new(name: &str) -> Self {
        let root = target().join("tmp/outside crâtes").join(name);
        if root.exists() {
            fs::remove_dir_all(&root).unwrap();
        }
        let project = Self { root, name: name.to_owned() };
        project.write("build.rs", BUILD_SCRIPT).write("variables", "");
        project.write("Cargo.lock", fs::read(workspace().join("Cargo.lock")).unwrap());
        project.depend_on(&format!("kernsmith = {{ path = {:?} }}", workspace().join("runtime")));
        project
    }

    /// Writes the manifest, with these dependencies and whatever follows them.
    pub fn depend_on(&self, dependencies: &str) -> &Self {
        let builder = format!("kernsmith-build = {{ path = {:?} }}", workspace().join("builder"));
        self.manifest(&format!("[build-dependencies]\n{builder}\n[dependencies]\n{dependencies}"))
    }

    /// Writes the manifest, with these tables after `[package]`.
    pub fn manifest(&self, tables: &str) -> &Self {
        let package = format!("name = {:?}\nversion = \"1.0.0\"\nedition = \"2024\"", self.name);
        self.write("Cargo.toml", format!("[workspace]\n[package]\n{package}\n{tables}\n"))
    }

    /// Writes a file.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Writes a shell script, in which `$project` is the folder, and returns its path.
    pub fn script(&self, path: &str, commands: &str) -> PathBuf {
        self.write(path, format!("#!/bin/sh\nproject={:?}\n{commands}\n", self.root));
        let path = self.root.join(path);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Sets a variable for the build script.
    pub fn set(&self, name: &str, value: impl AsRef<Path>) -> &Self {
        let earlier = fs::read_to_string(self.root.join("variables")).unwrap();
        self.write("variables", format!("{earlier}{name}={}\n", value.as_ref().display()))
    }

    /// Builds GPU code with the nvcc that built these tests.
    pub fn use_real_nvcc(&self) -> &Self {
        self.set("KERNSMITH_NVCC", option_env!("REAL_NVCC").unwrap_or("this test needs nvcc"))
    }

    /// A command to run in the project.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let cache = std::env::var_os("KERNSMITH_CACHE_DIR");
        command
            .current_dir(&self.root)
            // Every project and trybuild share the dependencies built here.
            .env("CARGO_TARGET_DIR", target().join("tests/trybuild"))
            .env("KERNSMITH_CACHE_DIR", cache.unwrap_or(target().join("kernsmith-cache").into()))
            .envs([("KERNSMITH_NVCC", "none"), ("KERNSMITH_DEVICE", "host")])
            .envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "0")])
            .envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_TERM_COLOR", "never")]);
        for name in ["OUT_DIR", "KERNSMITH_SCAN", "KERNSMITH_REQUIRE_CUDA", "KERNSMITH_EXPORT"] {
            command.env_remove(name);
        }
        command
    }

    /// Cargo, with these space-separated arguments.
    pub fn cargo(&self, args: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(args.split(' '));
        command
    }

    /// Runs cargo, which must succeed.
    #[track_caller]
    pub fn succeeds(&self, args: &str) -> Outcome {
        Outcome::of(&mut self.cargo(args), true)
    }

    /// Runs cargo, which must fail, and returns its messages.
    #[track_caller]
    pub fn fails(&self, args: &str) -> String {
        Outcome::of(&mut self.cargo(args), false).stderr
    }

    /// Whether cargo compiled the package in the run that gave `outcome`.
    pub fn was_compiled(&self, outcome: &Outcome) -> bool {
        outcome.stderr.contains(&format!("Compiling {} ", self.name))
    }

    /// The path of the program that was last built.
    pub fn program(&self) -> PathBuf {
        target().join("tests/trybuild/debug").join(&self.name)
    }
}

impl Outcome {
    /// Runs `command`, which must succeed or must fail.
    #[track_caller]
    pub fn of(command: &mut Command, succeeds: bool) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        assert_eq!(output.status.success(), succeeds, "{command:?}\n{stdout}\n{stderr}");
        Self { stdout, stderr }
    }
}
