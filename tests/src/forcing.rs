//! Runs seeded cases under a forced schedule, so that small inputs reach all of its paths.

use fastrand::Rng;
use kernsmith::__private::testing::{Entry, Forced, with_forced};
use kernsmith::Device;

/// Calls `case` with `cases` seeds while the GPU planner must use `entry` wherever it can. On a
/// GPU, most cases must have launched `entry` and nothing else.
pub fn force(entry: Entry, cases: u64, mut case: impl FnMut(&mut Rng)) {
    let reached = (0..cases).filter(|&seed| {
        let rng = &mut Rng::with_seed(seed << 8 | entry as u64);
        let forced = Forced {
            entry: Some(entry),
            tile_bytes: [None, Some(600), Some(3000)][rng.usize(0..3)],
            splits: [None, Some(1), Some(3), Some(40)][rng.usize(0..4)],
            wide_indices: rng.u8(0..4) == 0,
        };
        with_forced(forced, || case(rng)).iter().eq([entry])
    });
    let reached = reached.count() as u64;
    if Device::current().unwrap().is_cuda() {
        assert!(2 * reached > cases, "only {reached} of {cases} cases reached {entry:?}");
    }
}

/// An integer type, with wrapping conversions.
pub trait Integer: kernsmith::Element + PartialEq + std::fmt::Debug {
    /// The low bits of `value`.
    fn wrap(value: u64) -> Self;
    /// The value, zero-extended.
    fn wide(self) -> u64;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Integer for $integer {
            fn wrap(value: u64) -> Self {
                value as Self
            }
            fn wide(self) -> u64 {
                self.into()
            }
        }
    )*};
}
integers!(u8, u16, u32, u64);
