use kernsmith::{Result, elementwise};
use kernsmith_tests::samples::vector;

#[elementwise("T x -> T y", "y = scale(x) + WIDTH + FIRST + uint64_t(M_PI)",
    preamble = "
        #pragma once
        #include <stdint.h>
        #ifdef NEVER_DEFINED
        #include <no/such/header.h>
        #endif
        #ifndef GUARD
        #define GUARD
        #define WIDTH sizeof(T)
        typedef unsigned long long uint64_t;
        struct Factor { T value; };
        extern \"C\" __device__ T scale(T x) { return x * Factor{10}.value; }
        #endif
        #ifdef SEEN
        #define FIRST 0
        #else
        #define FIRST 100
        #endif
        #define SEEN
        #undef M_PI
        #define M_PI 0",
    types(T = [i16, f64]), options = ["-std=c++11"])]
fn isolated();

#[test]
fn each_combination_of_types_has_the_preamble_to_itself() -> Result<()> {
    assert_eq!(isolated(1i16)?.item()?, 112);
    assert_eq!(isolated(1f64)?.item()?, 118.0);
    Ok(())
}

#[elementwise(
    "int32 x -> int32 y",
    "y = x * N + V(Loop) + int(T(M_PI))",
    options = ["-DN=4", "-D", "V(x)=x", "--define-macro=Loop=3", "-DM_PI=3.14f", "-DT=float"]
)]
fn with_macros();

#[test]
fn the_macros_of_options_reach_both_devices_and_only_the_users_code() -> Result<()> {
    assert_eq!(with_macros(2)?.item()?, 14);
    Ok(())
}

#[elementwise(
    "float32 x -> raw float32 y",
    "
    atomicAdd(&y[0], max(x, 1, 2) + max(x, 5.f));
    atomicAdd(Twice{&y[1]}, conj(x));",
    preamble = "
        template <class V> __device__ V conj(V x) { return x; }
        struct Twice { float* address; };
        __device__ float max(float a, float b, float c) { return max(max(a, b), c); }
        __device__ void atomicAdd(Twice to, float x) { atomicAdd(to.address, 2 * x); }"
)]
fn overloaded();

#[test]
fn a_preamble_overloads_the_library_without_hiding_it() -> Result<()> {
    let mut y = vector(&[0.0; 2]);
    overloaded::over([1], 3.0, &mut y)?;
    assert_eq!(y.to_vec()?, [8.0, 6.0]);
    Ok(())
}

#[elementwise(
    "int32 x -> int32 y",
    "y = helper(x)",
    preamble = "__device__ int helper(int x) { return x + 1; }"
)]
fn first();

#[elementwise(
    "int32 x -> int32 y",
    "y = helper(x)",
    preamble = "__device__ int helper(int x) { return x + 2; }"
)]
fn second();

#[test]
fn two_kernels_may_define_one_name_differently() -> Result<()> {
    assert_eq!((first(0)?.item()?, second(0)?.item()?), (1, 2));
    Ok(())
}
