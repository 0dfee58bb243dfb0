//! Runs, distinct values, sums of groups, and counts.

use std::collections::BTreeMap;

use fastrand::Rng;
use kernsmith::{Array, Result, bf16};
use kernsmith_kernels::{
    add_reduceat, bincount, histogram, runs, segmented_sum, unique, unique_counts, unique_inverse,
};
use kernsmith_tests::layouts::coordinates;

use crate::{arranged, fault, refusal, vector};

#[test]
fn runs_give_offsets_for_a_segmented_kernel() -> Result<()> {
    let rng = &mut Rng::with_seed(5);
    for (len, change) in [(0, 1), (1, 1), (9000, 1), (9000, 3), (9000, 500)] {
        let mut key = 0;
        let data = Vec::from_iter((0..len).map(|_| {
            key ^= i32::from(rng.u32(..change) == 0) << rng.u32(..32);
            key
        }));
        let (keys, offsets) = runs(&vector(&data))?;
        let groups = || data.chunk_by(|a, b| a == b);
        assert_eq!(keys.to_vec()?, Vec::from_iter(groups().map(|run| run[0])));
        let lengths = segmented_sum(&Array::full([len], 1i64)?, &offsets)?;
        assert_eq!(lengths.to_vec()?, Vec::from_iter(groups().map(|run| run.len() as i64)));
    }
    let columns = Array::from_slice(&[true, true, true, false], [2, 2])?;
    assert_eq!(runs(columns.t())?.1.to_vec()?, [0, 3, 4]);
    Ok(())
}

#[test]
fn unique_agrees_with_an_ordered_map() -> Result<()> {
    let rng = &mut Rng::with_seed(6);
    for (shape, most) in [([4, 5], 3), ([90, 100], 50), ([90, 100], 1 << 40)] {
        let x = arranged(rng, &shape, |rng| rng.i64(-most..most)).view().to_owned()?;
        let (data, mut counted) = (x.t().to_vec()?, BTreeMap::new());
        data.iter().for_each(|&value| *counted.entry(value).or_insert(0) += 1);
        let expected: (Vec<i64>, Vec<i64>) = counted.into_iter().unzip();

        let (values, counts) = unique_counts(x.t())?;
        assert_eq!((values.to_vec()?, counts.to_vec()?), expected);
        assert_eq!(unique(&x)?.to_vec()?, expected.0);
        let (again, inverse) = unique_inverse(x.t())?;
        assert_eq!((again.to_vec()?, inverse.shape()), (expected.0.clone(), x.t().shape()));
        assert_eq!(
            Vec::from_iter(inverse.to_vec()?.iter().map(|&at| expected.0[at as usize])),
            data
        );
        record!(unique(x; return_counts = true) => values, counts);
        record!(unique(x.t().to_owned()?; return_inverse = true) => again, inverse);
    }
    let (values, inverse) = unique_inverse(&Array::<f64>::zeros([2, 0])?)?;
    assert_eq!((values.shape(), inverse.shape()), (&[0][..], &[2, 0][..]));
    Ok(())
}

#[test]
fn the_zeros_are_one_value_and_the_nans_another() -> Result<()> {
    let data = [f32::NAN, 0.0, f32::INFINITY, -f32::NAN, -0.0, f32::NEG_INFINITY, 1e-45];
    let x = vector(&data);
    let (values, counts) = unique_counts(&x)?;
    assert_eq!(format!("{:?}", values.to_vec()?), "[-inf, 0.0, 1e-45, inf, NaN]");
    assert_eq!(counts.to_vec()?, [1, 2, 1, 1, 2]);
    record!(unique(x; return_counts = true) => values, counts);
    assert_eq!(unique_inverse(&vector(&data.map(f64::from)))?.1.to_vec()?, [4, 1, 3, 4, 1, 0, 2]);
    assert_eq!(unique(&vector(&data.map(bf16::from_f32)))?.len(), 4);
    Ok(())
}

