//! What is compiled again, and what a build survives.

use std::fs;

use kernsmith_build_tests::mock::{WatchedCompiler, future_nvcc};
use kernsmith_build_tests::{Outcome, Project, adder, main_calling, workspace};

#[test]
fn only_an_edited_kernel_is_compiled_again_and_one_at_a_time_under_j1() {
    let project = Project::new("edits");
    let compiler = WatchedCompiler::new(&project, "");
    let write = |amount, comment: &str| {
        let kernels = adder("a", 1) + &adder("b", amount);
        project.write("src/main.rs", kernels + comment + &main_calling(&["a", "b"]));
    };

    write(2, "");
    project.succeeds("build --package kernsmith");
    assert_eq!(project.succeeds("run -j1").stdout, "[1, 2]");
    assert_eq!(compiler.runs(), "()()");
    assert!(!project.was_compiled(&project.succeeds("build")));

    write(2, "// An edit that touches no kernel.\n");
    project.succeeds("build");
    assert_eq!(compiler.runs(), "");

    write(3, "");
    assert_eq!(project.succeeds("run").stdout, "[1, 3]");
    assert_eq!(compiler.runs(), "()");

    // Another profile for this package alone has another OUT_DIR, but the same cache.
    let optimised = project.succeeds("run --config profile.dev.package.edits.opt-level=1");
    assert!(project.was_compiled(&optimised));
    assert_eq!(compiler.runs(), "");
}

#[test]
fn an_edit_to_an_included_file_rebuilds_even_what_a_macro_compiled() {
    let project = Project::new("headers");
    let kernel = r##"macro_rules! declare { () => {
        #[kernsmith::elementwise("i32 x -> i32 y", "#include \"body.inc\"", preamble = "#include \"cpp/outer.h\"")]
        fn a();
    }}
    declare!();"##;
    project.write("src/main.rs", kernel.to_owned() + &main_calling(&["a"]));
    project.write("cpp/outer.h", "#include \"../cpp/inner.h\"");
    project.write("body.inc", "y = x + AMOUNT");
    assert!(project.fails("build").contains("inner.h"));

    for amount in [1, 2] {
        project.write("cpp/inner.h", format!("#define AMOUNT {amount}"));
        assert_eq!(project.succeeds("run").stdout, format!("[{amount}]"));
        assert!(!project.was_compiled(&project.succeeds("build")));
    }
    assert_eq!(project.write("body.inc", "y = x - AMOUNT").succeeds("run").stdout, "[-2]");
}

#[test]
fn a_killed_build_a_killed_compiler_and_a_truncated_entry_leave_no_trace() {
    let project = Project::new("accidents");
    let compiler = WatchedCompiler::new(&project, r#". "$project/accident""#);
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"]));

    project.write("accident", "kill -9 $PPID $$").fails("build");
    project.write("accident", "echo 'kernel.cpp:1:1: error: half a message'; kill -9 $$");
    assert!(project.fails("build").contains("SIGKILL"));
    project
        .write("accident", "echo 'kernel.cpp:1:1: fatal error: No space left on device'; exit 1");
    assert!(project.fails("build").contains("No space left"));
    assert_eq!(compiler.runs(), "(((");
    assert_eq!(project.write("accident", "").succeeds("run").stdout, "[1]");
    assert_eq!(compiler.runs(), "()");

    for entry in fs::read_dir(&compiler.cache).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    }
    project.succeeds("clean --package accidents");
    assert_eq!(project.succeeds("run").stdout, "[1]");
    assert_eq!(compiler.runs(), "()");
}

#[test]
fn two_crates_compile_one_kernel_at_once_into_one_cache_and_both_link() {
    let (library, program) = (Project::new("twin_library"), Project::new("twin_program"));
    let await_the_other =
        r#"for _ in $(seq 600); do grep -qF '((' "$project/log" && break; sleep 0.1; done"#;
    let compiler = WatchedCompiler::new(&program, await_the_other);
    compiler.serve(&library);
    library.write("src/lib.rs", adder("a", 7));
    program.write("src/main.rs", adder("a", 7) + &main_calling(&["a", "twin_library::a"]));
    program.depend_on(&format!(
        "kernsmith = {{ path = {:?} }}\ntwin_library = {{ path = {:?} }}",
        workspace().join("runtime"),
        library.root
    ));

    assert_eq!(program.succeeds("run -j4").stdout, "[7, 7]");
    assert_eq!(compiler.runs(), "(())");
}

#[test]
fn a_header_saved_during_a_build_is_not_cached_under_its_old_text() {
    let project = Project::new("saved_header");
    let save = r#"[ -e "$project/saved.h" ] && mv "$project/saved.h" "$project/amount.h""#;
    let compiler = WatchedCompiler::new(&project, save);
    let kernel = r##"#[kernsmith::elementwise("i32 x -> i32 y", "y = AMOUNT", preamble = "#include \"amount.h\"")]
        fn a();"##;
    project.write("src/main.rs", kernel.to_owned() + &main_calling(&["a"]));
    project.write("amount.h", "#define AMOUNT 1").write("saved.h", "#define AMOUNT 2");
    assert_eq!(project.succeeds("run").stdout, "[2]");
    assert_eq!(project.write("amount.h", "#define AMOUNT 1").succeeds("run").stdout, "[1]");
    assert_eq!(compiler.runs(), "()()()");
}

