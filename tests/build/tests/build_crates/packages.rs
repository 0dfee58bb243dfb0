//! An outside program, built from each place that users get the crates from.

use std::fs;

use kernsmith_build_tests::{Outcome, Project, workspace};

const PROGRAM: &str = include_str!("programs/tour.rs");
const PUBLISHED: &[&str] = &[
    "kernsmith-abi",
    "kernsmith-syntax",
    "kernsmith-translate",
    "kernsmith-templates",
    "kernsmith-build",
    "kernsmith-macros",
    "kernsmith",
    "kernsmith-catalog",
    "kernsmith-import",
    "kernsmith-kernels",
    "cargo-kernsmith",
];

/// With a program of string kernels, and an example of Rust bodies and `import!`.
fn project(name: &str, source: &str, more: &str) -> Project {
    let project = Project::new(name);
    project
        .write("src/main.rs", PROGRAM)
        .write("examples/in_rust.rs", include_str!("programs/in_rust.rs"))
        .write("build.rs", "fn main() { kernsmith_build::build(); }");
    project.manifest(&format!(
        "[dependencies]\nkernsmith = {{ {source} }}\n\
         kernsmith-kernels = {{ {source}, default-features = false }}\n\
         [build-dependencies]\nkernsmith-build = {{ {source} }}\n{more}"
    ));
    project
}

#[test]
fn from_a_path_on_the_default_device() {
    let project = Project::new("from_path");
    project.write("src/main.rs", PROGRAM);
    let mut run = project.cargo("run");
    if cfg!(nvcc) {
        project.use_real_nvcc();
        run.env_remove("KERNSMITH_DEVICE");
    }
    let messages = Outcome::of(&mut run, true).stderr;
    assert!(!messages.contains("src/main.rs"), "{messages}");
}

#[test]
fn from_the_packaged_crates() {
    let version = env!("CARGO_PKG_VERSION");
    let patch = |name| format!("{name} = {{ path = \"../unpacked/{name}-{version}\" }}\n");
    let patches: String = PUBLISHED[..10].iter().map(patch).collect();
    let project = project(
        "from_packages",
        &format!("version = {version:?}"),
        &format!("[patch.crates-io]\n{patches}"),
    );

    let unpacked = Project::new("unpacked");
    let mut package = unpacked.cargo("package --no-verify --allow-dirty --exclude-lockfile");
    package.args(PUBLISHED.iter().flat_map(|name| ["--package", name]));
    let outcome =
        Outcome::of(package.current_dir(workspace()).env("CARGO_TARGET_DIR", &unpacked.root), true);
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    for name in PUBLISHED {
        Outcome::of(
            unpacked.command("tar").args(["-xmf", &format!("package/{name}-{version}.crate")]),
            true,
        );
        let folder = unpacked.root.join(format!("{name}-{version}"));
        assert!(fs::read_to_string(folder.join("Cargo.toml")).unwrap().contains("rust-version"));
        assert!(
            ["LICENSE-MIT", "LICENSE-APACHE"].iter().all(|file| folder.join(file).is_file()),
            "{name}"
        );
    }
    project.succeeds("run");
    project.succeeds("run --example in_rust");
}

#[test]
fn from_a_git_url() {
    // A repository of the working tree, which need not be committed, nor even be a clone.
    let repository = Project::new("repository");
    let git = |args: &str| {
        let mut git = repository.command("git");
        git.arg("--git-dir").arg(repository.root.join(".git")).arg("--work-tree").arg(workspace());
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        // The same tree gives the same commit, which cargo has then already fetched and built.
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "@1000000000 +0000")));
        Outcome::of(git.args(args.split(' ')), true);
    };
    for args in ["init --quiet", "add --all :/", "commit --quiet --no-verify --message snapshot"] {
        git(args);
    }

    let url = format!("git = \"file://{}\"", repository.root.display());
    let project = project("from_git", &url, "");
    // Cargo counts even a local clone as going online.
    Outcome::of(project.cargo("run").env_remove("CARGO_NET_OFFLINE"), true);
    project.succeeds("run --example in_rust");
}
