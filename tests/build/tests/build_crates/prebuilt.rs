//! A library carries its GPU code to users who have no toolkit.

use std::fs;

use kernsmith_build_tests::{Outcome, Project, adder, fatbin, workspace};

/// `full` runs one of the runtime's own kernels.
const PROGRAM: &str = r#"
fn main() -> kernsmith::Result<()> {
    print!("{:?}", exporter::b(&exporter::a(&kernsmith::Array::full([2], 10)?)?)?.to_vec()?);
    Ok(())
}
"#;

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn exported_images_are_used_until_they_are_stale() {
    let (library, program) = (Project::new("exporter"), Project::new("importer"));
    let write_library = |amount| {
        let hidden = format!("macro_rules! hide {{ () => {{ {} }} }}\nhide!();", adder("b", 2));
        library.write(
            "src/lib.rs",
            format!("#![forbid(unsafe_code)]\n{}{hidden}", adder("a", amount)),
        );
    };
    write_library(1);
    library.write("kernsmith-images/left-over.image", "");
    library.use_real_nvcc().set("KERNSMITH_EXPORT", "exporter").succeeds("build");
    assert!(!library.root.join("kernsmith-images/left-over.image").exists());
    fs::remove_dir_all(library.root.join("kernsmith-images")).unwrap();
    library.succeeds("build");
    let mut editor = library.set("RA_RUSTC_WRAPPER", "1").cargo("build");
    Outcome::of(editor.env("RUST_ANALYZER_INTERNALS_DO_NOT_USE", "1"), true);
    let images = fs::read_dir(library.root.join("kernsmith-images")).unwrap();
    let mut images: Vec<_> = images.map(|entry| entry.unwrap().path()).collect();
    images.sort();
    assert_eq!(images.len(), 3, "a, b and the runtime's copy: {images:?}");

    library.write("variables", "KERNSMITH_REQUIRE_CUDA=1\n");
    program.write("build.rs", "fn main() {}").write("src/main.rs", PROGRAM);
    program.depend_on(&format!(
        "kernsmith = {{ path = {:?} }}\nexporter = {{ path = {:?} }}",
        workspace().join("runtime"),
        library.root
    ));
    let messages = program.succeeds("build").stderr;
    assert!(
        !messages.lines().any(|line| line.starts_with("warning") && line.contains("exporter")),
        "{messages}"
    );
    assert_eq!(fatbin::contents(&program.program()).len(), 3);
    let mut on_the_default_device = program.command(program.program());
    assert_eq!(
        Outcome::of(on_the_default_device.env_remove("KERNSMITH_DEVICE"), true).stdout,
        "[13, 13]"
    );

    write_library(5);
    assert!(program.fails("build").contains("are stale"));
    library.write("variables", "");
    let stale = program.succeeds("run");
    assert!(stale.stderr.contains("are stale") && stale.stdout == "[17, 17]", "{}", stale.stderr);
    assert_eq!(fatbin::contents(&program.program()).len(), 2);

    write_library(1);
    let whole = fs::read(&images[0]).unwrap();
    let later_format = [b"kernsmith image, format 2", &whole[25..]].concat();
    for (bytes, complaint) in
        [(&whole[..whole.len() - 1], "is damaged"), (&later_format, "not in the format")]
    {
        fs::write(&images[0], bytes).unwrap();
        assert!(program.succeeds("build").stderr.contains(complaint), "{complaint}");
    }

    fs::write(&images[0], whole).unwrap();
    fs::remove_file(&images[2]).unwrap();
    let error = library.set("KERNSMITH_REQUIRE_CUDA", "1").fails("build");
    assert!(error.contains("is set, but kernsmith's own kernels get no GPU code"), "{error}");
}
