//! Lengths on each side of every edge between a thread's, a warp's, a block's and a tile's keys.

use fastrand::Rng;
use kernsmith::{Array, Result, s};
use kernsmith_abi::tuning::sort::*;
use kernsmith_kernels::{Order, argsort, sort};

use crate::reference::*;

fn around(edges: impl IntoIterator<Item = usize>) -> Vec<usize> {
    edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]).collect()
}

fn block_edges() -> Vec<usize> {
    let teams = |items| [1, 2, 3, 32, 33, SHORT_THREADS].map(|threads| threads * items);
    around([FEW_ITEMS, MANY_ITEMS].into_iter().flat_map(teams))
}

fn tile_edges() -> Vec<usize> {
    around([4, 5].map(|tiles| tiles * RADIX_THREADS * RADIX_BATCH))
}

fn check_lengths(seed: u64, lengths: Vec<usize>, order: Order) -> Result<()> {
    let keys = numbers(&mut Rng::with_seed(seed), lengths.iter().sum());
    check_segments(&keys, &offsets_of(lengths), order)
}

#[test]
fn segments_at_a_blocks_edges_sort_alone_and_among_tiny_ones() -> Result<()> {
    check_lengths(1, block_edges(), Order::Ascending)?;
    let among_tiny =
        block_edges().into_iter().flat_map(|edge| [0, 1, 2].repeat(15).into_iter().chain([edge]));
    check_lengths(2, among_tiny.collect(), Order::Descending)
}

#[test]
fn calls_at_the_edges_of_sorting_by_counting_sort() -> Result<()> {
    for segments in around([TINY_THREADS - 1]) {
        check_lengths(8, (0..segments).map(|k| k % 4).collect(), Order::Descending)?;
    }
    around([TINY_KEYS])
        .into_iter()
        .try_for_each(|keys| check_lengths(9, vec![1, 0, 600, keys - 601], Order::Ascending))
}

#[test]
fn segments_at_a_tiles_edges_sort() -> Result<()> {
    check_lengths(3, tile_edges(), Order::Ascending)
}

/// Tiles grow to their full size only when there is one for each multiprocessor.
#[test]
#[ignore = "needs a GPU"]
fn full_tiles_sort_at_their_edges_and_with_every_width_of_key() -> Result<()> {
    fn check<T: Key>(key: impl Fn(&mut Rng) -> T) -> Result<()> {
        let full = RADIX_THREADS * radix_items(4, 0);
        let lengths = [around([full, 2 * full]), vec![200 * full]].concat();
        let mut rng = Rng::with_seed(10);
        let keys = Vec::from_iter((0..lengths.iter().sum()).map(|_| key(&mut rng)));
        check_segments(&keys, &offsets_of(lengths), Order::Descending)
    }
    check(|rng| rng.i8(..))?;
    check(|rng| rng.u16(..))?;
    check(|rng| rng.f32() - 0.5)?;
    check(|rng| f32::from_bits(rng.u32(..) & 0xffc0_0001))?;
    check(|rng| rng.i64(..))
}

#[test]
fn rows_at_every_edge_sort() -> Result<()> {
    let mut rng = Rng::with_seed(4);
    for length in block_edges().into_iter().chain(tile_edges()) {
        let rows = 1 + TINY_KEYS / length;
        let keys = numbers(&mut rng, rows * length);
        let x = Array::from_slice(&keys, [rows, length])?;
        let sources = sources(&keys, &offsets_of(vec![length; rows]), Order::Ascending);
        let sorted = sort(&x, 1, Order::Ascending)?.to_vec()?;
        assert_same("keys", sorted, sources.iter().map(|&(from, _)| keys[from]));
        let positions = argsort(&x, 1, Order::Ascending)?.to_vec()?;
        assert_same("positions", positions, sources.iter().map(|&(_, from)| from));
    }
    Ok(())
}

#[test]
fn random_mixtures_of_lengths_sort() -> Result<()> {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let (longest, segments) =
            [(8, 3000), (64, 400), (2000, 15), (12_000, 4)][seed as usize % 4];
        let heavy_tail = |rng: &mut Rng| (1.0 / (rng.f64() + 1e-4)) as usize;
        let length = |_| if seed < 4 { rng.usize(..=longest) } else { heavy_tail(&mut rng) };
        check_lengths(seed, (0..segments).map(length).collect(), ORDERS[seed as usize % 2])?;
    }
    Ok(())
}

#[test]
fn long_descending_segments_sort() -> Result<()> {
    let lengths = [1025, 8193, 32_000];
    let keys = Vec::from_iter((0..lengths.iter().sum::<usize>() as i32).rev());
    ORDERS.into_iter().try_for_each(|order| check_segments(&keys, &offsets_of(lengths), order))
}

#[test]
fn empty_arrays_and_empty_segments_sort() -> Result<()> {
    for shape in [[0, 3], [3, 0]] {
        let x = Array::<f32>::zeros(shape)?;
        assert_eq!(sort(&x, 1, Order::Ascending)?.shape(), shape);
        assert_eq!(argsort(&x, 0, Order::Ascending)?.to_vec()?, [0; 0]);
    }
    check_segments::<f32>(&[], &[0], Order::Ascending)?;
    check_segments::<f32>(&[], &[0, 0, 0], Order::Ascending)?;
    check_lengths(5, [vec![0; 5000], vec![7], vec![0; 5000]].concat(), Order::Ascending)
}

#[test]
fn keys_outside_every_segment_stay_where_they_are() -> Result<()> {
    let keys = numbers(&mut Rng::with_seed(6), 12_000);
    for offsets in [&[40][..], &[5000, 5003], &[3, 10, 11_000]] {
        check_segments(&keys, offsets, Order::Ascending)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_giant_segment_sorts_beside_a_thousand_pairs() -> Result<()> {
    check_lengths(7, [vec![2; 500], vec![1 << 24], vec![2; 500]].concat(), Order::Ascending)
}

#[test]
#[ignore = "needs a GPU"]
fn a_huge_segment_of_more_than_2_to_the_32_keys_sorts() -> Result<()> {
    const LENGTH: usize = (1 << 32) + 1000;
    let mut x = Array::full([LENGTH], 5u8)?;
    x.slice_mut(s![..3])?.fill(9)?;
    x.slice_mut(s![-2..])?.fill(1)?;
    let sorted = sort(&x, 0, Order::Ascending)?;
    assert_eq!(sorted.slice(s![..4])?.to_vec()?, [1, 1, 5, 5]);
    assert_eq!(sorted.slice(s![-4..])?.to_vec()?, [5, 9, 9, 9]);
    drop(sorted);
    let positions = argsort(&x, 0, Order::Ascending)?;
    let last = LENGTH as i64 - 1;
    assert_eq!(positions.slice(s![..4])?.to_vec()?, [last - 1, last, 3, 4]);
    assert_eq!(positions.slice(s![-4..])?.to_vec()?, [last - 2, 0, 1, 2]);
    Ok(())
}
