//! `scan!` against a serial reference, with operators that are not commutative.

use kernsmith::{Array, Element, Error, Graph, Result, View, s, scan};

scan! {
    /// Composes affine maps, each packed as a factor above a term.
    fn compose("T x -> T y",
        preamble = "constexpr int half_bits = 4 * sizeof(T);
                    constexpr T low = (T(1) << half_bits) - 1;",
        reduce = "(a >> half_bits) * (b >> half_bits) << half_bits | ((a * (b >> half_bits) + b) & low)",
        identity = "T(1) << half_bits",
        types(T = [u32, u64]));

    fn running_sum("S x -> T y", map = "T(x)", reduce = "a + b", identity = "0",
        types((S, T) = [(i8, i32), (u8, u8), (f32, f32)]));

    fn first_non_zero("i32 x -> i32 y", reduce = "a != 0 ? a : b");

    fn only_sevens("i32 x -> i32 y",
        reduce = "(a == 0 || a == 7) && (b == 0 || b == 7) ? a | b : -1", identity = "0");

    /// The largest of `table[key] * weight + shift` so far, and where it first stood.
    fn best_so_far("u8 key, i32 weight, raw i32 table, scalar i32 shift -> i32 best, i64 position",
        preamble = "struct Best { int value, at, seen; };",
        reduce_type = "Best",
        map = "Best{table[key] * weight + shift, int(_index), 1}",
        reduce = "Best{max(a.value, b.value), b.value > a.value ? b.at : a.at, a.seen + b.seen}",
        post = "best = a.value; position = a.seen == _count ? a.at : -1");

    /// Twice each result's position: once as `map` saw it, and once as `post` does.
    fn positions("i32 x -> i32 y", map = "x + _i", reduce = "b", post = "y = a + _i");

    /// Composes 32 affine maps at once, in the largest accumulator there is.
    fn compose_many("u32 x -> u32 y",
        preamble = "struct Maps { unsigned factor[32], term[32]; };
            __device__ Maps spread(unsigned x) {
                Maps maps;
                for (int k = 0; k < 32; ++k) maps.factor[k] = x >> 16, maps.term[k] = x + k;
                return maps;
            }
            __device__ Maps then(Maps a, const Maps& b) {
                for (int k = 0; k < 32; ++k) {
                    a.term[k] = a.term[k] * b.factor[k] + b.term[k];
                    a.factor[k] *= b.factor[k];
                }
                return a;
            }",
        reduce_type = "Maps", map = "spread(x)", reduce = "then(a, b)",
        post = "y = a.factor[31] << 16 | (a.term[0] & 0xffff)");
}

const IDENTITY: u32 = 1 << 16;

fn then(a: u32, b: u32) -> u32 {
    ((a >> 16).wrapping_mul(b >> 16) << 16) | (a.wrapping_mul(b >> 16).wrapping_add(b) & 0xffff)
}

fn then_wide(a: u64, b: u64) -> u64 {
    ((a >> 32).wrapping_mul(b >> 32) << 32)
        | (a.wrapping_mul(b >> 32).wrapping_add(b) & 0xffff_ffff)
}

/// The factors are odd, so every element shows in every later result.
fn random_maps(shape: &[usize]) -> Result<Array<u32>> {
    let mut rng = fastrand::Rng::with_seed(shape.iter().sum::<usize>() as u64);
    let maps: Vec<_> = (0..shape.iter().product()).map(|_| rng.u32(..) | IDENTITY).collect();
    Array::from_slice(&maps, shape)
}

/// An inclusive scan of C-order `values`, or an exclusive one given an identity.
fn reference<T: Copy>(
    values: &[T],
    shape: &[usize],
    axis: usize,
    identity: Option<T>,
    op: impl Fn(T, T) -> T,
) -> Vec<T> {
    let step: usize = shape[axis + 1..].iter().product();
    let mut results = Vec::with_capacity(values.len());
    for (at, &value) in values.iter().enumerate() {
        results.push(match (at / step % shape[axis], identity) {
            (0, _) => identity.unwrap_or(value),
            (_, None) => op(results[at - step], value),
            (_, Some(_)) => op(results[at - step], values[at - step]),
        });
    }
    results
}

