//! Every elementwise schedule, forced on small ragged inputs and compared with plain loops.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Compiled, Device, InPlace, Position, Raw, elementwise, kernel, s};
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

#[elementwise(
    "u32 x, raw u32 table -> u32 z",
    "z = x + table[_ind.get()]; for (int k = 0; k < _ind.ndim; ++k) z = 31 * z + _ind.get()[k]"
)]
fn located();

#[kernel]
fn placed(x: u32, axis: usize, at: Position) -> u32 {
    x ^ (at.axis(0) + 1000 * at.axis(axis) + 7 * at.linear()) as u32
}

#[kernel]
fn embed(table: &Raw<u32, 2>, token: u8, last: usize, at: Position) -> u32 {
    table[[token as usize, at.axis(last) % 4]]
}

#[elementwise("u32 a, u32 b, u32 c -> u32 z", "z = a + 3 * b + 5 * c")]
fn three();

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
    let table = table(rng, entry, &[16, 16]);
    look_up::into(key.view(), y.view(), table.view(), z.view_mut()).unwrap();
    for (i, at) in coordinates(&case.shape).enumerate() {
        let key = usize::from(key.at(&at));
        z.expect(&at, table.at(&[key / 16, key % 16]) ^ y.at(&at).wrapping_add(i as u32));
    }
    z.check(|| format!("{:?}\n{:?}\n{:?}", key.arrangement, y.arrangement, table.arrangement));
}

fn places(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (x, axis) = (case.input::<u32>(rng), rng.usize(..case.shape.len()));
    let mut z = case.operand::<u32>(rng, &case.shape);
    placed::into(x.view(), axis, z.view_mut()).unwrap();
    for (i, at) in coordinates(&case.shape).enumerate() {
        z.expect(&at, x.at(&at) ^ (at[0] + 1000 * at[axis] + 7 * i) as u32);
    }
    z.check(|| format!("{axis} {:?}", x.arrangement));
}

/// A raw array that `entry` takes.
fn table(rng: &mut Rng, entry: Entry, shape: &[usize]) -> Arranged<u32> {
    let arrangement = match entry {
        Entry::Dense => Arrangement::dense(shape, rng.usize(..16)),
        _ => Arrangement::random(rng, shape),
    };
    Arranged::new(arrangement, || rng.u32(..))
}

fn locates(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (x, table) = (case.input::<u32>(rng), table(rng, entry, &case.shape));
    let mut z = case.operand::<u32>(rng, &case.shape);
    located::into(x.view(), table.view(), z.view_mut()).unwrap();
    for at in coordinates(&case.shape) {
        let mix = |z: u32, &k: &usize| z.wrapping_mul(31).wrapping_add(k as u32);
        z.expect(&at, at.iter().fold(x.at(&at).wrapping_add(table.at(&at)), mix));
    }
    z.check(|| format!("{:?}\n{:?}", x.arrangement, table.arrangement));
}

fn embeds(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let (token, table) = (case.input::<u8>(rng), table(rng, entry, &[256, 4]));
    let (mut z, last) = (case.operand::<u32>(rng, &case.shape), case.shape.len() - 1);
    embed::into(table.view(), token.view(), last, z.view_mut()).unwrap();
    for at in coordinates(&case.shape) {
        z.expect(&at, table.at(&[token.at(&at).into(), at[last] % 4]));
    }
    z.check(|| format!("{:?}\n{:?}", token.arrangement, table.arrangement));
}

fn subscripts(entry: Entry, cases: u64) {
    force(entry, cases, |rng| looks_up(rng, entry));
    force(entry, cases, |rng| locates(rng, entry));
    force(entry, cases, |rng| embeds(rng, entry));
}

