//! `kernsmith_kernels::import!` in a package with no build script, and the errors about types.

use std::fs;

use kernsmith_build_tests::{Project, workspace};

fn runtime() -> String {
    format!("kernsmith = {{ path = {:?} }}", workspace().join("runtime"))
}

/// The dependency on `kernsmith-kernels`, under another name.
fn kernels(features: &str) -> String {
    format!(
        "ready = {{ package = \"kernsmith-kernels\", path = {:?}, default-features = false, \
         features = [{features}] }}",
        workspace().join("generated"),
    )
}

/// A package with no build script.
fn project(name: &str, dependencies: &[String]) -> Project {
    let project = Project::new(name);
    fs::remove_file(project.root.join("build.rs")).unwrap();
    project.manifest(&format!("[dependencies]\n{}", dependencies.join("\n")));
    project
}

/// The lines that start the errors of a program with these items and this body.
fn errors(project: &Project, items: &str, body: &str) -> Vec<String> {
    let main = format!("fn main() -> kernsmith::Result<()> {{ {body}; Ok(()) }}");
    project.write("src/main.rs", format!("use kernsmith::*;\n{items}\n{main}"));
    let messages = project.fails("build");
    let errors = messages.lines().filter(|line| line.starts_with("error"));
    errors.filter(|line| !line.contains("could not compile")).map(str::to_owned).collect()
}

