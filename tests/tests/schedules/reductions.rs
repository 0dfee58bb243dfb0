//! Every reduction schedule, forced on small ragged inputs and compared with plain loops.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Axes, Compiled, reduction};
use kernsmith_tests::forcing::{Integer, force};
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates, ragged_shape};

reduction! {
    fn total("S x -> U z", reduce = "a + b", identity = "0", post = "z += a",
        types((S, U) = [(u8, u64), (u16, u16), (u64, u64)]));

    fn weighted("u32 x, u8 y -> u32 z", map = "x * y * (_index + 1) + _i",
        reduce = "a + b", identity = "0", post = "z = a + _count * _i");

    /// A division makes it costly, so its rounds are folded by themselves.
    fn divided("u32 x, u8 y -> u32 z", map = "x / (y + 1) * (_index + 1)",
        reduce = "a + b", identity = "0");

    fn scaled("u32 w, u32 x, u32 y -> u32 z", map = "(x ^ w) * y", reduce = "a + b", identity = "0");

    /// Composes the maps `v -> v * (2x + 1) + y`, which do not commute.
    fn composed("u32 x, u8 y -> u32 z", ordered,
        map = "Line(2 * x + 1, y)", reduce = "Line(a.slope * b.slope, a.offset * b.slope + b.offset)",
        post = "z = a.offset", reduce_type = "Line",
        preamble = "struct Line {
            unsigned slope, offset;
            __device__ Line(unsigned slope, unsigned offset) : slope(slope), offset(offset) {}
        };");

    fn hashed("u32 x, u8 y -> u32 z", ordered,
        map = "(unsigned long long)(2 * x + 1) << 32 | y",
        reduce = "(a >> 32) * (b >> 32) << 32 | unsigned(a * (b >> 32) + b)",
        post = "z = a", identity = "1ull << 32", reduce_type = "unsigned long long");
}

struct Case {
    entry: Entry,
    shape: Vec<usize>,
    axes: Vec<usize>,
    keepdims: bool,
    /// The axis that is innermost in memory, for the schedules that need one.
    inner: usize,
    offset: usize,
}

impl Case {
    fn new(rng: &mut Rng, entry: Entry) -> Self {
        let (rank, size) = (rng.usize(1..=5), 1 << rng.u32(3..15));
        let mut shape = ragged_shape(rng, rank, size);
        let mut axes: Vec<_> = (0..rank).filter(|_| rng.bool()).collect();
        let inner = rng.usize(0..rank);
        match entry {
            Entry::ReduceRows if !axes.contains(&inner) => axes.push(inner),
            Entry::ReduceColumns => {
                axes.retain(|&axis| axis != inner);
                axes.push(rank);
                shape.push(rng.usize(2..12));
                shape[inner] = shape[inner].next_multiple_of(16);
            }
            // The last two kept axes are the rows and columns, wherever they stand.
            Entry::ContractSmall | Entry::ContractLarge | Entry::ContractLast => {
                let side = |rng: &mut Rng| {
                    [rng.usize(2..20), rng.usize(20..70), 64, 128, rng.usize(120..140)]
                        [rng.usize(0..5)]
                };
                let (rows, columns) = (side(rng), side(rng));
                // A thin tile fetches several stages ahead.
                let longest = if rows.min(columns) < 20 { 70 } else { 24 };
                let depth = [rng.usize(2..20), 16, longest][rng.usize(0..3)];
                shape = vec![rng.usize(1..3), rows, depth, columns, rng.usize(1..3)];
                axes = if rng.bool() { vec![2, 0] } else { vec![2] };
            }
            // A batch, then results and steps in turn. Either may overflow a block.
            Entry::ReducePairs => {
                let (few, many) =
                    (rng.usize(2..24), [rng.usize(2..70), rng.usize(250..600)][rng.usize(0..2)]);
                let (results, steps) = if rng.bool() { (few, many) } else { (many, few) };
                shape =
                    vec![rng.usize(1..3), results, steps, rng.usize(1..3), 1 + rng.usize(0..4) / 3];
                axes = vec![2, 4];
            }
            _ => {}
        }
        axes.sort_unstable();
        Self { entry, shape, axes, keepdims: rng.bool(), inner, offset: rng.usize(0..16) }
    }

    fn contracts(&self) -> bool {
        self.entry.name().starts_with("contract")
    }

    fn axes(&self) -> Axes {
        if self.keepdims { Axes::from(&self.axes).keepdims() } else { Axes::from(&self.axes) }
    }