#[track_caller]
fn assert_same<T: Element + PartialEq>(found: &Array<T>, expected: &[T], case: &str) {
    let found = found.to_vec().unwrap();
    assert_eq!(found.len(), expected.len(), "{case}");
    let wrong = found.iter().zip(expected).position(|(found, expected)| found != expected);
    assert_eq!(wrong, None, "{case}: the first wrong position");
}

#[track_caller]
fn check(x: View<'_, u32>, axis: usize) -> Result<()> {
    let values = x.to_vec()?;
    let case = format!("shape {:?}, strides {:?}, axis {axis}", x.shape(), x.strides());
    let inclusive = compose(x, axis as isize)?;
    assert_eq!(inclusive.shape(), x.shape());
    assert_same(&inclusive, &reference(&values, x.shape(), axis, None, then), &case);
    let expected = reference(&values, x.shape(), axis, Some(IDENTITY), then);
    assert_same(&compose::exclusive(x, axis as isize)?, &expected, &case);
    Ok(())
}

#[test]
fn lengths_around_every_warp_tile_and_tree_edge() -> Result<()> {
    let x = random_maps(&[140_000])?;
    for edge in [2, 4, 32, 256, 1024, 2048, 4096, 8192, 5 * 2048, 32 * 2048, 33 * 2048, 2 << 16] {
        for length in edge - 1..=edge + 1 {
            check(x.slice(s![..length])?, 0)?;
        }
    }
    Ok(())
}

#[test]
fn full_tiles_and_three_levels_of_look_back() -> Result<()> {
    let x = random_maps(&[1025 * 8192 + 5])?;
    let expected = reference(&x.to_vec()?, x.shape(), 0, None, then);
    assert_same(&compose(&x, 0)?, &expected, "flat");
    Ok(())
}

#[test]
fn tall_wide_and_short_shapes_on_every_axis() -> Result<()> {
    let shapes: [&[usize]; 12] = [
        &[30_001, 2],
        &[20_000, 3],
        &[5000, 17],
        &[4200, 32],
        &[1100, 33],
        &[700, 100],
        &[264, 257],
        &[3, 9001],
        &[33, 1024],
        &[50, 7, 60],
        &[3, 600, 40],
        &[2, 3, 1, 5, 4, 3, 2, 3],
    ];
    for shape in shapes {
        let x = random_maps(shape)?;
        (0..shape.len()).try_for_each(|axis| check(x.view(), axis))?;
    }
    Ok(())
}

#[test]
fn random_views_of_random_shapes() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..60 {
        let mut shape = [0; 3].map(|_| rng.usize(2..9));
        shape[rng.usize(..3)] = rng.usize(2..700);
        let x = random_maps(&shape)?;
        let mut order = [0, 1, 2];
        rng.shuffle(&mut order);
        let [a, b, c] = [0; 3].map(|_| [1, 1, 1, -1, 2][rng.usize(..5)]);
        let view = x.slice(s![..;a, rng.usize(..2)..;b, ..;c])?.permuted_axes(order)?;
        check(view, rng.usize(..3))?;
    }
    Ok(())
}

#[test]
fn transposed_and_broadcast_inputs() -> Result<()> {
    let (matrix, row) = (random_maps(&[300, 520])?, random_maps(&[520])?);
    for axis in 0..2 {
        check(matrix.t(), axis)?;
        check(row.broadcast([70, 520])?, axis)?;
        check(row.insert_axis(1)?.broadcast([520, 64])?, axis)?;
    }
    Ok(())
}

#[test]
fn misaligned_and_strided_outputs_leave_their_neighbours() -> Result<()> {
    let x = random_maps(&[5010])?;
    for (from, to, step) in [(0, 1, 1), (1, 0, 1), (3, 3, 1), (4, 8, 1), (0, 2, 2)] {
        let input = x.slice(s![from..from + 5000])?;
        let mut y = Array::full([10_020], 9u32)?;
        compose::into(input, 0, y.slice_mut(s![to..to + 5000 * step;step as isize])?)?;
        let mut expected = vec![9; y.len()];
        for (k, value) in reference(&input.to_vec()?, &[5000], 0, None, then).iter().enumerate() {
            expected[to + k * step] = *value;
        }
        assert_same(&y, &expected, &format!("from {from} to {to} by {step}"));
    }
    Ok(())
}

