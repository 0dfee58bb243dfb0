//! Which files a kernel depends on, however it reaches them and wherever the package goes.

use std::fs;

use kernsmith_build_tests::{Outcome, Project, main_calling, workspace};

/// A kernel that gives `AMOUNT`, which `preamble` defines.
fn kernel(preamble: &str) -> String {
    let declaration = r#""i32 x -> i32 y", "y = AMOUNT""#;
    format!("#[kernsmith::elementwise({declaration}, preamble = {preamble:?})]\npub fn a();\n")
}

const THROUGH_A_MACRO: &str = "#define H \"amount.h\"\n#include H";

#[test]
fn an_edit_rebuilds_however_the_header_is_reached() {
    for (index, preamble) in [
        THROUGH_A_MACRO,
        "/* a comment */ #include \"amount.h\"",
        "#define TEXT(name) #name\n#inc\\\nlude TEXT(amount.h)",
        "#include \"outer.h\"",
    ]
    .into_iter()
    .enumerate()
    {
        let project = Project::new(&format!("reached_{index}"));
        project.write("src/main.rs", kernel(preamble) + &main_calling(&["a"]));
        project.write("outer.h", THROUGH_A_MACRO).write("amount.h", "#error unfinished");
        assert!(project.fails("build").contains("unfinished"), "{preamble}");
        for amount in [1, 2] {
            project.write("amount.h", format!("#define AMOUNT {amount}"));
            assert_eq!(project.succeeds("run").stdout, format!("[{amount}]"), "{preamble}");
        }
        assert!(!project.was_compiled(&project.succeeds("build")), "{preamble}");
    }
}

#[test]
fn two_crates_with_one_declaration_and_different_headers_each_get_their_own() {
    let (library, program) = (Project::new("own_library"), Project::new("own_program"));
    library.write("src/lib.rs", kernel(THROUGH_A_MACRO)).write("amount.h", "#define AMOUNT 1");
    program.write("src/main.rs", kernel(THROUGH_A_MACRO) + &main_calling(&["own_library::a", "a"]));
    program.write("amount.h", "#define AMOUNT 2").depend_on(&format!(
        "kernsmith = {{ path = {:?} }}\nown_library = {{ path = {:?} }}",
        workspace().join("runtime"),
        library.root
    ));
    assert_eq!(program.succeeds("run").stdout, "[1, 2]");
}

#[test]
fn the_cache_does_not_outlive_a_system_header() {
    let project = Project::new("system_header");
    let script = r#"exec c++ -isystem "$project/system" "$@""#;
    project.set("CXX", project.script("cxx", script));
    project.write("src/main.rs", kernel("#include <amount.h>") + &main_calling(&["a"]));
    for amount in [1, 20] {
        project.write("system/amount.h", format!("#define AMOUNT {amount}"));
        project.succeeds("clean --package system_header");
        assert_eq!(project.succeeds("run").stdout, format!("[{amount}]"));
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_header_that_only_one_architecture_reads_is_watched_and_exported() {
    let project = Project::new("one_architecture");
    let preamble =
        "#define AMOUNT 1\n#if __CUDA_ARCH__ >= 900\n#define H \"gpu.h\"\n#include H\n#endif";
    project.write("src/main.rs", kernel(preamble) + &main_calling(&["a"])).write("gpu.h", "");
    project.use_real_nvcc().set("KERNSMITH_ARCHS", "80,90a").succeeds("build");
    assert!(project.write("gpu.h", "#error edited").fails("build").contains("edited"));

    project.write("gpu.h", "").set("KERNSMITH_ARCHS", "90");
    project.set("KERNSMITH_EXPORT", "one_architecture").succeeds("build");
    project.set("KERNSMITH_EXPORT", "").set("KERNSMITH_NVCC", "none");
    project.set("KERNSMITH_REQUIRE_CUDA", "1").succeeds("build");
    assert!(project.write("gpu.h", "// edited").fails("build").contains("stale"));
}

#[test]
fn a_built_project_can_be_copied_and_its_target_folder_moved() {
    let project = Project::new("moved");
    project.write("src/main.rs", kernel(THROUGH_A_MACRO) + &main_calling(&["a"]));
    project.write("amount.h", "#define AMOUNT 1").set("KERNSMITH_SCAN", "off").succeeds("build");

    // A copy at the same depth shares the built dependencies, as one with its own target would.
    let copy = Project::new("moved_copy");
    let from = project.root.join(".");
    Outcome::of(copy.command("cp").arg("-a").arg(from).arg(&copy.root), true);
    assert_eq!(copy.write("amount.h", "#define AMOUNT 2").succeeds("run").stdout, "[2]");

    // Other tests go on using the target folder, so it is copied, under cargo's own lock.
    let (old, new) = (project.program().with_file_name(""), copy.root.join("target"));
    fs::create_dir(&new).unwrap();
    let mut cp = copy.command("flock");
    Outcome::of(cp.arg(old.join(".cargo-lock")).args(["cp", "-a"]).arg(&old).arg(&new), true);
    copy.write("src/main.rs", kernel("#define AMOUNT 3") + &main_calling(&["a"]));
    let outcome = Outcome::of(copy.cargo("run").env("CARGO_TARGET_DIR", &new), true);
    assert_eq!(outcome.stdout, "[3]");
    fs::remove_dir_all(new).unwrap();
}