    /// An input that does not move along `fixed`.
    fn input<T: Integer>(&self, rng: &mut Rng, fixed: &[usize]) -> Arranged<T> {
        let mut shape = self.shape.clone();
        fixed.iter().for_each(|&axis| shape[axis] = 1);
        let arrangement = match self.entry {
            Entry::ReduceRows => Arrangement::dense(&shape, self.offset)
                .innermost(self.inner)
                .padded(self.offset % 3),
            Entry::ReduceColumns => {
                Arrangement::dense(&shape, 0).innermost(self.inner).padded(16 * rng.usize(0..2))
            }
            _ if self.contracts() && rng.bool() => {
                Arrangement::dense(&shape, 0).innermost(rng.usize(1..4))
            }
            _ => Arrangement::random(rng, &shape),
        };
        Arranged::new(arrangement, || T::wrap(rng.u64(..)))
    }

    /// Two inputs that together have the whole shape.
    fn pair<S: Integer, T: Integer>(&self, rng: &mut Rng) -> (Arranged<S>, Arranged<T>) {
        let (first, second): (Vec<_>, Vec<_>) = match (self.contracts(), rng.bool()) {
            (_, true) if self.entry == Entry::ReducePairs => (vec![1, 3], vec![2, 4]),
            (_, false) if self.entry == Entry::ReducePairs => (vec![2, 4], vec![1, 3]),
            (true, true) => (vec![3], vec![1]),
            (true, false) => (vec![1], vec![3]),
            (false, true) => (vec![], vec![]),
            (false, false) if self.entry == Entry::ReduceRows => (vec![], vec![self.inner]),
            (false, false) => (vec![], (0..self.shape.len()).filter(|_| rng.bool()).collect()),
        };
        (self.input(rng, &first), self.input(rng, &second))
    }

    /// The coordinates of the result that `at` belongs to.
    fn result_at(&self, at: &[usize], reduced: usize) -> Vec<usize> {
        let kept =
            at.iter().enumerate().map(|(axis, &it)| (!self.axes.contains(&axis)).then_some(it));
        kept.filter_map(|it| it.or(self.keepdims.then_some(reduced))).collect()
    }

    fn output<T: Integer>(&self, rng: &mut Rng) -> Arranged<T> {
        let shape = self.result_at(&self.shape, 1);
        let arrangement = if rng.bool() {
            Arrangement::dense(&shape, 0)
        } else {
            Arrangement::random(rng, &shape)
        };
        Arranged::new(arrangement, || T::wrap(rng.u64(..)))
    }

    /// Checks `z` against `step(so far, at, _index, _i)` in C order, from `start(old value, _i)`.
    fn check<T: Integer>(
        &self,
        z: &mut Arranged<T>,
        start: impl Fn(u64, u64) -> u64,
        step: impl Fn(u64, &[usize], u64, u64) -> u64,
        describe: impl Fn() -> String,
    ) {
        let part = |reduced: bool| -> Vec<usize> {
            let own =
                |(axis, &extent)| if self.axes.contains(&axis) == reduced { extent } else { 1 };
            self.shape.iter().enumerate().map(own).collect()
        };
        let elements: Vec<_> = coordinates(&part(true)).collect();
        for (i, kept) in coordinates(&part(false)).enumerate() {
            let (result, mut at) = (self.result_at(&kept, 0), kept.clone());
            let mut value = start(z.at(&result).wide(), i as u64);
            for (index, element) in elements.iter().enumerate() {
                self.axes.iter().for_each(|&axis| at[axis] = element[axis]);
                value = T::wrap(step(value, &at, index as u64, i as u64)).wide();
            }
            z.expect(&result, T::wrap(value));
        }
        z.check(|| format!("{:?} over {:?}: {}", self.shape, self.axes, describe()));
    }
}

fn totals<S: Integer, U: Integer>(rng: &mut Rng, entry: Entry)
where
    total: Compiled<(S, U)>,
{
    let case = Case::new(rng, entry);
    let (x, mut z) = (case.input::<S>(rng, &[]), case.output::<U>(rng));
    total::into(x.view(), case.axes(), z.view_mut()).unwrap();
    let how = total::explain::<S, U>(x.view(), case.axes()).unwrap();
    let step = |sum: u64, at: &[usize], _, _| sum.wrapping_add(x.at(at).wide());
    case.check(&mut z, |old, _| old, step, || format!("{how}\n{:?}", x.arrangement));
}

fn weighs(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let ((x, y), mut z) = (case.pair::<u32, u8>(rng), case.output::<u32>(rng));
    weighted::into(x.view(), y.view(), case.axes(), z.view_mut()).unwrap();
    let how = weighted::explain(x.view(), y.view(), case.axes()).unwrap();
    let step =
        |sum, at: &[usize], index, i| sum + x.at(at).wide() * y.at(at).wide() * (index + 1) + 2 * i;
    case.check(
        &mut z,
        |_, _| 0,
        step,
        || format!("{how}\n{:?}\n{:?}", x.arrangement, y.arrangement),
    );
}

