//! Arrays of more elements than 32 bits can count.

use kernsmith::{Array, elementwise, reduction, s};

#[elementwise("u8 x, u8 y -> u8 z", "z = x * y")]
fn multiply();

#[elementwise("-> u8 z", "z = i >> 31")]
fn halves_of_the_index();

reduction! {
    fn sum("u8 x -> u64 y", reduce = "a + b", identity = "0");

    /// The value stands above the complement of the index, so the greatest is the first.
    fn argmax("u8 x -> i64 at", map = "(long long)x << 48 | ~_index & 0xffffffffffff",
        reduce = "max(a, b)", post = "at = ~a & 0xffffffffffff");
}

#[test]
#[ignore = "needs 5 GB of memory"]
fn an_outer_product_is_indexed_by_its_own_size() {
    const SIDE: usize = 65_537;
    let values: Vec<_> = (0..SIDE).map(|k| (k % 15 + 1) as u8).collect();
    let x = Array::from_slice(&values, [SIDE]).unwrap();
    let z = multiply(x.insert_axis(1).unwrap(), &x).unwrap();

    let total: u64 = values.iter().map(|&value| u64::from(value)).sum();
    let expected: Vec<_> = values.iter().map(|&value| u64::from(value) * total).collect();
    assert!(sum(&z, 0).unwrap().to_vec().unwrap() == expected);
    assert!(sum(&z, 1).unwrap().to_vec().unwrap() == expected);
    assert_eq!(sum(&z, ..).unwrap().item().unwrap(), total * total);
}

#[test]
#[ignore = "needs 3 GB of memory"]
fn argmax_finds_an_index_past_31_bits() {
    let mut x = Array::<u8>::zeros([(1 << 31) + 8]).unwrap();
    x.slice_mut(s![(1usize << 31) + 5]).unwrap().fill(1).unwrap();
    assert_eq!(argmax(&x, ..).unwrap().item().unwrap(), 2_147_483_653);
}

#[test]
#[ignore = "needs 5 GB of memory"]
fn i_counts_past_32_bits() {
    let mut z = Array::<u8>::zeros([3, 1_431_655_767]).unwrap();
    for entries in [s![.., ..], s![..;-1, ..]] {
        z.fill(0).unwrap();
        halves_of_the_index::into(z.slice_mut(entries).unwrap()).unwrap();
        assert_eq!(sum(&z, ..).unwrap().item().unwrap(), (1 << 31) + 2 * 5);
    }
}
