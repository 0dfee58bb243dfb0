//! `segmented_reduction!` against a serial reference, with operators that are not commutative.

use kernsmith::{Array, Graph, Result, Stream, s, segmented_reduction};

segmented_reduction! {
    /// Composes affine maps, each packed as a factor above a term.
    fn compose("u32 x -> u32 y",
        reduce = "(a >> 16) * (b >> 16) << 16 | ((a * (b >> 16) + b) & 0xffff)",
        identity = "1 << 16");

    fn sum("S x -> T y", map = "T(x)", reduce = "a + b", identity = "0",
        types((S, T) = [(u8, i64), (f32, f32)]));

    /// The largest of `table[key] * weight` in each segment, and where it first stands.
    fn best_of("u8 key, i32 weight, raw i32 table -> i32 best, i64 position",
        preamble = "struct Best { int value, at, seen; };",
        reduce_type = "Best",
        map = "Best{table[key] * weight + int(_i), int(_index), 1}",
        reduce = "Best{max(a.value, b.value), b.value > a.value ? b.at : a.at, a.seen + b.seen}",
        post = "best = a.value - _i; position = a.seen == _count ? a.at : -1");

    /// Composes 32 affine maps at once, in the largest accumulator there is.
    fn compose_many("u32 x -> u32 y",
        preamble = "struct Maps { unsigned factor[32], term[32]; };
            __device__ Maps spread(unsigned x) {
                Maps maps;
                for (int k = 0; k < 32; ++k) maps.factor[k] = x >> 16, maps.term[k] = x * (k + 1);
                return maps;
            }
            __device__ Maps then(Maps a, const Maps& b) {
                for (int k = 0; k < 32; ++k) {
                    a.term[k] = a.term[k] * b.factor[k] + b.term[k];
                    a.factor[k] *= b.factor[k];
                }
                return a;
            }",
        reduce_type = "Maps", map = "spread(x)", reduce = "then(a, b)", identity = "spread(1 << 16)",
        post = "y = a.factor[31] << 16 | (a.term[0] & 0xffff)");
}

const IDENTITY: u32 = 1 << 16;

fn then(a: u32, b: u32) -> u32 {
    ((a >> 16).wrapping_mul(b >> 16) << 16) | (a.wrapping_mul(b >> 16).wrapping_add(b) & 0xffff)
}

/// The factors are odd, so every element shows in its segment's result.
fn random_maps(len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.u32(..) | IDENTITY).collect()
}

fn upload<T: kernsmith::Element>(values: &[T]) -> Result<Array<T>> {
    Array::from_slice(values, [values.len()])
}

fn offsets_of(first: i32, lengths: impl IntoIterator<Item = i32>) -> Vec<i32> {
    let mut offsets = vec![first];
    lengths.into_iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    offsets
}

fn reference(values: &[u32], offsets: &[i32]) -> Vec<u32> {
    let segments = offsets.windows(2).map(|ends| &values[ends[0] as usize..ends[1] as usize]);
    segments.map(|maps| maps.iter().copied().fold(IDENTITY, then)).collect()
}

#[track_caller]
fn assert_same(found: &Array<u32>, expected: &[u32], case: &str) {
    assert_eq!(found.shape(), [expected.len()], "{case}");
    let wrong = found.to_vec().unwrap().iter().zip(expected).position(|(a, b)| a != b);
    assert_eq!(wrong, None, "{case}: the first wrong segment");
}

/// Checks `offsets` over data that goes on for `spare` elements after the last segment.
#[track_caller]
fn check(offsets: &[i32], spare: usize, case: &str) -> Result<()> {
    let values = random_maps(offsets[offsets.len() - 1] as usize + spare);
    assert_same(
        &compose(&upload(&values)?, &upload(offsets)?)?,
        &reference(&values, offsets),
        case,
    );
    Ok(())
}

#[test]
fn empty_segments_give_the_identity() -> Result<()> {
    let y = sum(&upload(&[5.0f32, 6.0])?, &upload(&[0, 0, 2, 2])?)?;
    assert_eq!(y.to_vec()?, [0.0, 11.0, 0.0]);
    check(&[0; 20_000], 0, "no elements")?;
    check(&[3], 5, "no segments")
}

