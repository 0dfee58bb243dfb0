//! The forms of a call.

use fastrand::Rng;
use kernsmith::{
    Array, Compiled, Error, Float, Graph, InPlace, Number, Result, Stream, bf16, device, f16,
    kernel, s,
};
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates, ragged_shape};
use kernsmith_tests::samples::{Real, Samples, assert_close, vector};

use crate::support::assert_same;

#[kernel]
fn saxpy(a: f32, x: f32, y: f32) -> f32 {
    a * x + y
}

#[test]
fn arrays_views_and_values_broadcast_together() -> Result<()> {
    let x = Array::from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
    let z = saxpy(2.0, x.t(), &vector(&[10.0, 20.0]))?;
    assert_eq!(z.shape(), [3, 2]);
    assert_same(&z, [12.0, 28.0, 14.0, 30.0, 16.0, 32.0]);
    assert_eq!(saxpy(2.0, 3.0, 1.0)?.item()?, saxpy::body(2.0, 3.0, 1.0));
    assert_same(&saxpy::over([2, 2], 2.0, x.slice(s![.., 0])?, 0.5)?, [2.5, 8.5, 2.5, 8.5]);
    assert_eq!(saxpy(2.0, &Array::zeros([0, 3])?, 1.0)?.shape(), [0, 3]);
    Ok(())
}

#[test]
fn any_layout_is_read_and_written() -> Result<()> {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let shape = ragged_shape(rng, 1 + seed as usize % 4, 3000);
        let [x, y, mut z] = [(); 3]
            .map(|()| Arranged::new(Arrangement::random(rng, &shape), || f32::from(rng.i8(..))));
        saxpy::into(3.0, x.view(), y.view(), z.view_mut())?;
        coordinates(&shape).for_each(|at| z.expect(&at, 3.0 * x.at(&at) + y.at(&at)));
        z.check(|| format!("seed {seed}"));
    }
    Ok(())
}

#[test]
fn an_input_may_be_the_output() -> Result<()> {
    let mut y = vector(&[1.0, 2.0]);
    saxpy::into(2.0, &vector(&[10.0, 20.0]), InPlace, &mut y)?;
    assert_same(&y, [21.0, 42.0]);
    Ok(())
}

#[test]
fn errors_name_the_kernel_and_its_parameters() -> Result<()> {
    let (two, three) = (Array::<f32>::zeros([2])?, Array::<f32>::zeros([3])?);
    let message = saxpy(1.0, &two, &three).unwrap_err().to_string();
    assert_eq!(message, "saxpy: shapes do not broadcast: `x` is [2], `y` is [3]");
    let error = saxpy::into(1.0, &three, 1.0, &mut Array::zeros([1])?).unwrap_err();
    assert!(matches!(error, Error::OutputShape { operation: "saxpy", .. }), "{error}");
    Ok(())
}

#[test]
fn a_kernel_is_preloaded_and_explained() -> Result<()> {
    saxpy::preload()?;
    let explanation = saxpy::explain(2.0, &Array::zeros([1000])?, 1.0)?.to_string();
    assert!(explanation.contains("saxpy") && explanation.contains("1000"), "{explanation}");
    Ok(())
}

#[kernel]
fn momentum(grad: f32, weight: &mut f32, speed: &mut f32) {
    *speed = 0.5 * *speed + grad;
    *weight -= 0.25 * *speed;
}

#[test]
fn streams_and_graphs_order_kernels_that_update() -> Result<()> {
    let grad = Stream::new()?.scope(|| saxpy(2.0, &vector(&[1.0, 2.0]), 2.0))?;
    let (mut weight, mut speed) = (Array::full([2], 8.0)?, Array::zeros([2])?);
    Stream::new()?.scope(|| momentum(&grad, &mut weight, &mut speed))?;
    assert_same(&weight, [7.0, 6.5]);

    let (graph, ()) = Graph::capture(|| momentum(&grad, &mut weight, &mut speed))?;
    graph.launch()?;
    graph.launch()?;
    assert_same(&speed, [7.0, 10.5]);
    assert_same(&weight, [3.75, 1.625]);
    Ok(())
}

#[kernel]
fn record(best: &mut i32, mut score: i32, bonus: isize) -> (bool, i64) {
    score += bonus as i32;
    if score <= *best {
        return (false, 0);
    }
    (true, i64::from(score - std::mem::replace(best, score)))
}

#[test]
fn outputs_mix_with_results_and_keep_what_is_not_written() -> Result<()> {
    let (mut best, scores) = (vector(&[5, 5, 5]), vector(&[3, 9, 7]));
    let (mut improved, mut gain) = record(&mut best, &scores, -1)?;
    assert_same(&best, [5, 8, 6]);
    assert_same(&scores, [3, 9, 7]);
    assert_same(&improved, [false, true, true]);
    assert_same(&gain, [0, 3, 1]);

    record::into(best.slice_mut(s![..;-1])?, 7, 0, &mut improved, &mut gain)?;
    assert_same(&best, [7, 8, 7]);
    assert_same(&gain, [1, 0, 2]);
    Ok(())
}

#[device]
fn sigmoid<T: Float>(x: T) -> T {
    T::ONE / (T::ONE + (-x).exp())
}

#[kernel(types(T = [f16, bf16, f32, f64]))]
fn silu<T: Float>(x: T) -> T {
    x * sigmoid(x)
}

#[test]
fn a_generic_kernel_serves_each_listed_type() -> Result<()> {
    fn check<T: Float + Real>() -> Result<()>
    where
        silu: Compiled<(T,)>,
    {
        let (x, values) = Samples::new(1).draw::<T>(&[500], -4.0..4.0);
        assert_close(&silu(&x)?, values.iter().map(|x| x / (1.0 + (-x).exp())));
        Ok(())
    }
    check::<f16>().and(check::<bf16>()).and(check::<f32>()).and(check::<f64>())
}

#[kernel(types((S, T) = [(f32, u8), (i64, f16)]))]
fn rescale<S: Number, T: Number>(x: S, by: S) -> T {
    let scaled = if by == S::ZERO { x } else { x * by + S::of(1.5) };
    scaled.cast::<T>()
}

#[test]
fn numbers_convert_as_casts_do() -> Result<()> {
    assert_same(&rescale::<f32, u8>(&vector(&[-9.0, 1.2, 200.0, f32::NAN]), 2.0)?, [0, 3, 255, 0]);
    let halves = [f16::from_f32(-5.0), f16::INFINITY];
    assert_same(&rescale::<i64, f16>(&vector(&[-3, 1 << 40]), 2)?, halves);
    Ok(())
}

#[kernel]
fn fused(x: f32, weight: &mut f32) -> f64 {
    let mut speed = 0.0;
    momentum::body(saxpy::body(2.0, x, 1.0), weight, &mut speed);
    silu::body(f64::from(speed)) + f64::from(silu::body::<f32>(*weight))
}

#[test]
fn kernels_fuse_by_calling_bodies() -> Result<()> {
    let mut weight = vector(&[0.75, 1.25]);
    let found = fused(&vector(&[1.0, 2.0]), &mut weight)?;
    assert_same(&weight, [0.0, 0.0]);
    assert_close(&found, [3.0, 5.0].map(silu::body));
    Ok(())
}