#[test]
fn groups_of_rows_are_summed_and_empty_ones_are_zero() -> Result<()> {
    let rng = &mut Rng::with_seed(7);
    let bounds = [2, 2, 3, 40, 40, 299];
    for shape in [&[300][..], &[300, 7], &[300, 2, 3]] {
        let x = arranged(rng, shape, |rng| rng.i32(..));
        let sums = add_reduceat(x.view(), &vector(&bounds))?;
        assert_eq!(sums.shape(), [&[5], &shape[1..]].concat());
        let expected = coordinates(sums.shape()).map(|at| {
            let rows = bounds[at[0]] as usize..bounds[at[0] + 1] as usize;
            rows.map(|row| i64::from(x.at(&[&[row], &at[1..]].concat()))).sum::<i64>()
        });
        assert_eq!(sums.to_vec()?, Vec::from_iter(expected));
        record!(add_reduceat(x.view().to_owned()?, vector(&bounds)) => sums);
    }
    let x = Array::<f32>::zeros([3, 2])?;
    assert_eq!(add_reduceat(&x, &vector(&[1i64]))?.shape(), [0, 2]);
    assert_eq!(add_reduceat(&Array::<f32>::zeros([0, 2])?, &vector(&[0, 0]))?.to_vec()?, [0.0; 2]);
    for bad in [[0, 1, 4], [0, 2, 1], [0, 0, -1]] {
        let message = fault(|| add_reduceat(&x, &vector(&bad)));
        assert!(
            message.starts_with("add_reduceat: ") && message.ends_with("offsets[2]"),
            "{message}"
        );
    }
    assert!(refusal(add_reduceat(&x, &vector::<i32>(&[]))).ends_with("[n + 1], not [0]"));
    Ok(())
}

#[test]
fn bincount_counts_and_names_what_has_no_bin() -> Result<()> {
    let rng = &mut Rng::with_seed(8);
    for (length, most) in [(5, 1), (256, 256), (10_000, 9000)] {
        let data = Vec::from_iter((0..20_000).map(|_| rng.i32(0..most)));
        let mut expected = vec![0; length];
        data.iter().for_each(|&value| expected[value as usize] += 1);
        let counts = bincount(&vector(&data), length)?;
        assert_eq!(counts.to_vec()?, expected);
        record!(bincount(vector(&data); minlength = length) => counts);
    }
    assert_eq!(fault(|| bincount(&vector(&[0, -1]), 2)), "bincount: index -1 is out of range");
    assert_eq!(fault(|| bincount(&vector(&[2i64]), 2)), "bincount: index 2 is out of range");
    Ok(())
}

#[test]
fn a_value_on_an_edge_falls_in_the_bin_that_starts_there() -> Result<()> {
    let whole = Vec::from_iter(0..50);
    let mut expected = vec![1; 49];
    expected[48] = 2;
    assert_eq!(histogram(&vector(&whole), 49, 0, 49)?.to_vec()?, expected);

    for (bins, low, high) in
        [(49, 0.0, 49.0), (10, -0.3, 0.7), (1000, 1e3, 1001.0), (3, 2.0, 2.0f64)]
    {
        let (first, last) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
        let edge =
            |k| if k == bins { last } else { k as f64 * ((last - first) / bins as f64) + first };
        macro_rules! check {
            ($T:ty) => {
                let edges = Vec::from_iter((0..=bins).map(|k| edge(k) as $T));
                let near = edges.iter().flat_map(|&x| [x.next_down(), x, x.next_up(), x + 0.013]);
                let data = Vec::from_iter(near.chain([<$T>::NAN, <$T>::INFINITY, <$T>::MIN, -7.5]));
                let count = |k: usize| {
                    let is_in = |&&x: &&$T| x >= edges[k] && (x < edges[k + 1] || (x == edges[bins] && k + 1 == bins));
                    data.iter().filter(is_in).count() as i64
                };
                let counts = histogram(&vector(&data), bins, low, high)?;
                assert_eq!(counts.to_vec()?, Vec::from_iter((0..bins).map(count)), "{bins} bins");
                record!(histogram(vector(&data); bins = bins, range = [low, high]) => counts);
            };
        }
        check!(f32);
        check!(f64);
    }
    Ok(())
}

#[test]
fn stress_one_bin_counts_past_what_a_float_could() -> Result<()> {
    let one = vector(&[0.5f32]);
    let counts = histogram(one.broadcast([(1 << 24) + 1])?, 2, 0.0, 2.0)?;
    assert_eq!(counts.to_vec()?, [(1 << 24) + 1, 0]);
    Ok(())
}

#[test]
fn bins_that_cannot_be_cut_are_named() {
    let x = vector(&[1.0f32]);
    assert_eq!(
        refusal(histogram(&x, 4, 2.0, 1.0)),
        "histogram: cannot cut [2.0, 1.0] into 4 bins: the range falls"
    );
    assert!(refusal(histogram(&x, 0, 0.0, 1.0)).ends_with("at least one"));
    assert!(refusal(histogram(&x, (1 << 30) + 1, 0.0, 1.0)).ends_with("at most 2^30"));
    assert!(refusal(histogram(&x, 4, 0.0, f64::NAN)).ends_with("not finite"));
    assert!(refusal(histogram(&x, 10, 8_388_608, 8_388_614)).ends_with("told apart"));
    assert!(refusal(histogram(&x, 100, 1e8, 1e8 + 8.0)).ends_with("told apart"));
}