fn check(entry: Entry, cases: u64) {
    force(entry, cases, |rng| mixes::<u8, u8, u8>(rng, entry));
    force(entry, cases, |rng| mixes::<u16, u16, u16>(rng, entry));
    force(entry, cases, |rng| mixes::<u32, u8, u32>(rng, entry));
    force(entry, cases, |rng| mixes::<u64, u32, u64>(rng, entry));
    force(entry, cases, |rng| mixes::<u8, u64, u16>(rng, entry));
    force(entry, cases, |rng| tallies(rng, entry));
    force(entry, cases, |rng| loops(rng, entry));
    force(entry, cases, |rng| numbers(rng, entry));
    if matches!(entry, Entry::Wide | Entry::Strided) {
        force(entry, cases, |rng| places(rng, entry));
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
    subscripts(Entry::Strided, 15);
}

#[test]
fn dense() {
    subscripts(Entry::Dense, 40);
}

#[test]
fn shifted_views_of_one_array_are_read_through_the_cache() {
    let (rows, columns) = (1030, 1021);
    let values = Vec::from_iter((0..rows * columns).map(|k| (k * k) as u32));
    let u = Array::from_slice(&values, [rows, columns]).unwrap();
    let [a, b, c] = [s![1.., 1..], s![..-1, 1..], s![1.., ..-1]].map(|part| u.slice(part).unwrap());
    if Device::current().unwrap().is_cuda() {
        assert_eq!(three::explain(a, b, c).unwrap().schedule(), "strided");
    }
    let inner = (columns..rows * columns).filter(|k| k % columns > 0);
    let exact = inner.map(|k| (k * k + 3 * (k - columns).pow(2) + 5 * (k - 1).pow(2)) as u32);
    assert!(three(a, b, c).unwrap().to_vec().unwrap().into_iter().eq(exact));
}

#[test]
fn operands_in_three_orders_take_a_copy_of_one() {
    let rng = &mut Rng::with_seed(0);
    let shape = [23, 71, 37, 9, 8];
    let mut in_order = |shape: [usize; 5], order: [usize; 5]| {
        let values = Vec::from_iter((0..shape.iter().product()).map(|_| rng.u8(..)));
        let array = Array::from_slice(&values, order.map(|axis| shape[axis])).unwrap();
        let places = [0, 1, 2, 3, 4].map(|axis| order.iter().position(|&it| it == axis).unwrap());
        (values, array, places)
    };
    let (x, y) = (in_order(shape, [2, 3, 1, 4, 0]), in_order(shape, [4, 3, 1, 0, 2]));
    let [a, b] = [&x, &y].map(|(_, array, places)| array.permuted_axes(*places).unwrap());
    if Device::current().unwrap().is_cuda() {
        let how = mix::explain(a, b).unwrap();
        assert!(how.reason().contains("first copied"), "{how}");
    }
    let element = |values: &[u8], strides: &[isize], at: &[usize]| {
        values[at.iter().zip(strides).map(|(k, &step)| k * step as usize).sum::<usize>()]
    };
    let exact = coordinates(&shape).map(|at| {
        element(&x.0, a.strides(), &at).wrapping_mul(3).wrapping_add(element(
            &y.0,
            b.strides(),
            &at,
        ))
    });
    assert!(mix(a, b).unwrap().to_vec().unwrap().into_iter().eq(exact));
}

#[kernel]
fn by_row(x: u8, y: u8, at: Position) -> u8 {
    x ^ y.rotate_left(1) ^ at.axis(0) as u8
}

#[test]
fn a_kernel_without_tiles_takes_copies_of_its_transposed_inputs() {
    let (rng, [rows, columns]) = (&mut Rng::with_seed(0), [2051, 2053]);
    let values = Vec::from_iter((0..2 * rows * columns).map(|_| rng.u8(..)));
    let both = Array::from_slice(&values, [2, columns, rows]).unwrap();
    let [x, y] = [0, 1].map(|k| both.slice(s![k, .., ..]).unwrap().t());
    if Device::current().unwrap().is_cuda() {
        let how = by_row::explain(x, y).unwrap();
        assert!(how.reason().contains("first copied"), "{how}");
    }
    let exact = (0..rows * columns).map(|k| {
        let at = k % columns * rows + k / columns;
        values[at] ^ values[rows * columns + at].rotate_left(1) ^ (k / columns) as u8
    });
    assert!(by_row(x, y).unwrap().to_vec().unwrap().into_iter().eq(exact));
}

#[elementwise(
    "u32 a, u32 b, u32 c, u32 d, u32 e, u32 f, u32 g, raw u32 table -> u32 z",
    "z = table[0] + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g"
)]
fn seven();

#[test]
fn values_and_arrays_may_stand_in_any_order() {
    let (x, table) = (Array::from_slice(&[10, 20, 30], [3]).unwrap(), Array::full([1], 5).unwrap());
    let sums = [
        (seven(&x, 1, 1, 1, 1, 1, 1, &table), 1),
        (seven(1, 1, &x, 1, 1, 1, 1, &table), 3),
        (seven(1, &x, 1, 1, 1, &x, 1, &table), 8),
        (seven(1, 1, 1, 1, 1, 1, &x, &table), 7),
    ];
    for (z, weight) in sums {
        assert_eq!(z.unwrap().to_vec().unwrap(), [10, 20, 30].map(|x| 5 + 28 + weight * (x - 1)));
    }
}
