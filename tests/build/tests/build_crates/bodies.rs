//! Kernels written in Rust, in packages of their own that have no build script.

use std::fs;

use kernsmith_build_tests::{Outcome, Project, main_calling, workspace};

fn package(name: &str, more: &str) -> Project {
    let project = Project::new(name);
    fs::remove_file(project.root.join("build.rs")).unwrap();
    let runtime = workspace().join("runtime");
    project.manifest(&format!("[dependencies]\nkernsmith = {{ path = {runtime:?} }}\n{more}"));
    project
}

/// A program with one kernel, whose result for zero it prints.
fn program(items: &str, value: &str) -> String {
    let kernel = format!("#[kernsmith::kernel]\nfn f(x: i32) -> i32 {{ {value} }}");
    format!("{items}\n{kernel}\n{}", main_calling(&["f"]))
}

#[test]
fn a_first_program_builds_without_warnings_and_runs_on_the_default_device() {
    let project = package("first_bodies", "");
    project.write("src/main.rs", include_str!("programs/bodies.rs"));
    let mut run = project.cargo("run");
    if let Some(nvcc) = option_env!("REAL_NVCC") {
        run.env("KERNSMITH_NVCC", nvcc).env_remove("KERNSMITH_DEVICE");
    }
    let messages = Outcome::of(&mut run, true).stderr;
    assert!(!messages.contains("src/main.rs"), "{messages}");
}

#[test]
fn an_edit_in_another_module_rebuilds_the_kernel() {
    let project = package("edited_module", "");
    let step = |by| format!("#[kernsmith::device]\npub fn step(x: i32) -> i32 {{ x + {by} }}");
    project
        .write("src/main.rs", program("mod steps; mod limits;", "steps::step(x) + limits::TOP"))
        .write("src/steps/mod.rs", step(1))
        .write("src/limits.rs", "const BASE: i32 = 5; pub const TOP: i32 = 2 * BASE;");
    assert_eq!(project.succeeds("run").stdout, "[11]");
    assert!(!project.was_compiled(&project.succeeds("build")));

    project.write("src/steps/mod.rs", step(2));
    assert_eq!(project.succeeds("run").stdout, "[12]");
    project.write("src/limits.rs", "const BASE: i32 = 50; pub const TOP: i32 = 2 * BASE;");
    assert_eq!(project.succeeds("run").stdout, "[102]");
}

#[test]
fn files_may_have_a_byte_order_mark_and_carriage_returns() {
    let project = package("windows_text", "");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let step = "/// Adds 1 × 7.\n#[kernsmith::device]\npub fn step(x: i32) -> i32 {\n x + 7\n}\n";
    project
        .write("src/main.rs", windows(&program("#[path = \"ä b.rs\"] mod m;", "m::step(x)")))
        .write("src/ä b.rs", windows(step));
    assert_eq!(project.succeeds("run").stdout, "[7]");
}

fn geometry(scale: i32, offset: i32) -> String {
    format!(
        "use kernsmith::{{device, kernel}};

        pub const SCALE: i32 = {scale};

        #[device]
        #[derive(Clone, Copy)]
        pub struct Point {{ x: i32 }}

        mod hidden {{
            #[kernsmith::device]
            pub(crate) fn shift(x: i32) -> i32 {{ x + {offset} }}
        }}

        #[device]
        impl Point {{
            pub fn new(x: i32) -> Self {{ Self {{ x: crate::hidden::shift(x) }} }}
            pub fn x(self) -> i32 {{ self.x }}
        }}

        #[device]
        impl std::ops::Add for Point {{
            type Output = Self;
            fn add(self, other: Self) -> Self {{ Self {{ x: self.x + other.x }} }}
        }}

        #[cfg(feature = \"wide\")]
        #[device]
        pub fn width() -> i32 {{ 2000 }}

        #[cfg(not(feature = \"wide\"))]
        #[device]
        pub fn width() -> i32 {{ 1000 }}

        #[kernel]
        pub fn scaled(x: i32) -> i32 {{ x * SCALE }}"
    )
}

#[test]
fn items_come_from_other_crates_and_follow_their_edits_and_features() {
    let library = package("geometry", "[features]\nwide = []");
    library.write("src/lib.rs", geometry(10, 1));
    let facade = Project::new("facade");
    fs::remove_file(facade.root.join("build.rs")).unwrap();
    facade
        .manifest("[dependencies]\ngeometry = { path = \"../geometry\" }")
        .write("src/lib.rs", "pub mod prelude { pub use geometry::{Point as Spot, width}; }");

    let project = package(
        "uses_geometry",
        "shapes = { package = \"geometry\", path = \"../geometry\" }
        facade = { path = \"../facade\" }",
    );
    let value = "shapes::scaled::body((Spot::new(x) + Spot::new(1)).x()) + shapes::SCALE + width()";
    project.write("src/main.rs", program("use facade::prelude::*;", value));
    assert_eq!(project.succeeds("run").stdout, "[1040]");

    library.write("src/lib.rs", geometry(10, 2));
    assert_eq!(project.succeeds("run").stdout, "[1060]");
    library.write("src/lib.rs", geometry(100, 2));
    assert_eq!(project.succeeds("run").stdout, "[1600]");
    assert_eq!(project.succeeds("run --features shapes/wide").stdout, "[2600]");
}

#[test]
fn a_program_uses_the_items_of_its_packages_library() {
    let project = package("own_library", "");
    project
        .write("src/lib.rs", "#[kernsmith::device]\npub fn step(x: i32) -> i32 { x + 3 }")
        .write("src/main.rs", program("", "own_library::step(x)"));
    assert_eq!(project.succeeds("run").stdout, "[3]");
}