fn divides(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let ((x, y), mut z) = (case.pair::<u32, u8>(rng), case.output::<u32>(rng));
    divided::into(x.view(), y.view(), case.axes(), z.view_mut()).unwrap();
    let step = |sum, at: &[usize], k, _| sum + x.at(at).wide() / (y.at(at).wide() + 1) * (k + 1);
    case.check(&mut z, |_, _| 0, step, || format!("{:?}\n{:?}", x.arrangement, y.arrangement));
}

fn scales(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let ((x, y), mut z) = (case.pair::<u32, u32>(rng), case.output::<u32>(rng));
    let fixed = match entry {
        Entry::ReducePairs => [&[1, 3][..], &[2, 4], &[0, 2, 3, 4]][rng.usize(0..3)],
        _ => [&[1, 3][..], &[1], &[3]][rng.usize(0..3)],
    };
    let takes_three = matches!(entry, Entry::ContractSmall | Entry::ReducePairs);
    let array = (takes_three && rng.bool()).then(|| case.input::<u32>(rng, fixed));
    let how = match &array {
        Some(w) => scaled::into(w.view(), x.view(), y.view(), case.axes(), z.view_mut())
            .and_then(|()| scaled::explain(w.view(), x.view(), y.view(), case.axes())),
        None => scaled::into(77, x.view(), y.view(), case.axes(), z.view_mut())
            .and_then(|()| scaled::explain(77, x.view(), y.view(), case.axes())),
    };
    let how = how.unwrap();
    let w = |at: &[usize]| array.as_ref().map_or(77, |w| w.at(at));
    let step = |sum, at: &[usize], _, _| sum + (x.at(at) ^ w(at)).wrapping_mul(y.at(at)).wide();
    case.check(
        &mut z,
        |_, _| 0,
        step,
        || format!("{how}\n{:?}\n{:?}", x.arrangement, y.arrangement),
    );
}

fn composes(rng: &mut Rng, entry: Entry) {
    let case = Case::new(rng, entry);
    let ((x, y), mut z) = (case.pair::<u32, u8>(rng), case.output::<u32>(rng));
    let how = match rng.bool() {
        true => composed::into(x.view(), y.view(), case.axes(), z.view_mut())
            .and_then(|()| composed::explain(x.view(), y.view(), case.axes())),
        false => hashed::into(x.view(), y.view(), case.axes(), z.view_mut())
            .and_then(|()| hashed::explain(x.view(), y.view(), case.axes())),
    };
    let how = how.unwrap();
    let step = |v: u64, at: &[usize], _, _| {
        v.wrapping_mul(2 * x.at(at).wide() + 1).wrapping_add(y.at(at).wide())
    };
    case.check(
        &mut z,
        |_, _| 0,
        step,
        || format!("{how}\n{:?}\n{:?}", x.arrangement, y.arrangement),
    );
}

fn check_commutative(entry: Entry, cases: u64) {
    force(entry, cases, |rng| totals::<u8, u64>(rng, entry));
    force(entry, cases, |rng| totals::<u16, u16>(rng, entry));
    force(entry, cases, |rng| totals::<u64, u64>(rng, entry));
    force(entry, cases, |rng| weighs(rng, entry));
    force(entry, cases / 2, |rng| scales(rng, entry));
}

#[test]
fn rows() {
    check_commutative(Entry::ReduceRows, 30);
    force(Entry::ReduceRows, 60, |rng| divides(rng, Entry::ReduceRows));
}

#[test]
fn columns() {
    check_commutative(Entry::ReduceColumns, 20);
    force(Entry::ReduceColumns, 30, |rng| divides(rng, Entry::ReduceColumns));
}

#[test]
fn tiled() {
    check_commutative(Entry::ReduceTiled, 40);
    force(Entry::ReduceTiled, 50, |rng| composes(rng, Entry::ReduceTiled));
}

#[test]
fn short() {
    check_commutative(Entry::ReduceShort, 24);
    force(Entry::ReduceShort, 24, |rng| composes(rng, Entry::ReduceShort));
}

#[test]
fn strided() {
    check_commutative(Entry::ReduceStrided, 14);
    force(Entry::ReduceStrided, 30, |rng| composes(rng, Entry::ReduceStrided));
}

#[test]
fn pairs() {
    let entry = Entry::ReducePairs;
    force(entry, 16, |rng| weighs(rng, entry));
    force(entry, 8, |rng| divides(rng, entry));
    force(entry, 12, |rng| scales(rng, entry));
    force(entry, 16, |rng| composes(rng, entry));
}

#[test]
fn small_contraction() {
    let entry = Entry::ContractSmall;
    force(entry, 16, |rng| weighs(rng, entry));
    force(entry, 12, |rng| divides(rng, entry));
    force(entry, 8, |rng| scales(rng, entry));
    force(entry, 8, |rng| composes(rng, entry));
}

#[test]
fn large_contraction() {
    force(Entry::ContractLarge, 12, |rng| weighs(rng, Entry::ContractLarge));
    force(Entry::ContractLast, 6, |rng| scales(rng, Entry::ContractLast));
}
