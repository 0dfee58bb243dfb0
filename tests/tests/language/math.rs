use kernsmith::{Result, elementwise};
use kernsmith_tests::samples::vector;

/// Declares `evaluate`, whose element `i` is the `i`th expression, and the table itself.
macro_rules! expressions {
    ($($code:literal => $value:expr,)*) => {
        #[elementwise("float64 one, int32 k -> float64 y",
            concat!("int n = 0;", $("if (i == n++) y = ", $code, ";"),*))]
        fn evaluate();

        const EXPRESSIONS: &[(&str, f64)] = &[$(($code, $value)),*];
    };
}

// `one` is 1.0 and `k` is 7, which the compilers cannot know.
expressions! {
    "rsqrt(one / 4)" => 2.0,
    "rcbrt(8 * one)" => 0.5,
    "exp10(2 * one)" => 100.0,
    "sinpi(1e15 * one)" => 0.0,
    "sinpi(one / 6)" => 0.5,
    "cospi(one * 2 / 3)" => -0.5,
    "erfinv(one / 4)" => 0.22531205501217808,
    "erfinv(-0.9 * one)" => -1.163087153676674,
    "erfcinv(1e-200 * one)" => 21.374783049026252,
    "erfcx(2 * one)" => 0.2553956763105057,
    "erfcx(30 * one)" => 0.018795888861416758,
    "normcdf(-one)" => 0.15865525393145707,
    "normcdfinv(0.975 * one)" => 1.9599639845400536,
    "cyl_bessel_i0(3 * one)" => 4.8807925858650245,
    "cyl_bessel_i1(-30 * one)" => -768532038938.957,
    "norm3d(2 * one, 3, 6)" => 7.0,
    "rhypot(3 * one, 4)" => 0.2,
    "sqrt(k)" => 2.6457513110645907,
    "pow(k, 2)" => 49.0,
    "pow(2.f, k)" => 128.0,
    "fmax(one, k)" => 7.0,
    "max(k, 7.5f)" => 7.5,
    "min(-k, 1LL)" => -7.0,
    "max(CUDART_NAN, one)" => 1.0,
    "min(one, CUDART_NAN_F)" => 1.0,
    "abs(-one / 2)" => 0.5,
    "CUDART_PIO2 / M_PI" => 0.5,
    "_floor_divide(-k, 2)" => -4.0,
    "_floor_divide(k, k - 7)" => 0.0,
    "_floor_divide(-one, 4)" => -1.0,
    "__float2int_rn(2.5f * one)" => 2.0,
    "__float2int_rd(-0.5f * one)" => -1.0,
    "__float2int_rz(1e20f * one)" => 2147483647.0,
    "__double2uint_ru(-one)" => 0.0,
    "__int2float_rd(16777212 + k)" => 16777218.0,
    "__int2float_ru(16777210 + k)" => 16777218.0,
    "__double2float_rz(-1e300 * one) == -FLT_MAX" => 1.0,
    "__float_as_int(one)" => 1065353216.0,
    "__saturatef(k)" => 1.0,
    "__fmul_rn(k, 0.5f)" => 3.5,
    "__clz(k - 7) + __ffs(8 * k) + __popcll(-k)" => 98.0,
    "__byte_perm(0x03020100, k, 0x1234)" => 16909063.0,
    "__umulhi(1u << 31, k)" => 3.0,
    "__funnelshift_l(1u << 31, k, 1)" => 15.0,
    "make_float3(1, 2, k).z + sizeof(int4)" => 23.0,
    "cuda::std::numeric_limits<short>::max()" => 32767.0,
}

#[test]
fn cudas_library_gives_the_known_values() -> Result<()> {
    let found = evaluate(&vector(&[1.0; EXPRESSIONS.len()]), 7)?.to_vec()?;
    for (found, (code, value)) in found.into_iter().zip(EXPRESSIONS) {
        assert!((found - value).abs() <= 1e-14 * value.abs(), "{code} is {found}, not {value}");
    }
    Ok(())
}