#[test]
fn eight_byte_elements() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(8);
    let values: Vec<_> = (0..72_000).map(|_| rng.u64(..) | 1 << 32).collect();
    for shape in [[72_000, 1], [24_000, 3], [1800, 40], [6, 12_000]] {
        let x = Array::from_slice(&values, shape)?;
        for axis in 0..2 {
            let expected = reference(&values, &shape, axis, None, then_wide);
            assert_same(&compose(&x, axis as isize)?, &expected, &format!("{shape:?}, {axis}"));
        }
    }
    Ok(())
}

#[test]
fn the_largest_accumulator() -> Result<()> {
    for (shape, axis) in [([7000, 1], 0), ([900, 3], 0), ([100, 45], 0), ([100, 45], 1)] {
        let x = random_maps(&shape)?;
        let expected = reference(&x.to_vec()?, &shape, axis, None, then);
        assert_same(&compose_many(&x, axis as isize)?, &expected, &format!("{shape:?}, {axis}"));
    }
    Ok(())
}

#[test]
fn fused_map_and_post_over_broadcast_raw_and_scalar_inputs() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(3);
    let table: Vec<_> = (0..256).map(|_| rng.i32(-999..999)).collect();
    for [rows, columns] in [[3, 9000], [2500, 6], [40, 50]] {
        let keys: Vec<_> = (0..rows * columns).map(|_| rng.u8(..)).collect();
        let weights: Vec<_> = (0..columns).map(|_| rng.i32(-999..999)).collect();
        for axis in 0..2 {
            let (best, position) = best_so_far(
                &Array::from_slice(&keys, [rows, columns])?,
                &Array::from_slice(&weights, [columns])?,
                &Array::from_slice(&table, [256])?,
                5,
                axis as isize - 2,
            )?;
            let mapped: Vec<_> = (0..keys.len())
                .map(|at| {
                    let value = table[usize::from(keys[at])] * weights[at % columns] + 5;
                    (value, [at / columns, at % columns][axis] as i64)
                })
                .collect();
            let larger = |a: (i32, i64), b: (i32, i64)| if b.0 > a.0 { b } else { a };
            let expected: (Vec<_>, Vec<_>) =
                reference(&mapped, &[rows, columns], axis, None, larger).into_iter().unzip();
            assert_same(&best, &expected.0, &format!("values of {rows} rows on axis {axis}"));
            assert_same(&position, &expected.1, &format!("places of {rows} rows on axis {axis}"));
        }
    }
    Ok(())
}

#[test]
fn positions_count_in_c_order_whatever_the_outputs_layout() -> Result<()> {
    let x = Array::<i32>::zeros([6, 300, 20])?;
    let expected = Vec::from_iter((0..36_000).map(|position| 2 * position));
    for axis in 0..3 {
        assert_same(&positions(&x, axis)?, &expected, &format!("axis {axis}"));
        let mut storage = Array::zeros([20, 6, 300])?;
        let mut y = storage.slice_mut(s![.., ..;-1, ..;-1])?.permuted_axes([1, 2, 0])?;
        positions::into(&x, axis, &mut y)?;
        assert!(y.to_vec()? == expected, "a view on axis {axis}");
    }
    Ok(())
}

#[test]
fn a_bad_subscript_in_map_is_reported() -> Result<()> {
    let keys = Array::from_slice(&[0u8, 9, 1], [3])?;
    let (best, _) = best_so_far(&keys, 1, &Array::zeros([2])?, 0, 0)?;
    let message = best.to_vec().unwrap_err().to_string();
    assert!(message.contains("best_so_far") && message.contains("table"), "{message}");
    assert!(kernsmith::Stream::current()?.synchronize().is_err());
    Ok(())
}

#[test]
fn a_backwards_view_is_scanned_in_its_own_order() -> Result<()> {
    let x = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0], [4])?;
    assert_eq!(running_sum(x.slice(s![..;-1])?, 0)?.to_vec()?, [4.0, 7.0, 9.0, 10.0]);
    Ok(())
}

