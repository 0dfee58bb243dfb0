//! Every key type and value size, and the rules for NaN, zeros and ties.

use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Complex, Element, Result, bf16, f16};
use kernsmith_kernels::{Order, argsort, segmented_argsort, segmented_sort_by_key, sort};

use crate::reference::*;

/// A segment for one thread, for a warp, for a block, and for the radix passes.
const SIZE_CLASSES: [usize; 4] = [5, 100, 1500, 14_000];

/// Any bits, with many repeats and many of the patterns at which a float's meaning changes.
fn awkward_keys<T: Key>(rng: &mut Rng, count: usize) -> Vec<T> {
    let width = 8 * size_of::<T>() as u32;
    let mut draw = || {
        let leading_ones = !0u64 << rng.u32(..width);
        let edge = leading_ones.wrapping_add_signed(rng.i64(-1..=1));
        match rng.u8(..4) {
            0 => rng.u64(..),
            1 => rng.u64(..2) << (width - 1),
            _ => edge ^ rng.u64(..2) << (width - 1),
        }
    };
    (0..count).map(|_| T::with_bits(draw())).collect()
}

macro_rules! every_type {
    ($($name:ident: $key:ty,)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            let keys = awkward_keys::<$key>(&mut Rng::with_seed(1), SIZE_CLASSES.iter().sum());
            for order in ORDERS {
                check_segments(&keys, &offsets_of(SIZE_CLASSES), order)?;
                check_segments(&keys[..200], &[3, 50, 190], order)?;
            }
            Ok(())
        }
    )*};
}

every_type! {
    bool_keys_sort: bool,
    i8_keys_sort: i8,
    i16_keys_sort: i16,
    i32_keys_sort: i32,
    i64_keys_sort: i64,
    u8_keys_sort: u8,
    u16_keys_sort: u16,
    u32_keys_sort: u32,
    u64_keys_sort: u64,
    f16_keys_sort: f16,
    bf16_keys_sort: bf16,
    f32_keys_sort: f32,
    f64_keys_sort: f64,
}

#[test]
fn nans_of_either_sign_come_last_in_the_order_they_had() -> Result<()> {
    let keys = [1.0, -f32::NAN, f32::NEG_INFINITY, f32::NAN, 0.0];
    assert_eq!(argsort(&vector(&keys)?, 0, Order::Ascending)?.to_vec()?, [2, 4, 0, 1, 3]);
    assert_eq!(argsort(&vector(&keys)?, 0, Order::Descending)?.to_vec()?, [0, 4, 2, 1, 3]);

    for length in SIZE_CLASSES {
        // The keys after the last segment make the call too large to sort by counting.
        let mut x = vec![0.5; 3 + length + 5000];
        x[3..8].copy_from_slice(&keys);
        let offsets = vector(&offsets_of([3, length]))?;
        let positions = segmented_argsort(&vector(&x)?, &offsets, Order::Ascending)?.to_vec()?;
        let of_the_five = positions[3..][..length].iter().copied().filter(|&position| position < 5);
        assert_same("positions", of_the_five, [2, 4, 0, 1, 3]);
    }
    Ok(())
}

#[test]
fn the_two_zeros_are_equal_and_keep_their_signs() -> Result<()> {
    let x = vector(&[0.0, -0.0, 1.0, 0.0, -1.0, -0.0f32])?;
    let ascending = [-1.0, 0.0, -0.0, 0.0, -0.0, 1.0].map(f32::bits);
    let descending = [1.0, 0.0, -0.0, 0.0, -0.0, -1.0].map(f32::bits);
    assert_eq!(bits_of(&sort(&x, 0, Order::Ascending)?)?, ascending);
    assert_eq!(bits_of(&sort(&x, 0, Order::Descending)?)?, descending);
    Ok(())
}

#[test]
fn segments_may_differ_in_which_bytes_of_their_keys_vary() -> Result<()> {
    const LENGTH: usize = 7000;
    let masks = [0, 0xff << 56, 0xffff, 0x0100_00ff_0000_8000, u64::MAX];
    let mut rng = Rng::with_seed(2);
    let key = |at: usize| 0x1234_5678_9abc_def0 ^ (rng.u64(..) & masks[at / LENGTH]);
    let keys: Vec<u64> = (0..masks.len() * LENGTH).map(key).collect();
    check_segments(&keys, &offsets_of(masks.map(|_| LENGTH)), Order::Ascending)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Colour([u8; 3]);

#[test]
fn values_of_any_size_follow_their_keys() -> Result<()> {
    fn check<V: Element + PartialEq + Debug>(value: impl Fn(usize) -> V) -> Result<()> {
        [100, 10_000].into_iter().try_for_each(|length| check_length(length, &value))
    }
    fn check_length<V: Element + PartialEq + Debug>(
        length: i32,
        value: impl Fn(usize) -> V,
    ) -> Result<()> {
        // The first key and the last lie outside every segment.
        let offsets = [1, 6, 70, length - 1];
        let keys = numbers(&mut Rng::with_seed(3), length as usize);
        let values = vector(&Vec::from_iter((0..keys.len()).map(&value)))?;
        let (x, order) = (vector(&keys)?, Order::Descending);
        let (sorted, values): (Array<f32>, _) =
            segmented_sort_by_key(&x, &values, &vector(&offsets)?, order)?;
        let sources = sources(&keys, &offsets, order);
        assert_same("keys", sorted.to_vec()?, sources.iter().map(|&(from, _)| keys[from]));
        assert_same("values", values.to_vec()?, sources.iter().map(|&(from, _)| value(from)));
        Ok(())
    }
    check(|at| at as u8)?;
    check(|at| at as i16)?;
    check(|at| Colour([at as u8, (at >> 8) as u8, 7]))?;
    check(|at| at as f32)?;
    check(|at| Complex::new(at as f32, -1.0))?;
    check(|at| Complex::new(-1.0, at as f64))
}