#[test]
fn only_what_is_imported_is_compiled() {
    let project = project("imports", &[runtime(), kernels("")]);
    project.write(
        "src/main.rs",
        "#![deny(warnings)]
        ready::import!(matmul, negative, sort; f32);
        fn main() -> kernsmith::Result<()> {
            let a = kernsmith::Array::from_slice(&[1.0, 2.0, 3.0, 4.0], [2, 2])?;
            let sorted = sort(&negative(&matmul(&a, &a)?)?, 1, ready::Order::Ascending)?;
            Ok(print!(\"{:?}\", sorted.to_vec()?))
        }",
    );
    assert_eq!(project.succeeds("run").stdout, "[-10.0, -7.0, -22.0, -15.0]");

    // Cargo lists each kernel's record among the files that the program was built from.
    let sources = fs::read_to_string(project.program().with_extension("d")).unwrap();
    let built = |kernel: &str| sources.contains(&format!("/{kernel}-"));
    assert!(["sum_of_products", "negative", "sort_tiny_32"].into_iter().all(built), "{sources}");
    assert!(!["add", "sum", "sort_tiny_64"].into_iter().any(built), "{sources}");
}

#[test]
fn a_library_needs_no_other_dependency_and_gets_no_doctests() {
    let project = project("importing_library", &[kernels("\"cuda-12000\"")]);
    project.write(
        "src/lib.rs",
        "//! Kernels.\n#![deny(warnings, missing_docs)]\nready::import!(sort, dot; f32);",
    );
    assert!(project.succeeds("test --doc").stdout.contains("running 0 tests"));
}

#[test]
fn a_mistake_in_an_import_gets_one_error() {
    let project = project("mistaken_import", &[runtime(), kernels("")]);
    for (request, message) in [
        ("summ", "no ready-made kernel is called `summ`: did you mean `sum`?"),
        ("sum, where", "no ready-made kernel is called `where`: did you mean `select`?"),
        ("sum, eigenvalues", "no ready-made kernel is called `eigenvalues`: https://docs.rs/"),
        ("sum, f32", "no ready-made kernel is called `f32`: write `import!(add, sum)`, or"),
        ("sum; f23", "no ready-made kernel takes `f23`: expected `bool`, `i8`"),
        ("sum; f32, usize", "no ready-made kernel takes `usize`: expected"),
        (
            "sum, erf; i32",
            "`erf` takes none of the listed types: add `f16`, `bf16`, `f32` or `f64`",
        ),
        ("sum, matmul; bool", "`matmul` takes none of the listed types"),
        ("sum, sort; Complex<f32>", "`sort` takes none of the listed types"),
    ] {
        let call = "sum(&Array::<f32>::zeros([1])?, 0)?";
        let errors = errors(&project, &format!("ready::import!({request});"), call);
        assert!(matches!(&errors[..], [only] if only.contains(message)), "{request}: {errors:?}");
    }
    for request in ["", "add sum", "; f32"] {
        let errors = errors(&project, &format!("ready::import!({request});"), "");
        assert!(matches!(&errors[..], [only] if only.contains("write `import!(")), "{errors:?}");
    }
}

#[test]
fn a_type_that_is_left_out_gets_one_error_with_the_cure() {
    let project = project("missing_type", &[runtime(), kernels("\"linalg\"")]);
    let half = "`kernsmith::f16` needs `features = [\"half\"]`";
    for (ty, call, message) in [
        ("f16", "ready::matmul(&x, &x)", half),
        ("f16", "sum(&x, 0)", half),
        ("f32", "cast::<_, f16>(&x)", half),
        ("f16", "cast::<_, f32>(&x)", half),
        ("u8", "sum(&x, 0)", "`u8` needs `features = [\"small-ints\"]`"),
        ("Complex<f32>", "ready::dot(&x, &x)", "needs `features = [\"complex\"]`"),
        ("Complex<f32>", "abs(&x)", "needs `features = [\"complex\"]`"),
        ("Complex<f64>", "norm(&x, 0)", "needs `features = [\"complex\"]`"),
        ("u8", "sort(&x, 0, ready::Order::Ascending)", "not imported for keys of type `u8`"),
    ] {
        let imports = "ready::import!(sum, cast, abs, norm); ready::import!(sort; f32, i32);";
        let errors =
            errors(&project, imports, &format!("let x = Array::<{ty}>::zeros([1])?; {call}?"));
        assert!(matches!(&errors[..], [only] if only.contains(message)), "{call}: {errors:?}");
    }
    project.write("src/main.rs", "use ready::exp;\nfn main() {}");
    assert!(project.fails("build").contains("`math`"));
}

#[test]
fn a_result_of_literals_has_its_type_before_it_meets_another_literal() {
    let project = project("literals", &[runtime(), kernels("\"reductions\"")]);
    project.write(
        "src/main.rs",
        "use kernsmith::Array;
        ready::import!(sum, abs);
        fn main() -> kernsmith::Result<()> {
            assert_eq!(sum(&Array::full([1000], 1)?, ..)?.item()?, 1000);
            assert_eq!(sum(&Array::full([1000], 0.5)?, ..)?.item()?, 500.0);
            assert_eq!(abs(&Array::full([1], -0.5)?)?.item()?, 0.5);
            assert_eq!(ready::sum(&Array::full([1000], 1)?, ..)?.item()?, 1000);
            assert_eq!(ready::mean(&Array::full([1000], 2)?, ..)?.item()?, 2.0);
            assert_eq!(ready::norm(&Array::full([4], 1.5)?, ..)?.item()?, 3.0);
            Ok(())
        }",
    );
    project.succeeds("run");
}

/// nvcc has no `-fwrapv`, so this takes it from the host's compiler too, and has overflows trap.
#[test]
fn no_ready_made_kernel_has_undefined_arithmetic() {
    let project = Project::new("defined_arithmetic");
    project.depend_on(&format!("{}\n{}", runtime(), kernels("")));
    let compiler = project.script(
        "trapping-c++",
        "exec c++ \"$@\" -O0 -fno-wrapv -fsanitize-undefined-trap-on-error \
         -fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow",
    );
    project.set("CXX", compiler).write("src/main.rs", include_str!("programs/extremes.rs"));
    assert_eq!(project.succeeds("run").stdout, "defined\n");
    // A plain addition shows that the traps are there.
    assert!(project.fails("run -- overflow").contains("adding"));
}
