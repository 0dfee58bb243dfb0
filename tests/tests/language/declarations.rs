//! A declaration works wherever an item can stand, under whatever names its author chose.
#![deny(warnings)]

use kernsmith::{Array, Compiled, Element, Result, elementwise, reduction};

fn array<T: Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

mod first {
    #[kernsmith::elementwise(
        "i32 x -> i32 y",
        "y = helper(x)",
        preamble = "__device__ __noinline__ inline int helper(int x) { return x + 1; }"
    )]
    pub(crate) fn step();

    #[kernsmith::elementwise("i32 x -> i32 y", "y = -x")]
    pub(crate) fn negate();
}

mod second {
    use kernsmith::elementwise as kernel;

    #[kernel(
        "i32 x -> i32 y",
        "y = helper(x)",
        preamble = "__device__ __noinline__ inline int helper(int x) { return x + 2; }"
    )]
    pub(crate) fn step() {}

    #[kernel("i32 x -> i32 y", "y = -x")]
    pub(crate) fn negate();
}

#[test]
fn kernels_and_helpers_of_one_name_stay_apart() -> Result<()> {
    assert_eq!(first::step(10)?.item()?, 11);
    assert_eq!(second::step(10)?.item()?, 12);
    Ok(())
}

#[test]
fn the_same_kernel_links_twice() -> Result<()> {
    assert_eq!(first::negate(&second::negate(&array(&[1, -2]))?)?.to_vec()?, [1, -2]);
    Ok(())
}

#[test]
fn a_body_is_text_to_the_templates() -> Result<()> {
    #[elementwise(
        "i32 x -> i32 y",
        r#"int t[1][2] = {{PAIR(x)}}; /* {% raw %} {# naïve 核 #} */
           y = t[0][1] + sizeof("{{ x }}") // and no semicolon"#,
        preamble = "#define PAIR(v) v, 2 * v // doubled"
    )]
    fn braces();

    assert_eq!(braces(5)?.item()?, 18);
    Ok(())
}

macro_rules! scaled_sum {
    ($(#[$attribute:meta])* $vis:vis $name:ident, $ty:ty, $operator:tt, $factor:expr) => {
        reduction! {
            $(#[$attribute])*
            $vis fn $name("T x -> T y", map = concat!("x * ", $factor),
                reduce = stringify!(a $operator b), types(T = [$ty]));
        }
    };
}

scaled_sum!(
    /// Twice the sum.
    doubled_sum, i64, +, 2
);

#[test]
fn macro_rules_may_write_declarations() -> Result<()> {
    assert_eq!(doubled_sum(&array(&[1, 2, 3]), ..)?.item()?, 12);
    Ok(())
}

#[test]
fn a_false_cfg_hides_even_a_broken_kernel() -> Result<()> {
    #[cfg(not(test))]
    #[elementwise("T x -> T y", "not C++")]
    fn total();

    reduction! {
        #[cfg(not(test))]
        fn total("not a signature");
        #[cfg(test)]
        fn total("i32 axes -> i32 y", reduce = "a + b");
    }

    assert_eq!(total(&array(&[4, 5]), 0)?.item()?, 9);
    Ok(())
}

#[test]
fn parameters_may_have_names_that_rust_or_the_call_forms_use() -> Result<()> {
    const N: usize = 2;

    #[elementwise(
        "i32 in, i32 N, i32 n, i32 v, i32 V, i32 self, scalar i32 shape, i32 _m, i32 size -> i32 out, i32 type",
        "out = in + 2 * N + 3 * n + 4 * v + 5 * V; type = self * shape + _m - size"
    )]
    fn r#match();

    let (mut out, mut other) = (array(&[0; N]), array(&[0; N]));
    r#match::over([N], &array(&[1, 2]), 10, 100, 1000, 10000, 6, 7, 8, 9, &mut out, &mut other)?;
    assert_eq!((out.to_vec()?, other.to_vec()?), (vec![54321, 54322], vec![41, 41]));
    Ok(())
}

#[elementwise("S x, T y -> U out", "out = U(x) * U(y)", types((S, T, U) = [(f32, f32, f32), (u8, f32, f64)]))]
fn mul();

#[test]
fn types_are_inferred_from_those_compiled() -> Result<()> {
    fn twice<S: Element, U: Element>(x: &Array<S>) -> Result<Vec<U>>
    where
        mul: Compiled<(S, f32, U)>,
    {
        mul::<S, f32, U>(x, 2.0)?.to_vec()
    }

    mul::preload()?;
    let wide = mul(&array(&[3u8]), 0.5)?.to_vec()?;
    assert_eq!((size_of_val(&wide[0]), wide[0]), (8, 1.5));
    assert_eq!(twice(&array(&[1.5f32]))?, [3.0]);
    Ok(())
}

#[test]
fn strings_and_headers_may_be_files() -> Result<()> {
    #[elementwise("i32 x -> i32 y", "y = triple(x)", preamble = include_str!("../kernels/triple.cuh"))]
    fn pasted();

    #[elementwise(
        "i32 x -> i32 y",
        "y = triple(x)",
        preamble = "#include \"tests/kernels/triple.cuh\""
    )]
    fn included();

    assert_eq!(pasted(&included(2)?)?.item()?, 18);
    Ok(())
}

#[test]
fn a_body_that_only_nvcc_accepts_builds_and_says_why_on_the_host() {
    #[allow(deprecated)]
    #[elementwise("u32 x -> u32 y", r#"asm("brev.b32 %0, %1;" : "=r"(y) : "r"(x))"#)]
    fn reverse_bits();

    let x = array(&[6]);
    match reverse_bits(&x) {
        Ok(y) => {
            assert_eq!((x.device().is_cuda(), y.to_vec()), (true, Ok(vec![6u32.reverse_bits()])))
        }
        Err(error) => {
            assert!(x.device().is_host() && error.to_string().contains("brev.b32"), "{error}")
        }
    }
}
