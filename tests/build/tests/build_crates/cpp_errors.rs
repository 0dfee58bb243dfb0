//! How C++ errors are shown. Compilers word them differently, so these are not trybuild cases.

use kernsmith_build_tests::Project;

const TYPO: &str = r#"
#[kernsmith::elementwise("T x -> T y", "
    T doubled = 2 * x;
    y  =  doubled + bais;
", types(T = [f32, f64, i32]))]
fn typo();

#[kernsmith::elementwise("T x -> T y", "y = x % 2", types(T = [i32, f32, f64]))]
fn parity();

fn main() {
    let _ = (typo(1.0f32), parity(1));
}
"#;

#[track_caller]
fn assert_shows(errors: &str, count: usize, parts: &[&str]) {
    let trimmed: Vec<_> = errors.lines().map(str::trim_start).collect();
    assert!(errors.contains(&format!("due to {count} previous error")), "{errors}");
    for part in parts {
        assert_eq!(trimmed.join("\n").matches(part).count(), 1, "{part}\n{errors}");
    }
}

fn assert_each_mistake_shows_once(project: &Project) {
    let errors = project.write("src/main.rs", TYPO).fails("build");
    let caret = "--> src/main.rs:4\n3 | y  =  doubled + bais;\n|                 ^\n";
    assert_shows(
        &errors,
        2,
        &[caret, "for T = f32, f64, i32\n", "for T = f32, f64\n", "src/main.rs:8:40"],
    );
}

#[test]
fn the_host_compilers_error_shows_once_at_its_line_with_its_types() {
    assert_each_mistake_shows_once(&Project::new("host_errors"));
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn nvccs_error_shows_once_for_all_architectures() {
    let project = Project::new("nvcc_errors");
    assert_each_mistake_shows_once(project.use_real_nvcc().set("KERNSMITH_ARCHS", "80,90"));
}

#[test]
fn an_error_in_a_template_or_past_a_strings_end_still_finds_the_users_text() {
    let source = r#"
        #[kernsmith::elementwise("f32 x -> f32 y", "y = first(x)",
            preamble = "template <class V> __device__ float first(V v) { return v[0]; }")]
        fn instantiated();
        #[kernsmith::elementwise("f32 x -> f32 y", "if (x) { y = 1;")]
        fn unbalanced();
        fn main() {}
    "#;
    let errors = Project::new("indirect_errors").write("src/main.rs", source).fails("build");
    assert_shows(&errors, 2, &["src/main.rs:3:24", "src/main.rs:5:52", "`{` is never closed"]);
}

