use kernsmith::{Result, bf16, elementwise};
use kernsmith_tests::samples::vector;

kernsmith_kernels::import!(cast; i32, bf16);

/// What `cast` does, without the code for every other pair of these types.
#[elementwise("T x -> bfloat16 y", "y = x", types(T = [u32, i64, u64]))]
fn narrow();

/// Rounds to eight significant bits, with ties to even.
fn rounded(x: i128) -> f64 {
    let unit = 1 << (128 - x.abs().leading_zeros()).saturating_sub(8);
    let (whole, rest) = (x.div_euclid(unit), x.rem_euclid(unit));
    let goes_up = 2 * rest > unit || 2 * rest == unit && whole % 2 != 0;
    ((whole + i128::from(goes_up)) * unit) as f64
}

#[test]
fn an_integer_is_rounded_to_bf16_once() -> Result<()> {
    assert_eq!(cast::<_, bf16>(&vector(&[33_685_505]))?.item()?.to_f64(), 33_816_576.0);

    // Each side of ties and of powers of two, at every size and under either sign.
    let marks = (0..64).flat_map(|shift| [1, 257, 259, 511].map(|mark: i128| mark << shift));
    let all = Vec::from_iter(marks.flat_map(|x| [x - 1, x, x + 1]).flat_map(|x| [x, -x]));
    macro_rules! check {
        ($ty:ty, $kernel:expr) => {
            let values = Vec::from_iter(all.iter().filter_map(|&x| <$ty>::try_from(x).ok()));
            for (found, x) in $kernel(&vector(&values))?.to_vec()?.into_iter().zip(values.clone()) {
                assert_eq!(found.to_f64(), rounded(x.into()), "{x}");
            }
        };
    }
    check!(i32, cast::<_, bf16>);
    check!(u32, narrow);
    check!(i64, narrow);
    check!(u64, narrow);
    Ok(())
}