#[test]
fn equal_lengths_around_every_warp_and_tile_edge() -> Result<()> {
    for edge in [2, 7, 31, 32, 7 * 32, 1792, 2048, 7936, 1 << 16] {
        for length in edge - 1..=edge + 1 {
            let segments = (30_000 / length).max(2) as usize;
            check(&offsets_of(0, vec![length; segments]), 0, &format!("length {length}"))?;
        }
    }
    Ok(())
}

#[test]
fn random_lengths_in_a_window_of_the_data() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(4);
    for mean in [1, 4, 32, 1000, 30_000] {
        for total in [100, 3000, 150_000] {
            let first = rng.i32(0..total);
            let offsets = offsets_of(first, (0..=total / mean).map(|_| rng.i32(0..=2 * mean)));
            check(&offsets, rng.usize(..9000), &format!("mean {mean}, from {first}"))?;
        }
    }
    Ok(())
}

#[test]
fn giant_segments_between_long_runs_of_empty_ones() -> Result<()> {
    let empty = |count| std::iter::repeat_n(0, count);
    let lengths = empty(40_000).chain([200_001]).chain(empty(70_000)).chain([1, 90_000, 2]);
    check(&offsets_of(0, lengths.chain(empty(30_000))), 0, "mixed")
}

#[test]
fn blocks_that_walk_several_tiles() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    let heavy_tail = (0..600_000).map(|_| (1.0 / rng.f64()).min(1e5) as i32);
    check(&offsets_of(1, heavy_tail.chain([3_000_000])), 1, "heavy tail")
}

#[test]
fn offsets_may_be_wide_and_strided() -> Result<()> {
    let (values, offsets) = (random_maps(50_000), offsets_of(0, vec![10; 5000]));
    let backwards: Vec<_> = offsets.iter().rev().flat_map(|&at| [-1, i64::from(at)]).collect();
    let y = compose(&upload(&values)?, upload(&backwards)?.slice(s![..;-2])?)?;
    assert_same(&y, &reference(&values, &offsets), "i64");
    Ok(())
}

#[test]
fn views_are_read_in_c_order() -> Result<()> {
    let x = Array::from_slice(&random_maps(60_000), [200, 300])?;
    let flat = x.reshape([60_000])?;
    let offsets = offsets_of(0, vec![77; 250]);
    let expected = |values: Vec<u32>| reference(&values, &offsets);
    for view in [x.view(), x.t(), x.slice(s![..;-1, 1..;2])?, flat.slice(s![1..])?] {
        let mut y = Array::zeros([250])?;
        compose::into(view, &upload(&offsets)?, y.slice_mut(s![..;-1])?)?;
        let backwards: Vec<_> = expected(view.to_vec()?).into_iter().rev().collect();
        assert_same(&y, &backwards, &format!("strides {:?}", view.strides()));
    }
    Ok(())
}

#[test]
fn the_largest_accumulator() -> Result<()> {
    let offsets = offsets_of(0, [0, 1, 95, 96, 97, 0, 9000].into_iter().chain(0..100));
    let values = random_maps(15_000);
    let y = compose_many(&upload(&values)?, &upload(&offsets)?)?;
    assert_same(&y, &reference(&values, &offsets), "256 bytes");
    Ok(())
}

#[test]
fn fused_map_and_post_see_positions_and_lengths() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(3);
    let offsets = offsets_of(2, (0..3000).map(|k| if k == 99 { 70_000 } else { rng.i32(1..20) }));
    let table: Vec<_> = (0..200).map(|_| rng.i32(-999..999)).collect();
    // Keys outside every segment are out of range, and must never be mapped.
    let mut keys = vec![255; offsets[3000] as usize + 3];
    keys[2..offsets[3000] as usize].fill_with(|| rng.u8(..200));

    let (best, position) = best_of(&upload(&keys)?, -3, &upload(&table)?, &upload(&offsets)?)?;
    let (best, position) = (best.to_vec()?, position.to_vec()?);
    for (segment, ends) in offsets.windows(2).enumerate() {
        let keys = &keys[ends[0] as usize..ends[1] as usize];
        let mapped = keys.iter().map(|&key| table[usize::from(key)] * -3).zip(0..);
        let expected = mapped.min_by_key(|&(value, at)| (-value, at));
        assert_eq!(Some((best[segment], position[segment])), expected, "segment {segment}");
    }
    Ok(())
}

