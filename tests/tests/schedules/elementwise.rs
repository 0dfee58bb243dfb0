//! Every elementwise schedule, forced on small ragged inputs and compared with plain loops.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Compiled, InPlace, elementwise};
use kernsmith_tests::forcing::{Integer, force};
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates, ragged_shape};

#[elementwise("S x, T y -> U z", "z = U(x) * 3 + U(y)",
    types((S, T, U) = [(u8, u8, u8), (u16, u16, u16), (u32, u8, u32), (u64, u32, u64), (u8, u64, u16)]))]
fn mix();

#[elementwise("u32 x -> u32 total, u8 odd", "total += x; if (x & 1) odd = x")]
fn tally();

#[elementwise("u32 x, u32 y -> u32 z", "z = x + y + 7 * i")]
fn numbered();

#[elementwise("u8 key, u32 y, raw u32 table -> u32 z", "z = table[key] ^ (y + i)")]
fn look_up();

#[elementwise("u8 x, u64 y -> u16 z", "for (int k = x % 4; k > 0; --k) z = 3 * z + y")]
fn looped();

/// A loop shape, and a way to lay out operands that `entry` can take.
struct Case {
    entry: Entry,
    shape: Vec<usize>,
    offset: usize,
}

impl Case {
    fn new(rng: &mut Rng, entry: Entry) -> Self {
        let (rank, size) = (rng.usize(1..=5), 1 << rng.u32(2..14));
        let mut shape = ragged_shape(rng, rank, size);
        if entry == Entry::Wide {
            shape[rank - 1] = shape[rank - 1].next_multiple_of(16);
        }
        Self { entry, shape, offset: rng.usize(0..16) }
    }

    fn operand<T: Integer>(&self, rng: &mut Rng, shape: &[usize]) -> Arranged<T> {
        let arrangement = match self.entry {
            Entry::Flat => Arrangement::dense(shape, self.offset),
            Entry::Wide => Arrangement::dense(shape, 16).padded(16 * rng.usize(0..2)),
            _ => Arrangement::random(rng, shape),
        };
        Arranged::new(arrangement, || T::wrap(rng.u64(..)))
    }

    /// An input that may broadcast.
    fn input<T: Integer>(&self, rng: &mut Rng) -> Arranged<T> {
        let mut shape = self.shape.clone();
        match (self.entry, rng.u8(0..3)) {
            (Entry::Flat, 0) => shape.clear(),
            (_, 0) => shape.iter_mut().filter(|_| rng.bool()).for_each(|extent| *extent = 1),
            _ => {}
        }
        self.operand(rng, &shape)
    }
}

fn mixes<S: Integer, T: Integer, U: Integer>(rng: &mut Rng, entry: Entry)
where
    mix: Compiled<(S, T, U)>,
{
    let case = Case::new(rng, entry);
    let (x, y) = (case.operand::<S>(rng, &case.shape), case.input::<T>(rng));
    let mut z = case.operand::<U>(rng, &case.shape);
    let value = (rng.u8(0..6) == 0).then(|| T::wrap(rng.u64(..)));
    match value {
        Some(value) => mix::into(x.view(), value, z.view_mut()).unwrap(),
        None => mix::into(x.view(), y.view(), z.view_mut()).unwrap(),
    }
    for at in coordinates(&case.shape) {
        let y = value.unwrap_or(y.at(&at));
        z.expect(&at, U::wrap(x.at(&at).wide().wrapping_mul(3).wrapping_add(y.wide())));
    }
    z.check(|| format!("{value:?}\n{:?}\n{:?}", x.arrangement, y.arrangement));
}

