//! Views in seeded random layouts, beside plain arithmetic that says where each element lies.

use fastrand::Rng;
use kernsmith::{Array, Element, Slice, SliceElem, View, ViewMut};

/// Every coordinate of `shape`, in C order.
pub fn coordinates(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(move |mut rest: usize| {
        let mut at = vec![0; shape.len()];
        for (coordinate, extent) in at.iter_mut().zip(shape).rev() {
            (*coordinate, rest) = (rest % extent, rest / extent);
        }
        at
    })
}

/// A shape of about `size` elements, in uneven extents.
pub fn ragged_shape(rng: &mut Rng, rank: usize, size: usize) -> Vec<usize> {
    let weights: Vec<_> = (0..rank).map(|_| rng.f64().powi(2) + 0.05).collect();
    let total: f64 = weights.iter().sum();
    weights
        .iter()
        .map(|weight| (size as f64).powf(weight / total) as usize + rng.usize(0..2))
        .collect()
}

/// One axis of the memory under a view.
#[derive(Clone, Copy, Debug)]
struct Axis {
    /// The view's axis that it holds.
    shown: usize,
    extent: usize,
    step: isize,
    before: usize,
    after: usize,
}

impl Axis {
    fn span(&self) -> usize {
        (self.extent - 1) * self.step.unsigned_abs() + 1
    }

    fn stored(&self) -> usize {
        self.before + self.span() + self.after
    }
}

/// How a view of no empty extent lies in a flat array.
#[derive(Clone, Debug)]
pub struct Arrangement {
    offset: usize,
    /// Outermost first.
    axes: Vec<Axis>,
}

impl Arrangement {
    /// C order, from element `offset` on.
    pub fn dense(shape: &[usize], offset: usize) -> Self {
        let axis = |(shown, &extent)| Axis { shown, extent, step: 1, before: 0, after: 0 };
        Self { offset, axes: shape.iter().enumerate().map(axis).collect() }
    }

    /// Any of: permuted, offset, padded, stepped and reversed.
    pub fn random(rng: &mut Rng, shape: &[usize]) -> Self {
        let mut arrangement = Self::dense(shape, if rng.bool() { rng.usize(0..16) } else { 0 });
        if rng.bool() {
            rng.shuffle(&mut arrangement.axes);
        }
        for axis in &mut arrangement.axes {
            match rng.u8(0..12) {
                0 | 1 => (axis.before, axis.after) = (rng.usize(0..3), rng.usize(0..3)),
                2 => axis.step = -1,
                3 => axis.step = [2, -2, 3][rng.usize(0..3)],
                _ => {}
            }
        }
        arrangement
    }

    /// Adds `elements` of padding after each run of the innermost axis.
    #[must_use]
    pub fn padded(mut self, elements: usize) -> Self {
        self.axes.last_mut().into_iter().for_each(|axis| axis.after += elements);
        self
    }

    /// Makes the view's axis `shown` the innermost in memory.
    #[must_use]
    pub fn innermost(mut self, shown: usize) -> Self {
        self.axes.sort_by_key(|axis| axis.shown == shown);
        self
    }

    /// The place in the flat array of the element at `at`, which broadcasts as in NumPy.
    pub fn position(&self, at: &[usize]) -> usize {
        let at = &at[at.len() - self.axes.len()..];
        let within = self.axes.iter().fold(0, |outer, axis| {
            let coordinate = if axis.extent == 1 { 0 } else { at[axis.shown] };
            let steps = if axis.step < 0 { axis.extent - 1 - coordinate } else { coordinate };
            outer * axis.stored() + axis.before + steps * axis.step.unsigned_abs()
        });
        self.offset + within
    }

    fn stored_shape(&self) -> Vec<usize> {
        self.axes.iter().map(Axis::stored).collect()
    }

    fn end(&self) -> usize {
        self.offset + self.axes.iter().map(Axis::stored).product::<usize>()
    }

    fn slices(&self) -> Vec<SliceElem> {
        let slice =
            |axis: &Axis| Slice::from(axis.before..axis.before + axis.span()).step_by(axis.step);
        self.axes.iter().map(slice).map(SliceElem::Slice).collect()
    }

    fn permutation(&self) -> Vec<usize> {
        let place = |shown| self.axes.iter().position(|axis| axis.shown == shown).unwrap();
        (0..self.axes.len()).map(place).collect()
    }
}

/// A view in some arrangement, with a copy of the memory under and around it.
pub struct Arranged<T> {
    /// Where the view's elements lie.
    pub arrangement: Arrangement,
    /// What the flat array held at first. Tests update it to what it should hold.
    pub expected: Vec<T>,
    array: Array<T>,
}

impl<T: Element + PartialEq + std::fmt::Debug> Arranged<T> {
    /// Fills the memory with values of `draw`.
    pub fn new(arrangement: Arrangement, draw: impl FnMut() -> T) -> Self {
        let expected: Vec<T> = std::iter::repeat_with(draw).take(arrangement.end() + 17).collect();
        let array = Array::from_slice(&expected, [expected.len()]).unwrap();
        Self { arrangement, expected, array }
    }

    /// The view.
    pub fn view(&self) -> View<'_, T> {
        let it = &self.arrangement;
        let stored = self.array.slice(kernsmith::s![it.offset..it.end()]).unwrap();
        let sliced = stored.reshape(it.stored_shape()).unwrap().slice(it.slices()).unwrap();
        sliced.permuted_axes(it.permutation()).unwrap()
    }

    /// The view, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        let it = &self.arrangement;
        let stored = self.array.slice_mut(kernsmith::s![it.offset..it.end()]).unwrap();
        let sliced = stored.reshape(it.stored_shape()).unwrap().slice_mut(it.slices()).unwrap();
        sliced.permuted_axes(it.permutation()).unwrap()
    }

    /// The element that the view should have at `at`.
    pub fn at(&self, at: &[usize]) -> T {
        self.expected[self.arrangement.position(at)]
    }

    /// Records what the view should now have at `at`.
    pub fn expect(&mut self, at: &[usize], value: T) {
        self.expected[self.arrangement.position(at)] = value;
    }

    /// Checks the view's elements, and that their neighbours are untouched.
    #[track_caller]
    pub fn check(&self, case: impl Fn() -> String) {
        let found = self.array.to_vec().unwrap_or_else(|error| panic!("{error}\n{}", case()));
        if let Some(k) = (0..found.len()).find(|&k| found[k] != self.expected[k]) {
            let wrong = found.iter().zip(&self.expected).filter(|(a, b)| a != b).count();
            let (found, expected) = (found[k], self.expected[k]);
            panic!(
                "{wrong} wrong, first at {k}: {found:?} for {expected:?}\n{}\n{:?}",
                case(),
                self.arrangement
            );
        }
    }
}
