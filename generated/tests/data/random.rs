//! Random arrays. Each bound on a statistic is about five standard deviations.

use kernsmith::{Float, Result, Rng};
use kernsmith_kernels::random::{integers, normal, uniform};

use crate::refusal;

const LEN: usize = 40_000;

/// Checks Kolmogorov's distance from `cdf`, and that neither neighbours nor a stream's draws correlate.
fn check_distribution(values: impl IntoIterator<Item = f64>, cdf: impl Fn(f64) -> f64) {
    let mut ranks = Vec::from_iter(values.into_iter().map(cdf));
    let root = (ranks.len() as f64).sqrt();
    for lag in [1, 32, 64] {
        let products = ranks.iter().zip(&ranks[lag..]).map(|(a, b)| (a - 0.5) * (b - 0.5));
        let correlation = 12.0 * products.sum::<f64>() / ranks.len() as f64;
        assert!(correlation.abs() < 5.0 / root, "a correlation of {correlation} at lag {lag}");
    }
    ranks.sort_by(f64::total_cmp);
    let gaps =
        ranks.iter().enumerate().map(|(k, rank)| (rank - k as f64 / ranks.len() as f64).abs());
    let distance = gaps.fold(0.0, f64::max);
    assert!(distance < 2.7 / root, "a distance of {distance}");
}

#[test]
fn each_element_is_the_documented_draw() -> Result<()> {
    let found = uniform::<f32>([3, 101], 9)?;
    assert_eq!(found.shape(), [3, 101]);
    for (at, value) in found.to_vec()?.into_iter().enumerate() {
        let mut rng = Rng::new(9, (at / 128 * 32 + at % 32) as u64);
        let words = [(); 4].map(|()| rng.next_u32());
        assert_eq!(value, (words[at / 32 % 4] >> 8) as f32 / 16_777_216.0);
    }
    assert_eq!(uniform::<f32>([], 9)?.item()?, found.to_vec()?[0]);
    assert_ne!(uniform::<f32>([], 10)?.item()?, found.to_vec()?[0]);
    assert_eq!(normal::<f64>([4, 0], 9)?.shape(), [4, 0]);
    Ok(())
}

#[test]
fn floats_have_their_distributions() -> Result<()> {
    let gauss = |x: f64| 0.5 * (1.0 + Float::erf(x / 2f64.sqrt()));
    check_distribution(uniform::<f32>([LEN], 1)?.to_vec()?.into_iter().map(f64::from), |x| x);
    check_distribution(uniform::<f64>([LEN], 2)?.to_vec()?, |x| x);
    check_distribution(normal::<f32>([LEN], 3)?.to_vec()?.into_iter().map(f64::from), gauss);
    check_distribution(normal::<f64>([LEN], 4)?.to_vec()?, gauss);
    Ok(())
}

#[test]
fn integers_are_unbiased_where_a_remainder_or_a_product_alone_is_not() -> Result<()> {
    for (low, high) in [(0, 3 << 30), (i64::MIN, 1 << 62)] {
        let (values, choices) = (integers([LEN], low, high, 5)?.to_vec()?, high.abs_diff(low));
        assert!(values.iter().all(|value| (low..high).contains(value)));
        let thirds = values.iter().filter(|value| value.abs_diff(low).is_multiple_of(3)).count();
        assert!(thirds.abs_diff(LEN / 3) < 470, "{thirds} are multiples of three");
        check_distribution(values.iter().map(|it| it.abs_diff(low) as f64), |x| x / choices as f64);
    }
    assert_eq!(integers([3], -7, -6, 0)?.to_vec()?, [-7; 3]);
    assert_eq!(
        refusal(integers([3], 2, 2, 0)),
        "integers: no integer is at least 2 and less than 2"
    );
    Ok(())
}
