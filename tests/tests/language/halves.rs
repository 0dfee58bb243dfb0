use kernsmith::{Result, bf16, elementwise, f16};
use kernsmith_tests::samples::{array, assert_close, vector};

#[elementwise("S x -> T y", "y = x", types((S, T) = [(f16, f32), (bf16, f32), (f32, f16), (f32, bf16), (f64, f16), (f64, bf16)]))]
fn convert();

macro_rules! conversions {
    ($test:ident, $half:ty) => {
        #[test]
        fn $test() -> Result<()> {
            let every = Vec::from_iter((0..=u16::MAX).map(<$half>::from_bits));
            let wide = convert::<$half, f32>(&vector(&every))?.to_vec()?;
            for (half, wide) in every.iter().zip(&wide) {
                assert!(
                    wide.to_bits() == half.to_f32().to_bits() || half.is_nan() && wide.is_nan()
                );
            }

            // Rounding changes at the midpoint of two neighbours.
            let midpoints = wide.windows(2).map(|pair| pair[0] + (pair[1] - pair[0]) / 2.0);
            let near = midpoints
                .chain([65520.0, f32::MAX, -0.0])
                .flat_map(|x| [x.next_down(), x, x.next_up()]);
            let near = Vec::from_iter(near);
            for (x, narrow) in near.iter().zip(convert::<f32, $half>(&vector(&near))?.to_vec()?) {
                let expected = <$half>::from_f32(*x);
                assert!(
                    narrow.to_bits() == expected.to_bits() || x.is_nan() && narrow.is_nan(),
                    "{x}"
                );
            }

            // By way of the nearest f32, these would both become ties.
            let step = <$half>::EPSILON.to_f64();
            let x = vector(&[1.0 + 0.5 * step + 1e-12, 1.0 + 1.5 * step - 1e-12, 1e300]);
            let above_one = <$half>::ONE + <$half>::EPSILON;
            assert_eq!(
                convert::<f64, $half>(&x)?.to_vec()?,
                [above_one, above_one, <$half>::INFINITY]
            );
            Ok(())
        }
    };
}
conversions!(every_f16_converts_exactly_and_rounds_to_even, f16);
conversions!(every_bf16_converts_exactly_and_rounds_to_even, bf16);

#[elementwise("T x -> float64 y", "
    T sum = 1, copy = x;
    sum += x; sum *= 2.0; sum -= 1; sum++;
    (x > 0 ? copy : sum) = 4;
    const double all[] = {
        x * 40000 * x, sum, copy, x > 0 ? x : 0, x < 0 ? 0.1 : x, x > 0 ? x / 4 : x, RELU(-x),
        same(x > 0 ? x : copy, x), max(x, 0.5), min(x, 2), pow(x, 2), pow(2.0, x), fmax(x, 0),
        atan2(x, 1), fma(x, x, 1), sqrt(abs(x)), double(isnan(x) + (signbit(x) != 0)),
        nextafter(T(0), x) * x > 0 ? 1.0 : 0.0, double(int(x)), bfloat16(float16(x)),
    };
    y = all[i];",
    preamble = "
        #define RELU(v) ((v) > 0 ? (v) : 0)
        template <class V> __device__ V same(V a, V) { return a; }",
    types(T = [f16, bf16]))]
fn mix();

#[test]
fn halves_mix_with_any_number_and_compute_in_float() -> Result<()> {
    let mut y = array::<f64>(&[20], &[0.0; 20]);
    for x in [2.5f64, -1.5] {
        let (sum, copy, third, fourth) =
            if x > 0.0 { (7.0, 4.0, x, x / 4.0) } else { (4.0, x, 0.1, x) };
        let relu = x.max(0.0);
        let expected = [
            40000.0 * x * x,
            sum,
            copy,
            relu,
            third,
            fourth,
            relu - x,
            x,
            x.max(0.5),
            x.min(2.0),
            x * x,
            x.exp2(),
            relu,
            x.atan(),
            x * x + 1.0,
            x.abs().sqrt(),
            f64::from(x < 0.0),
            1.0,
            x.trunc(),
            x,
        ];
        let as_floats = |y: Vec<f64>| array::<f32>(&[20], &y);
        mix::into(f16::from_f64(x), &mut y)?;
        assert_close(&as_floats(y.to_vec()?), expected);
        mix::into(bf16::from_f64(x), &mut y)?;
        assert_close(&as_floats(y.to_vec()?), expected);
    }
    Ok(())
}

#[elementwise(
    "float16 x -> float16 y",
    "
    const __half h = __float2half(x);
    y = __hfma(h, h, __float2half(1.f));
    y += __half2float(x) + __bfloat162float(__float2bfloat16(0.5f));",
    preamble = "#include <cuda_fp16.h>"
)]
fn with_cuda_types();

#[test]
fn cudas_own_half_types_work_where_named() -> Result<()> {
    assert_close(&with_cuda_types(&array(&[2], &[3.0, -0.5]))?, [13.5, 1.25]);
    Ok(())
}