#[test]
fn a_second_project_finds_the_users_cache_and_runs_no_compiler() {
    let (first, second) = (Project::new("first_user"), Project::new("second_user"));
    let logged = r#"case "$*" in *kernel.cpp*) echo run >>"$project/log";; esac; exec c++ "$@""#;
    let compiler = first.script("cxx", logged);
    let kernel = r##"#[kernsmith::elementwise("i32 x -> i32 y", "y = AMOUNT", preamble = "#include \"amount.h\"")]
        fn a();"##;
    let runs = [&first, &second].map(|project| {
        project.write("src/main.rs", kernel.to_owned() + &main_calling(&["a"]));
        project.write("amount.h", "#define AMOUNT 3").set("CXX", &compiler);
        let home = first.root.join("home");
        project.set("KERNSMITH_CACHE_DIR", "").set("XDG_CACHE_HOME", &home);
        let macros = format!("XDG_CACHE_HOME={home:?} exec \"$@\"");
        let mut run = project.cargo("run");
        run.env("RUSTC_WORKSPACE_WRAPPER", project.script("rustc", &macros));
        assert_eq!(Outcome::of(&mut run, true).stdout, "[3]");
        fs::read_to_string(first.root.join("log")).unwrap()
    });
    assert_eq!(runs[0], runs[1]);
    assert_ne!(fs::read_dir(first.root.join("home/kernsmith")).unwrap().count(), 0);
}

#[test]
fn a_build_survives_an_unusable_home_and_the_eviction_of_all_that_it_made() {
    let project = Project::new("no_room");
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"]));
    project.write("home", "a file, so that no folder can be made in it");
    project.set("KERNSMITH_CACHE_DIR", "").set("XDG_CACHE_HOME", project.root.join("home"));
    assert_eq!(project.succeeds("run").stdout, "[1]");

    let error = project.set("KERNSMITH_CACHE_DIR", project.root.join("home/cache")).fails("build");
    assert!(error.contains("KERNSMITH_CACHE_DIR="), "{error}");
    let error = project.set("KERNSMITH_CACHE_SIZE", "plenty").fails("build");
    assert!(error.contains("KERNSMITH_CACHE_SIZE=plenty: expected a size"), "{error}");

    let cache = project.root.join("cache");
    project.set("KERNSMITH_CACHE_DIR", &cache).set("KERNSMITH_CACHE_SIZE", "1 kb");
    assert_eq!(project.succeeds("run").stdout, "[1]");
    assert_eq!(fs::read_dir(cache).unwrap().count(), 0);
}

#[test]
#[ignore = "needs user namespaces, to mount a small disk"]
fn a_build_goes_on_when_the_caches_disk_is_full_and_leaves_nothing_there() {
    let project = Project::new("full_disk");
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"])).write("disk/hidden", "");
    project.set("KERNSMITH_CACHE_DIR", project.root.join("disk"));
    let build =
        r#"mount -t tmpfs -o size=4k tmpfs disk && echo >disk/filler && "$1" run && ls -A disk"#;
    let mut run = project.command("unshare");
    run.args(["--map-root-user", "--mount"]).arg(project.script("build", build)).arg(env!("CARGO"));
    assert_eq!(Outcome::of(&mut run, true).stdout, "[1]filler\n");
}

#[test]
fn a_cubin_that_a_full_disk_cut_short_is_an_error_and_is_not_cached() {
    let project = Project::new("short_cubin");
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"]));
    future_nvcc(&project, "working");
    let nvcc = r#"for argument; do
            [ "$previous" = --keep-dir ] && cp "$project"/full/* "$argument"; previous=$argument
        done
        exec "$project/working" "$@""#;
    project.set("KERNSMITH_NVCC", project.script("nvcc", nvcc)).set("KERNSMITH_ARCHS", "120");
    project.set("KERNSMITH_CACHE_DIR", project.root.join("cache"));
    project.write("full/kernel.cubin", "\x7fELF");
    for _ in 0..2 {
        assert!(project.fails("build").contains("is that disk full?"));
    }
    fs::remove_dir_all(project.root.join("full")).unwrap();
    project.succeeds("build");
}

#[test]
fn installing_a_missing_header_is_enough() {
    let project = Project::new("installed_header");
    project.set("CXX", project.script("cxx", r#"CPATH="$project/system" exec c++ "$@""#));
    let kernel = r##"#[kernsmith::elementwise("i32 x -> i32 y", "y = AMOUNT", preamble = "#include <amount.h>")]
        fn a();"##;
    project.write("src/main.rs", kernel.to_owned() + &main_calling(&["a"]));
    assert!(project.fails("build").contains("amount.h"));
    for amount in [4, 5] {
        project.write("system/amount.h", format!("#define AMOUNT {amount}"));
        assert_eq!(project.succeeds("run").stdout, format!("[{amount}]"));
    }
}
