use std::path::Path;

use kernsmith_abi::Role;

use super::*;
use crate::{Param, ParamType, RawSource, RawSpec};

fn of(body: &str, preamble: &str, options: &str) -> Analysis {
    let options: Vec<_> = options.split_whitespace().map(str::to_owned).collect();
    let x = Param { name: "x".into(), ty: ParamType::Placeholder(0), role: Role::Input };
    let y = Param { name: "y".into(), role: Role::Output, ..x.clone() };
    analyse(&[("body", body), ("preamble", preamble)], &options, &mut [x, y], &["T".into()])
}

#[test]
fn what_cannot_be_seen_through_uses_everything() {
    for (preamble, options) in [
        ("#include \"at.h\"", ""),
        ("#define H \"at.h\"\n#include H", ""),
        ("/* why */ #include \"at.h\"", ""),
        ("#inc\\\nlude \"at.h\"", ""),
        ("%:include \"at.h\"", ""),
        ("#define AT _in##dex", ""),
        ("#define AT _in %:%: dex", ""),
        ("", "-DAT=_in##dex"),
        ("", "--pre-include=at.h"),
    ] {
        let found = of("y = AT", preamble, options);
        let reads = [found.reads_position, found.reads_coordinates, found.reads_index];
        let rest = [found.reads_result_index, found.reads_architecture, found.constant_loads];
        assert_eq!([reads, rest], [[true; 3]; 2], "{preamble}{options}");
    }
}

#[test]
fn a_name_counts_wherever_a_macro_could_put_it() {
    assert!(of("y = AT", "#define AT \\\n i", "").reads_position);
    assert!(of("y = AT", "", "-DAT=i").reads_position);
    assert!(of("y = AT", "", "-Xcompiler -DAT=i").reads_position);
    assert!(of("y = _in\\\ndex", "", "").reads_index);
    assert!(of("puts(R\"(\")\"); y = i", "", "").reads_position);
    assert!(of("y = _ind.get()[0]", "", "").reads_coordinates);

    let plain = of("y = _ind.size() // i", "#include <cmath>\n#define N 1\nint f(int i);", "-DM=2");
    assert!(!plain.reads_position && !plain.reads_coordinates && !plain.constant_loads);
}

#[test]
fn constant_loads_are_noticed_wherever_they_are() {
    assert!(of("y = __ldg(&t[i])", "", "").constant_loads);
    assert!(of("", "", "-DLOAD=__ldg").constant_loads);
    assert!(of("", "float first(const float* __restrict__ x);", "").constant_loads);
}

#[test]
fn only_code_that_can_differ_costs_more_runs_of_nvcc() {
    for (code, expected) in [
        ("#define N 2\nstruct A { float v[N]; }; // #if", (false, false)),
        ("#ifdef __CUDA_ARCH__\n#elif defined(__CUDA_ARCH__)\n#endif", (true, false)),
        ("#if 1000 <= __CUDA_ARCH__\n#endif", (true, true)),
        ("int f() { return (__CUDA_ARCH__) / 10; }", (true, true)),
    ] {
        let found = of("", code, "");
        assert_eq!((found.differs_by_compiler, found.reads_architecture), expected, "{code}");
    }
}

#[test]
fn a_raw_kernel_shares_passes_only_if_all_its_files_were_seen() {
    let spec =
        RawSpec { source: RawSource::File("k/a.cu".into()), options: vec![], kernels: vec![] };
    let reads = |header: &str| {
        let files = [(Path::new("k/a.cu"), "#include \"b.h\""), (Path::new("k/b.h"), header)];
        analyse_raw(&spec, &files).reads_architecture
    };
    assert!(!reads("#include <stdint.h>"));
    assert!(reads("#if 900 < __CUDA_ARCH__") && reads("#include <nv/target>"));
    assert!(analyse_raw(&spec, &[]).reads_architecture);
}

#[test]
fn code_that_can_reach_std_is_noticed() {
    assert!(!of("y = exp(x) // as std::exp", "", "").uses_std);
    assert!(of("y = std::max(x, x)", "", "").uses_std);
    assert!(of("", "#include <algorithm>", "").uses_std && of("", "", "-DMAX=std::max").uses_std);
}