#[test]
fn an_empty_segment_without_an_identity_is_reported() -> Result<()> {
    let (best, _) = best_of(&upload(&[0u8, 0])?, 1, &upload(&[4])?, &upload(&[0, 1, 1, 2])?)?;
    let message = best.to_vec().unwrap_err().to_string();
    assert!(message.contains("segment 1") && message.contains("identity"), "{message}");
    assert!(Stream::current()?.synchronize().is_err());
    Ok(())
}

#[test]
fn bad_offsets_are_reported_and_the_next_call_works() -> Result<()> {
    let x = upload(&[1.0f32; 4])?;
    for offsets in [&[0, 5, 3][..], &[0, 3, 2, 4], &[-1, 2], &[0, 5], &[9], &[0, i64::MAX, 4]] {
        let y = sum(&x, &upload(offsets)?)?;
        let message = Stream::current()?.synchronize().unwrap_err().to_string();
        assert!(message.contains("sum") && message.contains("offsets"), "{offsets:?}: {message}");
        assert!(y.is_empty() || y.to_vec().is_err(), "{offsets:?}");
        assert_eq!(sum(&x, &upload(&[0, 1, 4])?)?.to_vec()?, [1.0, 3.0]);
    }
    Ok(())
}

#[test]
fn one_bad_offset_among_many_is_found_wherever_it_stands() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(9);
    let (values, good) = (random_maps(150_000), offsets_of(0, vec![15; 10_000]));
    let x = upload(&values)?;
    for round in 0..24 {
        let mut offsets = good.clone();
        let at = rng.usize(2..9999);
        match round % 6 {
            0 => offsets[at] = i32::MAX,
            1 => offsets[at] = i32::MIN,
            2 => offsets[at] -= 16,
            3 => offsets[at..].fill(0),
            4 => rng.shuffle(&mut offsets),
            _ => offsets.fill_with(|| rng.i32(..)),
        }
        assert!(compose(&x, &upload(&offsets)?)?.to_vec().is_err(), "round {round}");
        assert!(Stream::current()?.synchronize().is_err(), "round {round}");
    }
    assert_same(&compose(&x, &upload(&good)?)?, &reference(&values, &good), "afterwards");
    Ok(())
}

#[test]
fn bad_shapes_are_errors_that_show_the_values() -> Result<()> {
    let x = upload(&[1.0f32; 4])?;
    for shape in [&[0][..], &[], &[2, 2]] {
        let message = sum(&x, &Array::<i32>::zeros(shape)?).unwrap_err().to_string();
        assert!(
            message.contains("offsets") && message.contains(&format!("{shape:?}")),
            "{message}"
        );
    }
    let error = sum::into(&x, &upload(&[0, 1, 4])?, &mut Array::zeros([3])?).unwrap_err();
    assert!(error.to_string().contains("[3]") && error.to_string().contains("[2]"), "{error}");
    Ok(())
}

#[test]
fn a_captured_call_replays_on_new_offsets() -> Result<()> {
    let values = random_maps(200_000);
    let (x, mut offsets) = (upload(&values)?, Array::<i32>::zeros([502])?);
    let (graph, y) = Graph::capture(|| compose(&x, &offsets))?;
    for longest in [399, 3, 100_000] {
        let new = offsets_of(0, (0..501).map(|k| if k == 7 { longest } else { k % 199 }));
        offsets.copy_from_slice(&new)?;
        graph.launch()?;
        assert_same(&y, &reference(&values, &new), &format!("longest {longest}"));
    }
    Ok(())
}

#[test]
fn stress_floats_give_the_same_bits_beside_a_busy_stream() -> Result<()> {
    let x = Array::full([1 << 22], 0.1f32)?;
    let offsets = upload(&[0, 5, 70_000, 1 << 22])?;
    let first = sum(&x, &offsets)?.to_vec()?;
    assert!((first[2] / 412_430.4 - 1.0).abs() < 1e-4, "{first:?}");
    let busy = Stream::new()?;
    for _ in 0..200 {
        busy.scope(|| sum(&x, &offsets))?;
        assert_eq!(sum(&x, &offsets)?.to_vec()?, first);
    }
    Ok(())
}

#[test]
#[ignore = "needs 5 GB of memory"]
fn huge_segments_are_counted_in_full() -> Result<()> {
    let len = (1i64 << 32) + 9;
    let y = sum(&Array::full([len as usize], 1u8)?, &upload(&[0, 3, len - 4, len])?)?;
    assert_eq!(y.to_vec()?, [3, len - 7, 4]);
    Ok(())
}