#[test]
fn an_exclusive_sum_carries_in_the_wider_type() -> Result<()> {
    let x = Array::from_slice(&[100i8, 28, 1], [3])?;
    assert_eq!(running_sum::exclusive(&x, 0)?.to_vec()?, [0, 100, 128]);
    Ok(())
}

#[test]
fn operands_keep_their_order_without_an_identity() -> Result<()> {
    let mut values = vec![0; 100_000];
    (values[1], values[512]) = (7, 9);
    let y = first_non_zero(&Array::from_slice(&values, [100_000])?, 0)?.to_vec()?;
    assert_eq!(y[0], 0);
    assert!(y[1..].iter().all(|&first| first == 7));
    Ok(())
}

#[test]
fn the_operator_never_sees_padding_or_dirty_scratch() -> Result<()> {
    compose(&random_maps(&[200_000])?, 0)?;
    for shape in [[3073, 1], [70_001, 1], [3073, 5]] {
        let y = only_sevens(&Array::full(shape, 7)?, 0)?.to_vec()?;
        assert!(y.iter().all(|&value| value == 7), "{shape:?}");
    }
    Ok(())
}

#[test]
fn empty_arrays_give_empty_results() -> Result<()> {
    let x = Array::<i32>::zeros([3, 0])?;
    for axis in 0..2 {
        assert_eq!(first_non_zero(&x, axis)?.shape(), [3, 0]);
    }
    Ok(())
}

#[test]
fn bad_calls_are_errors_that_show_the_values() -> Result<()> {
    let x = Array::<i32>::zeros([2, 3])?;
    assert!(matches!(first_non_zero(&x, 2), Err(Error::AxisOutOfRange { axis: 2, .. })));
    assert!(matches!(first_non_zero(&x, -3), Err(Error::AxisOutOfRange { axis: -3, .. })));
    assert!(matches!(first_non_zero(1, 0), Err(Error::AxisOutOfRange { axis: 0, .. })));

    let message = first_non_zero::exclusive(&x, 0).unwrap_err().to_string();
    assert!(message.contains("first_non_zero") && message.contains("identity"), "{message}");
    let message = first_non_zero::into(&x, 0, &mut Array::zeros([4])?).unwrap_err().to_string();
    assert!(message.contains("[2, 3]") && message.contains("[4]"), "{message}");

    assert_eq!(first_non_zero(&x, 1)?.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn a_captured_scan_replays_on_new_data() -> Result<()> {
    for shape in [[100, 1], [90_000, 1], [3000, 200]] {
        let mut x = random_maps(&shape)?;
        let (graph, y) = Graph::capture(|| compose(&x, 0))?;
        for round in 0..3 {
            let values: Vec<_> = x.to_vec()?.iter().map(|map| map ^ round).collect();
            x.copy_from_slice(&values)?;
            graph.launch()?;
            assert_same(&y, &reference(&values, &shape, 0, None, then), &format!("{shape:?}"));
        }
    }
    Ok(())
}

#[test]
fn stress_floats_give_the_same_bits_beside_a_busy_stream() -> Result<()> {
    let x = Array::full([1 << 22], 0.1f32)?;
    let (busy, mut other) = (kernsmith::Stream::new()?, Array::zeros([1 << 22])?);
    let first = running_sum(&x, 0)?.to_vec()?;
    assert!((first[first.len() - 1] / 419_430.4 - 1.0).abs() < 1e-4);
    for _ in 0..200 {
        busy.scope(|| running_sum::into(&x, 0, &mut other))?;
        let again = running_sum(&x, 0)?.to_vec()?;
        assert!(bytemuck::cast_slice::<_, u32>(&again) == bytemuck::cast_slice::<_, u32>(&first));
    }
    Ok(())
}

#[test]
#[ignore = "needs 13 GB of memory"]
fn huge_scans_are_right_to_the_last_element() -> Result<()> {
    let cycle: Vec<u8> = (1..=255).chain([0]).collect();
    for shape in [[1, (1 << 32) + 1], [29, 150_039_552]] {
        let y = running_sum(&Array::full(shape, 1u8)?, 1)?.to_vec()?;
        let mut runs = y.chunks(shape[1]).flat_map(|row| row.chunks(256));
        assert!(runs.all(|run| run == &cycle[..run.len()]), "{shape:?}");
    }
    Ok(())
}
