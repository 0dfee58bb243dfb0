//! Finding nvcc, and what it is asked to make.

use kernsmith_build_tests::mock::{future_nvcc, old_nvcc, program_holds};
use kernsmith_build_tests::{Outcome, Project, adder, fatbin, main_calling};

fn project(name: &str) -> Project {
    let project = Project::new(name);
    project.write("src/main.rs", adder("a", 1) + &main_calling(&["a"]));
    project.set("KERNSMITH_ARCHS", "");
    project
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn without_a_gpu_the_default_is_a_cubin_for_each_generation_and_no_ptx() {
    let project = project("generations");
    project.write("src/main.rs", adder("a", 1) + &adder("uncalled", 2) + &main_calling(&["a"]));
    let smi = project.script("bin/nvidia-smi", "exit 9");
    project.set("PATH", format!("{}:{}", smi.parent().unwrap().display(), env!("PATH")));
    project.use_real_nvcc().succeeds("build");

    let nvcc = option_env!("REAL_NVCC").unwrap_or_default();
    let listed = Outcome::of(project.command(nvcc).arg("--list-gpu-code"), true).stdout;
    let lowest = ["sm_70", "sm_80", "sm_90", "sm_100", "sm_120"];
    let expected =
        lowest.map(|arch| if arch == "sm_70" && !listed.contains(arch) { "sm_75" } else { arch });
    let [members] = &fatbin::contents(&project.program())[..] else {
        panic!("the program does not carry exactly the kernel that it calls")
    };
    assert!(members.iter().all(|member| member.starts_with("sm_")), "{members:?}");
    for arch in expected.into_iter().filter(|arch| listed.contains(arch)) {
        assert!(members.contains(&arch.to_owned()), "{members:?}");
    }
    assert!(!members.contains(&"sm_86".to_owned()), "{members:?}");

    project.set("KERNSMITH_ARCHS", "compute_80;9.0a").succeeds("build");
    assert_eq!(fatbin::contents(&project.program()).concat(), ["sm_80", "sm_90"]);

    project.set("KERNSMITH_ARCHS", "90+ptx").succeeds("build");
    let mut members = fatbin::contents(&project.program()).concat();
    members.sort();
    assert_eq!(members, ["compute_90", "sm_90"]);
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn one_pass_of_the_front_end_gives_each_generation_the_code_that_its_own_would() {
    let raw = r##"kernsmith::raw_kernel! {
        source = "template <class T> __global__ void f(T* x) { *x = *x * *x + 1; }";
        options = ["--fmad=false"];
        unsafe fn f<T>(x: *mut T, types(T = [f32]));
    }
    fn main() -> kernsmith::Result<()> {
        unsafe { f::<f32>(kernsmith::Launch::new(1, 1), &mut kernsmith::Array::zeros([1])?) }
    }"##;
    compare_passes(&project("one_pass"));
    compare_passes(project("one_raw_pass").write("src/main.rs", raw));
}

fn compare_passes(project: &Project) {
    let nvcc = option_env!("REAL_NVCC").unwrap_or_default();
    let logged = format!(r#"echo "$*" >>"$project/log"; exec {nvcc:?} "$@""#);
    project.set("KERNSMITH_NVCC", project.script("nvcc", &logged));
    // A split run may number registers otherwise.
    project.set("KERNSMITH_CACHE_DIR", project.root.join("cache")).set("NUM_JOBS", "1");
    let cubins = |archs: &str| {
        project.write("log", "").set("KERNSMITH_ARCHS", archs).succeeds("build");
        let log = std::fs::read_to_string(project.root.join("log")).unwrap();
        assert_eq!(
            log.lines().filter(|run| run.contains("kernel.cu") && !run.ends_with("-E")).count(),
            1,
            "{log}"
        );
        fatbin::cubins(&project.program())
    };
    let shared = cubins("75,80,90");
    assert!(shared.len() == 3 && shared == ["75", "80", "90"].map(cubins).concat());
}

#[test]
fn flags_in_the_environment_do_not_change_results() {
    let project = Project::new("fast_math");
    let program = r#"
        #[kernsmith::elementwise("f32 x -> bool y", "y = isnan(x)")]
        fn is_nan();
        kernsmith::reduction! { fn max("f32 x -> f32 y", reduce = "a > b || a != a ? a : b"); }
        fn main() -> kernsmith::Result<()> {
            let x = kernsmith::Array::from_slice(&[1.0, f32::NAN, f32::INFINITY], [3])?;
            print!("{:?} {}", is_nan(&x)?.to_vec()?, max(&x, ..)?.item()?);
            Ok(())
        }"#;
    project.write("src/main.rs", program);
    project.set("CXXFLAGS", "-ffast-math -Ofast -ffinite-math-only -Wall -Werror");
    assert_eq!(project.succeeds("run").stdout, "[false, true, false] NaN");
}

#[test]
#[cfg_attr(unhideable_nvcc, ignore = "needs a machine without nvcc in a standard folder")]
fn a_missing_nvcc_is_a_warning_until_it_is_installed() {
    let project = project("awaited");
    for name in ["KERNSMITH_NVCC", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "PYTHONPATH", "HOME"] {
        project.set(name, "");
    }
    project.set("PATH", "/usr/bin:/bin").set("VIRTUAL_ENV", project.root.join("venv"));
    project.write("venv/lib/python3.12/site-packages/README", "");
    let wheel = "venv/lib/python3.12/site-packages/nvidia/cu13/bin";

    let first = project.succeeds("run");
    assert_eq!(first.stdout, "[1]");
    assert_eq!(first.stderr.matches("nvcc was not found").count(), 1, "{}", first.stderr);
    assert!(first.stderr.contains(wheel) && first.stderr.contains("/usr/local/cuda/bin"));
    assert!(!project.was_compiled(&project.succeeds("build")));

    // Package managers keep the date at which a file was packed.
    let nvcc = std::fs::File::open(future_nvcc(&project, &format!("{wheel}/nvcc"))).unwrap();
    nvcc.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(!project.succeeds("build").stderr.contains("nvcc was not found"));
    assert!(program_holds(&project, "sm_180"));
}

#[test]
fn a_toolkit_newer_than_any_known_builds_for_what_it_lists() {
    let project = project("future");
    project.set("KERNSMITH_NVCC", future_nvcc(&project, "nvcc")).succeeds("build");
    assert!(program_holds(&project, "code=[sm_120,sm_180,sm_190]"));

    let smi = project.script("bin/nvidia-smi", "echo 18.1");
    project.set("PATH", format!("{}:{}", smi.parent().unwrap().display(), env!("PATH")));
    project.set("KERNSMITH_ARCHS", "native").succeeds("build");
    assert!(program_holds(&project, "code=[sm_181]"));

    let error = project.set("KERNSMITH_ARCHS", "90").fails("build");
    assert!(error.contains("cannot compile for 90; nvcc 19.4 has 120, 180, 181, 190"), "{error}");
}

#[test]
fn a_demand_that_cannot_be_met_is_an_error() {
    let project = project("demands");
    let error = project.set("KERNSMITH_REQUIRE_CUDA", "TRUE").fails("build");
    assert!(error.contains("KERNSMITH_REQUIRE_CUDA is set, but"), "{error}");
    let error = project.set("KERNSMITH_NVCC", "/no/such/nvcc").fails("build");
    assert!(error.contains("KERNSMITH_NVCC=/no/such/nvcc"), "{error}");
    let error = project.set("KERNSMITH_NVCC", old_nvcc(&project, "nvcc")).fails("build");
    assert!(error.contains("is release 12.0, and 12.1 is the oldest"), "{error}");
    let error = project.set("CXX", "/no/such/c++").fails("build");
    assert!(error.contains("needs GCC or Clang"), "{error}");
    let error = project.set("KERNSMITH_CACHE_DIR", "cache").fails("build");
    assert!(error.contains("KERNSMITH_CACHE_DIR=cache: expected an absolute path"), "{error}");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_host_compiler_that_nvcc_rejects_is_named_with_the_remedy() {
    let project = project("too_new");
    let compiler = project.script("g++", r#"exec g++ -U__GNUC__ -D__GNUC__=99 "$@""#);
    project.use_real_nvcc().set("KERNSMITH_ARCHS", "90").set("NVCC_CCBIN", compiler);
    let error = project.fails("build");
    assert!(error.contains("set NVCC_CCBIN") && error.contains("unsupported GNU"), "{error}");
}

#[test]
fn the_scripts_pass_over_an_nvcc_that_is_too_old() {
    let project = Project::new("scripts");
    project.write("scripts/toolkit.sh", include_str!("../../../../scripts/toolkit.sh"));
    // Whatever the script decides, it has nothing to download.
    future_nvcc(&project, ".toolkit/nvidia/cu13/bin/nvcc");
    old_nvcc(&project, "old/bin/nvcc");
    let recent = future_nvcc(&project, "recent/bin/nvcc");
    let mut shell = project.command("bash");
    shell.args(["-euc", r#"source "$0"; printf %s "$KERNSMITH_NVCC""#]);
    shell.arg(project.root.join("scripts/toolkit.sh"));
    shell.envs([("KERNSMITH_NVCC", ""), ("KERNSMITH_ARCHS", "90")]);
    shell.env("CUDA_HOME", project.root.join("old")).env("CUDA_PATH", project.root.join("recent"));
    assert_eq!(Outcome::of(&mut shell, true).stdout, recent.to_string_lossy());
}

#[test]
fn repointing_a_link_to_a_toolkit_rebuilds() {
    let project = project("repointed");
    let toolkits = ["old", "first", "second"];
    for (name, write) in toolkits.into_iter().zip([old_nvcc, future_nvcc, future_nvcc]) {
        let nvcc = write(&project, &format!("{name}/bin/nvcc"));
        let script = std::fs::read_to_string(&nvcc).unwrap();
        std::fs::write(nvcc, script.replace(r#"echo "$*""#, &format!("echo made-by-{name}")))
            .unwrap();
        project.write(&format!("{name}/nvvm/README"), "");
    }
    let point = |link: &str, target: &str| {
        Outcome::of(project.command("ln").args(["-sfn", target, link]), true);
    };
    // Debian's alternatives make such a chain.
    point("cuda", "alternative");
    point("alternative", "old");
    project.set("KERNSMITH_NVCC", "").set("CUDA_HOME", project.root.join("cuda"));
    project.set("KERNSMITH_CACHE_DIR", project.root.join("cache"));
    future_nvcc(&project, "fallback/bin/nvcc");
    project.set("CUDA_PATH", project.root.join("fallback")).succeeds("build");

    for name in &toolkits[1..] {
        point("alternative", name);
        project.succeeds("build");
        assert!(program_holds(&project, &format!("made-by-{name}")), "{name}");
    }
    assert!(!project.was_compiled(&project.succeeds("build")));
}
