//! Updates that blocks gather in shared memory, against a plain loop.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Error, Scatter, f16, kernel};
use kernsmith_tests::forcing::force;

#[kernel]
fn summarise(
    cell: u32,
    value: i16,
    sums: &Scatter<f32>,
    bytes: &Scatter<u8>,
    lows: &Scatter<i64>,
    highs: &Scatter<f16>,
) {
    let cell = cell as usize;
    sums.add(cell, value.into());
    bytes.add(cell, value as u8);
    lows.min(cell, value.into());
    highs.max(cell, if value % 3 == 0 { f16::NAN } else { f16::from_f32(value.into()) });
}

#[kernel]
fn add_wide(cell: u32, value: u64, sums: &Scatter<u64>) {
    sums.add(cell as usize, value);
}

/// Its updates do not commute, so they must keep their order.
#[kernel]
fn add_then_reset(cell: u32, cells: &Scatter<u32>) {
    cells.add(cell as usize, 5);
    cells.store(cell as usize, 1);
}

/// All in one cell, in runs, on a few hot cells, or anywhere.
fn cells(rng: &mut Rng, count: u32) -> Vec<u32> {
    let (kind, hot) = (rng.u8(..4), rng.u32(..count));
    let draw = |k: u32| match kind {
        0 => hot,
        1 => (hot + k / 300) % count,
        2 if rng.bool() => (hot + rng.u32(..3)) % count,
        _ => rng.u32(..count),
    };
    (0..[1, 255, 1025, 7000][hot as usize % 4]).map(draw).collect()
}

#[test]
fn gathered_updates_match_a_plain_loop() {
    force(Entry::Gathered, 30, |rng| {
        let count = [1, 2, 33, 1024, 1025, 2049, 8193, 20_000][rng.usize(..8)];
        let cells = cells(rng, count as u32);
        let values = Vec::from_iter(cells.iter().map(|_| rng.i16(-999..999)));
        let (mut sums, mut bytes) = (vec![1.0; count], vec![200u8; count]);
        let (mut lows, mut highs) = (vec![500; count], vec![f16::from_f32(-500.0); count]);
        macro_rules! upload {
            ($($name:ident),*) => { ($(Array::from_slice(&$name, [$name.len()]).unwrap()),*) };
        }
        let mut it = upload!(cells, values, sums, bytes, lows, highs);
        summarise(&it.0, &it.1, &mut it.2, &mut it.3, &mut it.4, &mut it.5).unwrap();

        for (&cell, &value) in cells.iter().zip(&values) {
            let cell = cell as usize;
            sums[cell] += f32::from(value);
            bytes[cell] = bytes[cell].wrapping_add(value as u8);
            lows[cell] = i64::from(value).min(lows[cell]);
            if value % 3 != 0 {
                highs[cell] = highs[cell].max(f16::from_f32(value.into()));
            }
        }
        assert!(it.2.to_vec().unwrap() == sums && it.3.to_vec().unwrap() == bytes, "{count}");
        assert!(it.4.to_vec().unwrap() == lows && it.5.to_vec().unwrap() == highs, "{count}");
    });
}

#[test]
fn gathered_sums_of_64_bits_carry() {
    force(Entry::Gathered, 6, |rng| {
        let cells = cells(rng, 5);
        let values = Vec::from_iter(cells.iter().map(|_| rng.u64(..)));
        let mut expected = [0u64; 5];
        for (&cell, &value) in cells.iter().zip(&values) {
            expected[cell as usize] = expected[cell as usize].wrapping_add(value);
        }
        let (len, mut sums) = ([cells.len()], Array::zeros([5]).unwrap());
        let (cells, values) = (Array::from_slice(&cells, len), Array::from_slice(&values, len));
        add_wide(&cells.unwrap(), &values.unwrap(), &mut sums).unwrap();
        assert_eq!(sums.to_vec().unwrap(), expected);
    });
}

#[test]
fn a_gathered_update_of_no_cell_panics() {
    let panics = |count: usize| {
        let cells = Array::from_slice(&[0, 3, 1], [3]).unwrap();
        macro_rules! empty {
            () => {
                Array::from_slice(&vec![Default::default(); count], [count]).unwrap()
            };
        }
        let mut sums = empty!();
        summarise(&cells, 1, &mut sums, &mut empty!(), &mut empty!(), &mut empty!()).unwrap();
        assert!(matches!(sums.to_vec(), Err(Error::KernelPanicked { .. })));
    };
    force(Entry::Gathered, 1, |_| panics(3));
    force(Entry::Strided, 1, |_| panics(0));
}

#[test]
fn updates_of_two_kinds_keep_their_order() {
    let cells = Array::from_slice(&Vec::from_iter(0..20_000), [20_000]).unwrap();
    let mut out = Array::zeros([20_000]).unwrap();
    add_then_reset(&cells, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1; 20_000]);
}
