//! The commands that need no build.

use std::fs;
use std::path::Path;
use std::process::Command;

/// What the command prints, on both streams, when it is run in `folder`, which also holds its cache
/// and any driver.
fn run(args: &str, folder: &Path) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-kernsmith"));
    command.arg("kernsmith").args(args.split(' ')).current_dir(folder);
    command.env("XDG_CACHE_HOME", folder).env_remove("KERNSMITH_CACHE_DIR");
    command.envs([("KERNSMITH_CACHE_SIZE", "2GiB"), ("KERNSMITH_NVCC", "None")]);
    let output = command.env("LD_LIBRARY_PATH", folder).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn the_cache_is_measured_and_cleared_and_other_files_stay() {
    let home = tempfile::tempdir().unwrap();
    let cache = home.path().join("kernsmith");
    for name in ["a.kernsmith", "b.kernsmith", "notes.txt"] {
        write(&cache.join(name), &"x".repeat(1024));
    }
    let expected = format!("{}: 2.0 KiB in 2 entries; the limit is 2.0 GiB\n", cache.display());
    assert_eq!(run("cache", home.path()), expected);
    assert!(run("cache clear", home.path()).starts_with("Removed 2.0 KiB in 2 entries"));
    assert!(run("cache", home.path()).contains("0 B in 0 entries"));
    assert!(cache.join("notes.txt").exists());
}

#[test]
fn without_nvcc_the_doctor_names_the_crates_that_get_no_gpu_code() {
    let root = tempfile::tempdir().unwrap();
    for (name, dependencies) in [
        ("kernsmith", &[][..]),
        ("bare", &["kernsmith"]),
        ("carrier", &["kernsmith"]),
        ("program", &["bare", "carrier"]),
    ] {
        let line = |name| format!("{name} = {{ path = \"../{name}\" }}\n");
        let lines: String = dependencies.iter().map(line).collect();
        let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"");
        let folder = root.path().join(name);
        write(&folder.join("Cargo.toml"), &format!("{package}\n[dependencies]\n{lines}"));
        write(&folder.join("src/lib.rs"), "");
    }
    write(&root.path().join("carrier/kernsmith-images/a.image"), "");
    let program = root.path().join("program");
    let mut lock = Command::new(env!("CARGO"));
    lock.args(["generate-lockfile", "--offline", "--quiet"]).current_dir(&program);
    assert!(lock.status().unwrap().success());

    let report = run("doctor", &program);
    assert!(report.contains("built without GPU code: bare. "), "{report}");
}

#[test]
fn the_doctor_gives_a_broken_drivers_error_as_a_thing_to_fix() {
    let folder = tempfile::tempdir().unwrap();
    for (code, is_broken) in [(3, true), (802, true), (803, true), (999, true), (100, false)] {
        let source = format!("extern \"C\" int cuInit(unsigned) {{ return {code}; }}");
        write(&folder.path().join("driver.cpp"), &source);
        let mut compiler = Command::new("c++");
        compiler.args(["-shared", "-fPIC", "driver.cpp", "-o", "libcuda.so.1"]);
        assert!(compiler.current_dir(&folder).status().unwrap().success());

        let report = run("doctor", folder.path());
        let names_it =
            |line: &str| line.starts_with("To fix") && line.contains(&format!("error {code}"));
        assert_eq!(report.lines().any(names_it), is_broken, "{report}");
    }
}