#[test]
fn a_body_that_only_nvcc_accepts_is_a_warning() {
    let source = r#"
        #[kernsmith::elementwise("i32 x -> i32 y", "y = __shfl_sync(~0u, x, 0)")]
        fn lane_zero();
        fn main() { print!("{}", lane_zero(1).unwrap_err()); }
    "#;
    let outcome = Project::new("gpu_only").write("src/main.rs", source).succeeds("run");
    assert!(outcome.stderr.contains("this kernel runs only on a GPU"), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("lane_zero") && outcome.stdout.contains("__shfl_sync"));
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_raw_kernels_declaration_is_checked_against_its_cpp() {
    let source = r#"
        kernsmith::raw_kernel! {
            source = "__global__ void fill(float* x, size_t n) {} __global__ void two(int, int) {}";
            unsafe fn fill(
                x: *const f32,
                n: i32,
            );
            unsafe fn two(a: i32);
            unsafe fn absent(a: i32);
        }
        kernsmith::raw_kernel! { source = "__device__ void helper() {}"; unsafe fn helper(); }
        kernsmith::raw_kernel! { file = "kernel.cu"; unsafe fn broken(); }
        kernsmith::raw_kernel! { file = "missing.cu"; unsafe fn missing(); }
        fn main() {}
    "#;
    let project = Project::new("raw_errors");
    project
        .write("src/main.rs", source)
        .write("kernel.cu", "__global__ void broken() {\n  oops;\n}");
    let parts = [
        "not `const float*`, as `*const f32` requires\n--> src/main.rs:5:17",
        "not `int`, as `i32` requires\n--> src/main.rs:6:17",
        "number of parameters: `two` declares 1",
        "\"absent\" is undefined",
        "is not `__global__`",
        "--> kernel.cu:2\n2 | oops;",
        "cannot read `missing.cu`",
    ];
    assert_shows(&project.use_real_nvcc().fails("build"), 7, &parts);
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_type_that_differs_between_devices_is_an_error() {
    let source = r#"
        kernsmith::reduction! {
            fn widened("f32 x -> f32 y", map = "Acc{{x}}", reduce = "b", post = "y = a.v[0]",
                reduce_type = "Acc", identity = "Acc{}", preamble = "
                    #ifdef __CUDACC__
                    #define WIDTH 8
                    #else
                    #define WIDTH 2
                    #endif
                    struct Acc { float v[WIDTH]; };");
        }
        #[derive(Clone, Copy, kernsmith::Element)]
        #[repr(C)]
        struct Pair(f32, f32);
        kernsmith::raw_kernel! {
            source = "struct Pair { float v[__CUDA_ARCH__ < 900 ? 2 : 4]; }; __global__ void by_arch(Pair*) {}";
            unsafe fn by_arch(pairs: *mut Pair);
        }
        fn main() {}
    "#;
    let project = Project::new("mismatches");
    project.write("src/main.rs", source).use_real_nvcc().set("KERNSMITH_ARCHS", "80,90");
    let parts = [
        "the accumulator has 32 bytes on the GPU but 8 on the host",
        "`Pair` has one layout on sm_80 and another on sm_90",
    ];
    assert_shows(&project.fails("build"), 2, &parts);
}

const SUSPECT: &str = r#"
#[kernsmith::elementwise("T x -> T y", "y == 2 * x")]
fn compared();

#[kernsmith::elementwise("T x -> T y", "y = twice(x)",
    preamble = "__device__ T twice(T x) { x *= 2; }")]
fn unreturned();

#[kernsmith::elementwise("T x -> T y", "int unused; y = x")]
fn harmless();

fn main() {}
"#;

#[test]
fn a_missing_return_and_a_statement_without_effect_are_warned_of_once() {
    let stderr = Project::new("warnings").write("src/main.rs", SUSPECT).succeeds("build").stderr;
    assert_eq!(stderr.matches("suspect_code").count(), 2, "{stderr}");
    assert!(stderr.contains("src/main.rs:2:40") && stderr.contains("src/main.rs:6:16"), "{stderr}");
}

#[test]
fn an_error_about_cupys_internals_or_a_placeholder_says_what_to_write() {
    let source = r##"
        #[kernsmith::elementwise("f32 x -> f32 y", "y = _raw_x[0]")]
        fn internal();
        #[kernsmith::elementwise("P p -> f32 y", "y = p.x", preamble = r#"#include "p.h""#)]
        fn one_letter();
        fn main() {}
    "##;
    let project = Project::new("hints");
    project.write("src/main.rs", source).write("p.h", "struct P { float x; };");
    assert_shows(&project.fails("build"), 2, &["declare the parameter `raw`", "types(P = [P])"]);
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn an_option_that_nvcc_refuses_is_one_error_at_that_option() {
    let source = r#"
        #[kernsmith::elementwise("f32 x -> f32 y", "y = x", options = ["-O3", "--bogus"])]
        fn unknown();
        #[kernsmith::elementwise("f32 x -> f32 y", "y = x", options = ["-Xcompiler", "-fbogus"])]
        fn passed_on();
        #[kernsmith::elementwise("f32 x -> f32 y", "y = x")]
        fn innocent();
        fn main() {}
    "#;
    let project = Project::new("bad_options");
    let errors = project.write("src/main.rs", source).use_real_nvcc().fails("build");
    assert_shows(&errors, 2, &["src/main.rs:2:79", "src/main.rs:4:86"]);
}

#[test]
fn a_name_that_the_analysis_cannot_have_seen_is_an_error_and_not_a_wrong_result() {
    let source = r#"
        #[kernsmith::elementwise("i64 x -> i64 y", "y = x + POSITION")]
        fn position();
        #[kernsmith::elementwise("i64 x -> i64 y", "y = x + LOOP.get()[0]")]
        fn coordinate();
        kernsmith::reduction! { fn index("i64 x -> i64 y", map = "x + INDEX", reduce = "a + b"); }
        fn main() {}
    "#;
    let project = Project::new("withheld");
    project.write("src/main.rs", source).set("CXXFLAGS", "-DPOSITION=i -DLOOP=_ind -DINDEX=_index");
    let errors = project.fails("build");
    for place in ["src/main.rs:2:52", "src/main.rs:4:52", "src/main.rs:6:66"] {
        assert!(errors.contains(place), "{errors}");
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn each_architecture_takes_its_own_branch_however_the_test_is_written() {
    let source = r#"
        #[kernsmith::elementwise("f32 x -> f32 y", "
            #if 860 <= __CUDA_ARCH__
            only_for_the_newer;
            #endif
            y = x")]
        fn branching();
        fn main() {}
    "#;
    let project = Project::new("branches");
    project.write("src/main.rs", source).use_real_nvcc().set("KERNSMITH_ARCHS", "80,86");
    assert_shows(&project.fails("build"), 1, &["\"only_for_the_newer\" is undefined"]);
}
