//! Bodies with one fold or one scan, which run as reductions and scans.

use fastrand::Rng;
use kernsmith::{
    Array, Axes, Element, InPlace, Lane, NewAxis, Position, Result, Stream, device, kernel,
    reduction, s,
};
use kernsmith_tests::layouts::coordinates;
use kernsmith_tests::samples::vector;

use crate::support::{Case, arranged, assert_same, lane_at, rows, shrunk};

#[kernel]
pub fn linear(x: &Lane<i32>, w: &Lane<i32>, bias: i32) -> i32 {
    (bias + x.dot(w)).max(0)
}

reduction! {
    fn products("int32 x, int32 w -> int32 y", map = "x * w", reduce = "a + b", identity = "0");
}

/// Composes the maps `v -> a * v + b`, in order.
#[kernel]
fn compose(x: &Lane<i32>, shift: i32, so_far: &mut i32, at: Position) -> (i32, u32) {
    let doubled = shift * 2;
    let steps = x.enumerate().map(|(k, v)| (v | 1, doubled + k as i32 + x.len() as i32));
    let (a, b) = steps.reduce_ordered((1, 0), |(a, b), (c, d)| {
        (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
    });
    *so_far ^= a;
    (b.wrapping_add(doubled), at.linear() as u32)
}

#[kernel]
pub fn running(x: &Lane<i32>, scale: i32) -> Lane<i32> {
    x.map(|v| v * scale).scan(|a, b| a + b).map(|v| v ^ 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Point {
    x: i32,
    y: i32,
}

#[device]
impl Point {
    const ZERO: Self = Self { x: 0, y: 0 };

    fn toward(&self, other: Self) -> Self {
        Self { x: (other.x - self.x).signum(), y: (other.y - self.y).signum() }
    }
}

#[kernel]
fn pull(me: Point, all: &Lane<Point>) -> Point {
    all.map(|other| me.toward(other))
        .reduce(Point::ZERO, |a, b| Point { x: a.x + b.x, y: a.y + b.y })
}

#[test]
fn a_product_with_an_epilogue_runs_as_the_string_kernel_does() -> Result<()> {
    for [m, k, n] in [[1, 1, 1], [3, 0, 2], [7, 5, 3], [130, 67, 140]] {
        let ((x, xs), (w, ws), (bias, biases)) = (rows(1, m, k), rows(2, n, k), rows(3, 1, n));
        let y = linear(x.insert_axis(1)?, &w, &bias, -1)?;
        assert_eq!(y.shape(), [m, n]);
        let each = (0..m * n).map(|at| linear::body(&xs[at / n], &ws[at % n], biases[0][at % n]));
        assert_same(&y, each, [m, k, n]);
    }
    if Stream::current()?.device().is_cuda() {
        let (x, bias) = (Array::zeros([1024, 256])?, Array::zeros([1024])?);
        let ours = linear::explain(x.insert_axis(1)?, &x, &bias, -1)?;
        assert_eq!(ours.schedule(), products::explain(x.insert_axis(1)?, &x, -1)?.schedule());
    }
    Ok(())
}

/// The batch and the rows follow on in memory in all operands but the bias.
#[test]
fn a_products_epilogue_reads_an_argument_that_repeats_along_any_axis() -> Result<()> {
    let [batch, m, k, n] = [3, 50, 9, 70];
    let ((x, xs), (w, ws)) = (rows(1, batch * m, k), rows(2, n, k));
    let ((bias, _), shape) = (rows(3, m, n), [batch, m, n]);
    let biases =
        [bias.view(), bias.slice(s![..;-1, ..1])?, bias.slice(s![..batch, NewAxis, ..;-1])?];
    for bias in biases {
        let y = linear(x.reshape([batch, m, 1, k])?, &w, bias, -1)?;
        let each = bias.broadcast(shape)?.to_vec()?.into_iter().enumerate();
        let each = each.map(|(at, bias)| linear::body(&xs[at / n], &ws[at % n], bias));
        assert_same(&y, each, bias.strides());
    }
    Ok(())
}

#[test]
fn a_fold_takes_any_axes_and_strides() -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for _ in 0..120 {
        let case = Case::random(&mut rng);
        let (kept, narrow) = (case.kept(), shrunk(&mut rng, &case.shape));
        let few = shrunk(&mut rng, &kept);
        let [x, w, bias, mut y, mut z] =
            [&case.shape, &narrow, &few, &kept, &kept].map(|shape| arranged(&mut rng, shape));
        linear::into(x.view(), w.view(), bias.view(), &case.axes, y.view_mut())?;
        let (composed, places) = compose(x.view(), bias.view(), z.view_mut(), &case.axes)?;
        let mut expected = Vec::new();
        for (places, outer) in case.lanes().iter().zip(coordinates(&kept)) {
            let (lane, mut so_far) = (lane_at(&x, places), z.at(&outer));
            y.expect(&outer, linear::body(&lane, &lane_at(&w, places), bias.at(&outer)));
            expected
                .push(compose::body(&lane, bias.at(&outer), &mut so_far, Position::new(0, &[1])).0);
            z.expect(&outer, so_far);
        }
        y.check(|| format!("{case:?}"));
        z.check(|| format!("{case:?}"));
        assert_same(&places, 0..expected.len() as u32, &case);
        assert_same(&composed, expected, &case);
    }
    Ok(())
}

#[test]
fn a_scan_takes_any_axes_and_strides() -> Result<()> {
    let mut rng = Rng::with_seed(2);
    for _ in 0..120 {
        let case = Case::random(&mut rng);
        let (kept, is_in_place) = (case.kept(), rng.bool());
        let few = shrunk(&mut rng, &kept);
        let [x, scale, mut y] =
            [&case.shape, &few, &case.shape].map(|shape| arranged(&mut rng, shape));
        let source = if is_in_place { &y } else { &x };
        let (allocated, lanes) = (running(source.view(), scale.view(), &case.axes)?, case.lanes());
        let each = lanes.iter().zip(coordinates(&kept));
        let expected = Vec::from_iter(
            each.map(|(places, outer)| running::body(&lane_at(source, places), scale.at(&outer))),
        );
        running::explain(x.view(), scale.view(), &case.axes)?;
        match is_in_place {
            true => running::into(InPlace, scale.view(), &case.axes, y.view_mut())?,
            false => running::into(x.view(), scale.view(), &case.axes, y.view_mut())?,
        }
        for (places, lane) in lanes.iter().zip(expected) {
            places.iter().zip(lane.to_vec()).for_each(|(at, value)| y.expect(at, value));
        }
        y.check(|| format!("{case:?}"));
        assert_same(&allocated, coordinates(&case.shape).map(|at| y.at(&at)), &case);
    }
    Ok(())
}

#[test]
fn a_plain_argument_meets_every_element_of_one_lane() -> Result<()> {
    let mut rng = Rng::with_seed(3);
    let points = Vec::from_iter((0..301).map(|_| Point { x: rng.i32(-9..9), y: rng.i32(-9..9) }));
    let (array, all) = (vector(&points), Lane::from(points.clone()));
    assert_same(&pull(&array, &array, 0)?, points.iter().map(|&me| pull::body(me, &all)), ());
    Ok(())
}

#[test]
fn an_epilogue_takes_a_value_or_its_own_result() -> Result<()> {
    let x = Array::from_slice(&[1, 2, 3, 4], [2, 2])?;
    let mut y = linear(&x, 1, 10, -1)?;
    linear::into(&x, 2, InPlace, -1, &mut y)?;
    assert_eq!(y.to_vec()?, [19, 31]);
    Ok(())
}

#[test]
fn keepdims_leaves_room_for_the_axes_that_plain_arguments_add() -> Result<()> {
    let (x, bias) = (Array::<i32>::zeros([2, 3, 4])?, Array::<i32>::zeros([5, 1, 1])?);
    assert_eq!(linear(&x, 1, &bias, Axes::from(1).keepdims())?.shape(), [5, 2, 1, 4]);
    Ok(())
}

#[test]
fn over_folds_and_scans_values() -> Result<()> {
    assert_eq!(linear::over([2, 1000], 2, 3, 1, 1)?.to_vec()?, [6001; 2]);
    assert_eq!(running::over([2, 2], 2, 1, ..)?.to_vec()?, [3, 5, 7, 9]);
    assert_eq!(products::over([3, 10], 2, &vector(&[1; 10]), 0)?.to_vec()?, [6; 10]);
    Ok(())
}
