//! Where declarations stand, and how their files are written.

use kernsmith_build_tests::mock::WatchedCompiler;
use kernsmith_build_tests::{Outcome, Project, adder, main_calling, workspace};

#[test]
fn the_scan_follows_modules_and_features_and_agrees_with_rustc_on_crlf_and_a_bom() {
    let project = Project::new("modules");
    let runtime = format!("kernsmith = {{ path = {:?} }}", workspace().join("runtime"));
    project
        .depend_on(&format!("{runtime}\n[features]\ndefault = [\"is-on\"]\nis-on = []\noff = []"));
    // The macros would compile what the scan missed, but as children of rustc.
    let compiler =
        WatchedCompiler::new(&project, r#"[ -n "$NUM_JOBS" ] || printf late >>"$project/log""#);

    let modules = r#"
        #[cfg(all(feature = "is-on", not(feature = "off")))] mod outer { pub mod inner; }
        #[cfg(any(feature = "off", target_os = "none"))] mod unused;
        include!(concat!(env!("OUT_DIR"), "/generated.rs"));
    "#;
    project.write("src/main.rs", modules.to_owned() + &main_calling(&["outer::inner::a", "b"]));
    project.write("src/unused.rs", adder("c", 3));
    let windows = "\u{feff}#[kernsmith::elementwise(\"i32 x -> i32 y\", \"y = x // größer\r\n + 1\")]\r\npub fn a();\r\n";
    project.write("src/outer/inner.rs", windows);
    let generate = format!(
        "std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/generated.rs\", {:?}).unwrap();\nkernsmith_build::",
        adder("b", 2)
    );
    let script = std::fs::read_to_string(project.root.join("build.rs")).unwrap();
    project.write("build.rs", script.replace("kernsmith_build::", &generate));

    assert_eq!(project.succeeds("run").stdout, "[1, 2]");
    let runs = compiler.runs();
    assert!(["()()", "(())"].contains(&&*runs), "{runs}");
    assert!(!project.was_compiled(&project.succeeds("build")));
}

#[test]
fn a_library_under_strict_lints_may_rename_the_dependency_and_declare_in_every_target() {
    let project = Project::new("renamed");
    project.depend_on(&format!(
        "gpu-kit = {{ package = \"kernsmith\", path = {:?} }}",
        workspace().join("runtime")
    ));
    let renamed = |code: String| code.replace("kernsmith::", "gpu_kit::");
    let library = r#"//! A library.
        //! ```
        //! #[gpu_kit::elementwise("i32 x -> i32 y", "y = x + 2")]
        //! fn b();
        //! assert_eq!(renamed::a(&b(0).unwrap()).unwrap().item().unwrap(), 3);
        //! ```
        #![forbid(unsafe_code)]
        #![deny(warnings, missing_docs, missing_debug_implementations, unreachable_pub, unused_qualifications)]
        #![deny(unused_results, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]

        /// Adds one.
        #[gpu_kit::elementwise("i32 x -> i32 y", "y = x + 1")]
        pub fn a();

        /// An element.
        #[derive(Clone, Copy, Debug, gpu_kit::Element)]
        #[repr(C)]
        pub struct Pair(i32, i32);

        #[gpu_kit::elementwise("raw Pair P -> ", "", preamble = "struct Pair { int a, b; };")]
        fn neverCalled();
    "#;
    project.write("src/lib.rs", library);
    project.write("examples/own.rs", renamed(adder("c", 3) + &main_calling(&["renamed::a", "c"])));

    assert_eq!(project.succeeds("run --example own").stdout, "[1, 3]");
    assert!(project.succeeds("test --doc").stdout.contains("1 passed"));
    let clippy = std::path::Path::new(env!("CARGO")).with_file_name("clippy-driver");
    // As a wrapper of `build`, clippy reuses the dependencies that are already built.
    Outcome::of(project.cargo("build --lib").env("RUSTC_WORKSPACE_WRAPPER", clippy), true);
}

#[test]
fn a_package_without_a_build_script_declares_kernels_in_every_target() {
    let project = Project::new("no_script");
    std::fs::remove_file(project.root.join("build.rs")).unwrap();
    project.manifest(&format!(
        "[dependencies]\nkernsmith = {{ path = {:?} }}",
        workspace().join("runtime")
    ));
    let doctest = r#"//! ```
        //! #[kernsmith::elementwise("i32 x -> i32 y", "y = x + 2")]
        //! fn b();
        //! assert_eq!(no_script::a(&b(0).unwrap()).unwrap().item().unwrap(), 3);
        //! ```
    "#;
    project.write("src/lib.rs", doctest.to_owned() + &adder("a", 1));
    let kernel = r##"#[kernsmith::elementwise("i32 x -> i32 y", "y = AMOUNT", preamble = "#include \"amount.h\"")]
        fn c();"##;
    project.write("src/main.rs", kernel.to_owned() + &main_calling(&["no_script::a", "c"]));
    for amount in [3, 4] {
        project.write("amount.h", format!("#define AMOUNT {amount}"));
        assert_eq!(project.succeeds("run").stdout, format!("[1, {amount}]"));
    }
    assert!(!project.was_compiled(&project.succeeds("build")));
    assert!(project.succeeds("test --doc").stdout.contains("1 passed"));
}

#[test]
fn an_editors_expansion_and_docs_rs_compile_nothing() {
    let project = Project::new("documented");
    let compiler = WatchedCompiler::new(&project, "");
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"]));

    let mut editor = project.set("RA_RUSTC_WRAPPER", "1").cargo("build");
    Outcome::of(editor.env("RUST_ANALYZER_INTERNALS_DO_NOT_USE", "1"), true);

    project.set("DOCS_RS", "1").set("KERNSMITH_NVCC", "/not/even/looked/at");
    project.script("rustc", r#"DOCS_RS=1 exec "$@""#);
    Outcome::of(
        project.cargo("build").env("RUSTC_WORKSPACE_WRAPPER", project.root.join("rustc")),
        true,
    );
    assert_eq!(compiler.runs(), "");
}

#[test]
fn what_a_header_defines_is_each_kernels_own() {
    let project = Project::new("own_definitions");
    // A likely name for the generated source too, which must not include itself.
    project.write("kernel.cpp", "__device__ int twice(int x) { return 2 * x; }");
    let mut source = main_calling(&["a", "b"]);
    for (name, amount) in [("a", 1), ("b", 2)] {
        let header = format!(
            "#include \"kernel.cpp\"
            inline int amounts[] = {{{amount}, 0}};
            __attribute__((noinline)) inline int amount(int x) {{ return amounts[x] + {amount}; }}"
        );
        project.write(&format!("{name}.h"), header);
        source += &format!(
            r##"#[kernsmith::elementwise("i32 x -> i32 y", "y = twice(amount(x))",
                preamble = "#include \"{name}.h\"")] fn {name}();"##
        );
    }
    assert_eq!(project.write("src/main.rs", source).succeeds("run").stdout, "[4, 8]");
}
