use kernsmith::{Array, f16, reduction};
use kernsmith_tests::samples::{Samples, assert_close};

const SOURCE: &str = include_str!("statistics.rs");

reduction! {
    fn root_mean_square("T x -> T y", map = "x * x", reduce = "a + b", identity = "0",
        post = "y = sqrt(a / (_in_ind.size() / _out_ind.size()))", reduce_type = "float",
        types(T = [f16]));

    fn huber_loss("T x, T t, T delta -> T loss",
        map = "abs(x - t) < delta ? (x - t) * (x - t) / 2 : delta * (abs(x - t) - delta / 2)",
        reduce = "a + b", post = "loss = a", identity = "0", types(T = [f32]));

    fn value_range("T x -> T least, T most",
        preamble = "
            struct Range {
                T low, high;
                __device__ Range() : low(1.0 / 0.0), high(-1.0 / 0.0) {}
                __device__ Range(T low, T high) : low(low), high(high) {}
            };",
        reduce_type = "Range", identity = "Range()", map = "Range(x, x)",
        reduce = "Range(min(a.low, b.low), max(a.high, b.high))",
        post = "least = a.low, most = a.high", types(T = [f64]));

    fn last_positive("T x -> int64 at", map = "x > 0 ? _J : -1", reduce = "max(a, b)",
        post = "at = a", identity = "-1", types(T = [f32]));

    fn mean_log_likelihood("S t, raw T log_p, int32 classes, raw T scale -> T out",
        map = "log_p[_j * classes + t]", reduce = "a + b", post = "out = a * -scale[0]",
        identity = "0", types(S = [i32], T = [f32]));
}

#[test]
fn root_mean_square_of_halves() {
    let (x, xs) = Samples::new(1).draw::<f16>(&[3, 400], -300.0..300.0);
    let mut y = Array::zeros([3]).unwrap();
    call!(root_mean_square(&x) -> (y), axis = 1);
    assert_close(
        &y,
        xs.chunks(400).map(|row| row.iter().map(|x| x * x / 400.0).sum::<f64>().sqrt()),
    );
}

#[test]
fn huber_loss_against_one_target() {
    let mut samples = Samples::new(2);
    let ((x, xs), (t, ts)) =
        (samples.draw::<f32>(&[4, 50], -2.0..2.0), samples.draw::<f32>(&[50], -2.0..2.0));
    let mut loss = Array::zeros([4]).unwrap();
    call!(huber_loss(&x, &t, 1.0f32) -> (loss), axis = 1);
    let huber = |gap: f64| if gap < 1.0 { gap * gap / 2.0 } else { gap - 0.5 };
    assert_close(
        &loss,
        xs.chunks(50).map(|row| row.iter().zip(&ts).map(|(x, t)| huber((x - t).abs())).sum()),
    );
}

#[test]
fn range_of_each_column() {
    let (x, xs) = Samples::new(3).draw::<f64>(&[70, 5], -1.0..1.0);
    let [mut least, mut most] = [(); 2].map(|()| Array::zeros([5]).unwrap());
    call!(value_range(&x) -> (least, most), axis = 0);
    let column = |k: usize| xs[k..].iter().step_by(5).copied();
    assert_close(&least, (0..5).map(|k| column(k).fold(1.0, f64::min)));
    assert_close(&most, (0..5).map(|k| column(k).fold(-1.0, f64::max)));
}

#[test]
fn last_positive_of_each_row() {
    let (x, xs) = Samples::new(4).draw::<f32>(&[12, 20], -9.0..1.0);
    let mut at = Array::zeros([12]).unwrap();
    call!(last_positive(&x) -> (at), axis = 1);
    assert_close(
        &at,
        xs.chunks(20).map(|row| row.iter().rposition(|&x| x > 0.0).map_or(-1.0, |at| at as f64)),
    );
}

#[test]
fn likelihood_through_raw_inputs() {
    let mut samples = Samples::new(5);
    let ((t, labels), (log_p, values)) =
        (samples.draw::<i32>(&[60], 0.0..4.0), samples.draw::<f32>(&[60, 4], -3.0..0.0));
    let (scale, factor) = samples.draw::<f32>(&[1], 0.01..0.02);
    let mut out = Array::zeros([]).unwrap();
    call!(mean_log_likelihood(&t, &log_p, 4, &scale) -> (out), axis = 0);
    let total: f64 = values.chunks(4).zip(labels).map(|(row, label)| row[label as usize]).sum();
    assert_close(&out, [-total * factor[0]]);
}