#[test]
fn a_call_in_the_preamble_is_no_declaration() {
    let cost = |code: &str| of("y = f(x)", &format!("float f(float x) {{ {code} }}"), "").cost;
    assert_eq!(cost("return fabsf(x);"), Cost::Cheap);
    assert_eq!(cost("return expf(x);"), Cost::Light);
    assert_eq!(cost("if (x) {} else atomicAdd(&n, 1);"), Cost::Light);
    assert_eq!(cost("while (x) {}"), Cost::Looping);
}

#[test]
fn a_name_brings_its_part_of_the_prelude() {
    use PreludePart::*;
    let parts = |body| Vec::from_iter(of(body, "__device__ int one();", "").prelude);
    assert_eq!(parts("int half = 2; y = exp(y) / half; // not complex"), []);
    assert_eq!(parts("y = CUDART_PI"), [Constants]);
    assert_eq!(parts("half h = y"), [CudaHalf]);
    assert_eq!(parts("y = __float2half(y)"), [CudaHalf, Intrinsics]);
    assert_eq!(parts("float3 v; int32_t k"), [Vectors]);
}

#[test]
fn an_inputs_address_is_noticed_unless_it_only_reads_the_bits() {
    let is_noticed = |body| of(body, "", "").addressed_inputs.contains_key("x");
    for body in [
        "y = (size_t)&x",
        "y = (&x)[1]",
        "y = *(&x + 1)",
        "const T* p = &x",
        "y = f(1, &x)",
        "y = reinterpret_cast<size_t>(&x)",
        "y = *((const T*)&x + 1)",
    ] {
        assert!(is_noticed(body), "{body}");
    }
    for body in [
        "y = y & x",
        "y = (y) & x",
        "y = y && x",
        "y = *(int*)&x",
        "y = *reinterpret_cast<const int*>(&x)",
        "memcpy(&y, &x, 4)",
        "[&y, &x] { y = x; }()",
    ] {
        assert!(!is_noticed(body), "{body}");
    }
}

#[test]
fn an_output_is_overwritten_only_if_every_path_assigns_it_first() {
    for body in [
        "y = x",
        "T t = v.y; t = y = 0; y += x;",
        "if (x) { y = 1; return; } else if (x < 0) y = 2; else { y = 3; }",
        "T s = 0; for (int k = 0; k < 3; ++k) { if (k) break; s += k; } y = s",
    ] {
        assert!(!of(body, "#define N 2", "").updates_outputs, "{body}");
    }
    for (body, preamble) in [
        ("", ""),
        ("y += x", ""),
        ("y = y + x", ""),
        ("y == x", ""),
        ("if (x) y = 1", ""),
        ("if (x) y = 1; else ;", ""),
        ("if (x) return; y = 1", ""),
        ("if (x) continue; y = 1", ""),
        ("while (x) y = 1;", ""),
        ("switch (x) { case 0: f(); y = 1; }", ""),
        ("{ T y = 1; }", ""),
        ("y = OLD", "#define OLD y"),
        ("SKIP; y = 1", "#define SKIP if (x) return"),
        ("y = 1", "struct V { void operator=(int); };"),
        ("y = 1", "#include \"a.h\""),
        (") } y = (", ""),
    ] {
        assert!(of(body, preamble, "").updates_outputs, "{body}");
    }
}

#[test]
fn whatever_may_make_a_reference_is_noticed() {
    for body in ["y = t[i & 7] + (x & m)", "if (a && b) y = t[0] & m", "y &= a & ~b", "f([&] {})"] {
        assert!(of(body, "", "").takes_no_references, "{body}");
    }
    for (body, preamble) in [
        ("y = (&t[0])[1]", ""),
        ("y = *((const float*)&t[0] + 1)", ""),
        ("const T& r = t[0]", ""),
        ("auto&& r = t[0]", ""),
        ("y = *bitand t[0]", ""),
        ("decltype(t[0]) r = t[0]", ""),
        ("auto both = std::minmax(t[0], t[1])", ""),
        ("y = next(t[0])", "T next(T const& r);"),
        ("y = keep(t[0]).r", "template <class A> Ref<A> keep(A&& a);"),
        ("y = AT t[0]", "#define AT *"),
        ("y = t[0]", "#include <cmath>"),
    ] {
        assert!(!of(body, preamble, "").takes_no_references, "{body}");
    }
}
