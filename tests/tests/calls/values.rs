//! Infinities, NaN, narrow floats, rounding, and the same bits on every run.

use kernsmith::{Array, Stream, bf16, f16, reduction};

reduction! {
    fn sum("T x -> T y", reduce = "a + b", identity = "0", types(T = [f16, bf16, f32]));

    fn extremes("f32 x -> f32 least, f32 greatest", map = "Span{x, x}", reduce_type = "Span",
        reduce = "Span{a.low < b.low || isnan(a.low) ? a.low : b.low,
                       a.high > b.high || isnan(a.high) ? a.high : b.high}",
        post = "least = a.low; greatest = a.high", preamble = "struct Span { float low, high; };");

    fn argmax("f32 x -> i64 at", map = "Best{x, _index}", post = "at = a.at", reduce_type = "Best",
        reduce = "beats(b, a) ? b : a",
        preamble = "struct Best { float value; long long at; };
            __device__ bool beats(Best a, Best b) {
                if (isnan(a.value) != isnan(b.value)) return isnan(a.value);
                return a.value > b.value || (!(a.value < b.value) && a.at < b.at);
            }");

    fn first_non_zero("i32 x -> i32 y", reduce = "a != 0 ? a : b", identity = "0", ordered);

    /// Anything but sevens and the identity gives -1.
    fn only_sevens("i32 x -> i32 y", identity = "0",
        reduce = "(a == 0 || a == 7) && (b == 0 || b == 7) ? a | b : -1");
}

fn vector<T: kernsmith::Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

#[test]
fn infinities_are_their_own_extremes() {
    for infinity in [f32::INFINITY, f32::NEG_INFINITY] {
        let (least, greatest) = extremes(&vector(&[infinity; 10]), ..).unwrap();
        assert_eq!([least.item().unwrap(), greatest.item().unwrap()], [infinity; 2]);
    }
}

#[test]
fn the_first_nan_wins_on_either_side_of_every_edge() {
    let edges = [4, 32, 128, 1024, 4096, 65_536].into_iter().flat_map(|edge| [edge - 1, edge]);
    for at in edges.chain([1]) {
        let mut values = vec![3.0; 70_001];
        (values[at], values[at + 2]) = (f32::NAN, f32::NAN);
        let x = vector(&values);
        assert!(extremes(&x, ..).unwrap().1.item().unwrap().is_nan(), "at {at}");
        assert_eq!(argmax(&x, ..).unwrap().item().unwrap(), at as i64);
    }
}

#[test]
fn narrow_floats_are_summed_in_f32() {
    let values = [60_000.0, -60_000.0].map(|value| [f16::from_f32(value); 4096]).concat();
    assert_eq!(sum(&vector(&values), ..).unwrap().item().unwrap(), f16::ZERO);
    let ones = Array::full([4096], bf16::ONE).unwrap();
    assert_eq!(sum(&ones, ..).unwrap().item().unwrap(), bf16::from_f32(4096.0));
}

#[test]
fn a_huge_number_of_ones_sums_accurately() {
    let ones = Array::full([300_000], 1.0f32).unwrap();
    let total = sum(ones.broadcast([1000, 300_000]).unwrap(), ..).unwrap().item().unwrap();
    assert!((total / 3e8 - 1.0).abs() <= 1e-6, "{total}");
    let column = ones.reshape([18_750, 16]).unwrap().broadcast([2000, 18_750, 16]).unwrap();
    let totals = sum(column, [0, 1]).unwrap().to_vec().unwrap();
    assert!(totals.iter().all(|total| (total / 3.75e7 - 1.0).abs() <= 1e-6), "{totals:?}");
}

#[test]
fn a_sum_has_the_same_bits_under_stress_from_another_stream() {
    let x = Array::full([1 << 22], 0.1f32).unwrap();
    let busy = Stream::new().unwrap();
    let runs = (0..200).map(|_| {
        busy.scope(|| sum(x.reshape([1 << 11, 1 << 11])?, 0)).unwrap();
        sum(&x, ..).unwrap()
    });
    let sums: Vec<_> = runs.collect::<Vec<_>>().iter().map(|sum| sum.item().unwrap()).collect();
    assert!(sums.iter().all(|sum| sum.to_bits() == sums[0].to_bits()), "{sums:?}");
    assert!((sums[0] / 419_430.4 - 1.0).abs() < 1e-5, "{}", sums[0]);
}

#[test]
fn an_ordered_reduction_keeps_its_operands_in_order() {
    for len in [100_000, 3_000_001] {
        let mut values = vec![0; len];
        (values[1], values[512], values[len - 1]) = (7, 9, 5);
        let x = vector(&values);
        assert_eq!(first_non_zero(&x, ..).unwrap().item().unwrap(), 7);
        let backwards = x.slice(kernsmith::s![..;-1]).unwrap();
        assert_eq!(first_non_zero(backwards, ..).unwrap().item().unwrap(), 5);
    }
}

#[test]
fn the_operator_never_sees_padding_or_dirty_scratch() {
    sum(&Array::full([1 << 20], 0.3f32).unwrap(), ..).unwrap();
    for shape in [[1, 3073], [3073, 1], [3, 400_001], [400_001, 3], [1001, 1004]] {
        let sevens = Array::full(shape, 7).unwrap();
        for axis in 0..2 {
            let results = only_sevens(&sevens, axis).unwrap().to_vec().unwrap();
            assert!(results.iter().all(|&result| result == 7), "{shape:?} on axis {axis}");
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, kernsmith::Element)]
#[repr(C)]
struct Wide {
    lanes: [i64; 4],
}

reduction! {
    fn sum_lanes("Wide x -> Wide y", reduce = "plus(a, b)",
        preamble = "struct Wide { long long lanes[4]; };
            __device__ Wide plus(Wide a, Wide b) {
                return {{a.lanes[0] + b.lanes[0], a.lanes[1] + b.lanes[1],
                         a.lanes[2] + b.lanes[2], a.lanes[3] + b.lanes[3]}};
            }");
}

#[test]
fn elements_too_wide_for_any_pack_are_reduced() {
    let wide = |k: i64| Wide { lanes: [k, -k, 2 * k, k << 32] };
    let values: Vec<_> = (0..6000).map(wide).collect();
    let x = Array::from_slice(&values, [2, 3000]).unwrap();
    let pairs: Vec<_> = (0..3000).map(|k| wide(2 * k + 3000)).collect();
    assert!(sum_lanes(&x, 0).unwrap().to_vec().unwrap() == pairs);
    assert_eq!(sum_lanes(&x, ..).unwrap().item().unwrap(), wide(3000 * 5999));
}