fn tallies(rng: &mut Rng, entry: Entry) {
    let case = Case { offset: 0, ..Case::new(rng, entry) };
    let x = case.operand::<u32>(rng, &case.shape);
    let mut total = case.operand::<u32>(rng, &case.shape);
    let mut odd = case.operand::<u8>(rng, &case.shape);
    let in_place = rng.bool();
    match in_place {
        true => tally::into(InPlace, total.view_mut(), odd.view_mut()).unwrap(),
        false => tally::into(x.view(), total.view_mut(), odd.view_mut()).unwrap(),
    }
    let (mut fresh_total, mut fresh_odd) = (Vec::new(), Vec::new());
    for at in coordinates(&case.shape) {
        let value = if in_place { total.at(&at) } else { x.at(&at) };
        total.expect(&at, total.at(&at).wrapping_add(value));
        if value & 1 != 0 {
            odd.expect(&at, value as u8);
        }
        fresh_total.push(x.at(&at));
        fresh_odd.push(x.at(&at) as u8 * (x.at(&at) & 1) as u8);
    }
    total.check(|| format!("{in_place} {:?}", x.arrangement));
    odd.check(|| format!("{in_place} {:?}", x.arrangement));

    let (total, odd) = tally(x.view()).unwrap();
    assert!(total.to_vec().unwrap() == fresh_total && odd.to_vec().unwrap() == fresh_odd);
}

fn numbers(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (x, y) = (case.operand::<u32>(rng, &case.shape), case.input::<u32>(rng));
    let mut z = case.operand::<u32>(rng, &case.shape);
    numbered::into(x.view(), y.view(), z.view_mut()).unwrap();
    for (i, at) in coordinates(&case.shape).enumerate() {
        z.expect(&at, x.at(&at).wrapping_add(y.at(&at)).wrapping_add(7 * i as u32));
    }
    z.check(|| format!("{:?}\n{:?}", x.arrangement, y.arrangement));
}

fn loops(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (x, y) = (case.operand::<u8>(rng, &case.shape), case.input::<u64>(rng));
    let mut z = case.operand::<u16>(rng, &case.shape);
    looped::into(x.view(), y.view(), z.view_mut()).unwrap();
    for at in coordinates(&case.shape) {
        let turn = |z: u16, _| z.wrapping_mul(3).wrapping_add(y.at(&at) as u16);
        z.expect(&at, (0..x.at(&at) % 4).fold(z.at(&at), turn));
    }
    z.check(|| format!("{:?}\n{:?}", x.arrangement, y.arrangement));
}

fn looks_up(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (key, y) = (case.operand::<u8>(rng, &case.shape), case.input::<u32>(rng));
    let mut z = case.operand::<u32>(rng, &case.shape);
    let arrangement = match entry {
        Entry::Dense => Arrangement::dense(&[16, 16], case.offset),
        _ => Arrangement::random(rng, &[16, 16]),
    };
    let table = Arranged::new(arrangement, || rng.u32(..));
    look_up::into(key.view(), y.view(), table.view(), z.view_mut()).unwrap();
    for (i, at) in coordinates(&case.shape).enumerate() {
        let key = usize::from(key.at(&at));
        z.expect(&at, table.at(&[key / 16, key % 16]) ^ y.at(&at).wrapping_add(i as u32));
    }
    z.check(|| format!("{:?}\n{:?}\n{:?}", key.arrangement, y.arrangement, table.arrangement));
}

fn check(entry: Entry, cases: u64) {
    force(entry, cases, |rng| mixes::<u8, u8, u8>(rng, entry));
    force(entry, cases, |rng| mixes::<u16, u16, u16>(rng, entry));
    force(entry, cases, |rng| mixes::<u32, u8, u32>(rng, entry));
    force(entry, cases, |rng| mixes::<u64, u32, u64>(rng, entry));
    force(entry, cases, |rng| mixes::<u8, u64, u16>(rng, entry));
    force(entry, cases, |rng| tallies(rng, entry));
    force(entry, cases, |rng| loops(rng, entry));
    if entry != Entry::Tiled {
        force(entry, cases, |rng| numbers(rng, entry));
    }
}

#[test]
fn flat() {
    check(Entry::Flat, 20);
}

#[test]
fn wide() {
    check(Entry::Wide, 20);
}

#[test]
fn tiled() {
    check(Entry::Tiled, 100);
}

#[test]
fn strided() {
    check(Entry::Strided, 15);
    force(Entry::Strided, 15, |rng| looks_up(rng, Entry::Strided));
}

#[test]
fn dense() {
    force(Entry::Dense, 40, |rng| looks_up(rng, Entry::Dense));
}
