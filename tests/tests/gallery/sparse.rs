use kernsmith::{Array, elementwise};
use kernsmith_tests::samples::{Samples, assert_close, coordinates, vector};

const SOURCE: &str = include_str!("sparse.rs");

#[elementwise("raw I starts, raw I columns, raw T data, raw T x -> T y",
    "for (I k = starts[i]; k < starts[i + 1]; k++) y += data[k] * x[columns[k]];",
    types(I = [i32], T = [f64]))]
fn csr_multiply();

#[test]
fn sparse_matrix_times_vector() {
    let starts = [0, 3, 3, 4, 17, 30];
    let mut samples = Samples::new(1);
    let (columns, indices) = samples.draw::<i32>(&[30], 0.0..8.0);
    let ((data, values), (x, xs)) =
        (samples.draw::<f64>(&[30], -1.0..1.0), samples.draw::<f64>(&[8], -1.0..1.0));
    let mut y = Array::zeros([5]).unwrap();
    call!(csr_multiply(&vector(&starts), &columns, &data, &x) -> (y));
    let row = |ends: &[i32]| {
        (ends[0] as usize..ends[1] as usize).map(|k| values[k] * xs[indices[k] as usize]).sum()
    };
    assert_close(&y, starts.windows(2).map(row));
}

#[elementwise("raw T table, I row, int32 n, int32 size -> T out",
    "out = table[(row - _floor_divide(row, n) * n) * size + i % size]", types(T = [f32], I = [i32]))]
fn gather_rows();

#[test]
fn gather_with_wrapping_indices() {
    let mut samples = Samples::new(2);
    let ((table, values), (row, rows)) =
        (samples.draw::<f32>(&[6, 4], 0.0..1.0), samples.draw::<i32>(&[15, 1], -20.0..20.0));
    let mut out = Array::zeros([15, 4]).unwrap();
    call!(gather_rows(&table, &row, 6, 4) -> (out));
    assert_close(
        &out,
        coordinates([15, 4]).map(|[j, k]| values[rows[j].rem_euclid(6.0) as usize * 4 + k]),
    );
}

#[elementwise("I row, I column, T value -> raw T dense", "atomicAdd(&dense[{row, column}], value)",
    types(I = [i64], T = [i64]))]
fn coo_to_dense();

#[test]
fn scatter_that_adds_duplicates() {
    let mut samples = Samples::new(3);
    let [(row, rows), (column, columns)] =
        [4.0, 5.0].map(|end| samples.draw::<i64>(&[90], 0.0..end));
    let (value, values) = samples.draw::<i64>(&[90], -1e12..1e12);
    let mut dense = Array::zeros([4, 5]).unwrap();
    call!(coo_to_dense(&row, &column, &value) -> (dense));
    let mut expected = [0.0; 20];
    (0..90).for_each(|k| expected[(rows[k] * 5.0 + columns[k]) as usize] += values[k]);
    assert_close(&dense, expected);
}

#[elementwise("T x, int32 label -> raw T least, raw T most",
    "atomicMin(&least[label], x); atomicMax(&most[label], x);", types(T = [f32]))]
fn label_extremes();

#[test]
fn extremes_by_label() {
    let mut samples = Samples::new(4);
    let ((x, xs), (label, labels)) =
        (samples.draw::<f32>(&[300], -5.0..5.0), samples.draw::<i32>(&[300], 0.0..7.0));
    let [mut least, mut most] = [9.0, -9.0].map(|start| Array::full([7], start).unwrap());
    call!(label_extremes(&x, &label) -> (least, most));
    let members = |label| {
        xs.iter().zip(&labels).filter(move |pair| *pair.1 == f64::from(label)).map(|pair| *pair.0)
    };
    assert_close(&least, (0..7).map(|label| members(label).fold(9.0, f64::min)));
    assert_close(&most, (0..7).map(|label| members(label).fold(-9.0, f64::max)));
}

#[elementwise("T x, T low, T high -> raw uint64 counts", "
    if (!(low <= x && x < high)) continue;
    atomicAdd(&counts[__double2int_rd((x - low) / (high - low) * counts.size())], 1ULL);",
    types(T = [f64]))]
fn histogram();

#[test]
fn histogram_that_skips_outliers() {
    let (x, xs) = Samples::new(5).draw::<f64>(&[500], -1.0..9.0);
    let mut counts = Array::zeros([8]).unwrap();
    call!(histogram(&x, 0.0f64, 8.0f64) -> (counts));
    assert_close(
        &counts,
        (0..8).map(|bin| xs.iter().filter(|x| x.floor() == f64::from(bin)).count() as f64),
    );
}

#[elementwise("T x, bool keep, int32 place -> raw T out", "if (keep) out[place] = x", types(T = [f32]))]
fn compact();

#[test]
fn compaction() {
    let (x, xs) = Samples::new(6).draw::<f32>(&[80], -1.0..1.0);
    let keep: Vec<_> = xs.iter().map(|&x| x > 0.0).collect();
    let kept_before = |end: usize| keep[..end].iter().filter(|&&kept| kept).count();
    let place: Vec<_> = (0..80).map(|at| kept_before(at) as i32).collect();
    let mut out = Array::zeros([kept_before(80)]).unwrap();
    call!(compact(&x, &vector(&keep), &vector(&place)) -> (out));
    assert_close(&out, xs.into_iter().filter(|&x| x > 0.0));
}
