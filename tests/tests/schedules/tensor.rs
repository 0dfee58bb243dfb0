//! Sums of products on the tensor cores. The factors are small integers, so every sum is exact.

use fastrand::Rng;
use kernsmith::__private::testing::{Entry, Forced, with_forced};
use kernsmith::{
    Array, Compiled, Device, Element, Float, Graph, InPlace, Lane, Number, Position, Result, View,
    bf16, f16, kernel, reduction, s,
};

#[kernel(tf32, types(T = [f16, bf16, f32, f64]))]
fn product<T: Float>(x: &Lane<T>, y: &Lane<T>) -> T {
    x.dot(y).cast::<T>()
}

#[kernel]
fn layer(
    x: &Lane<f16>,
    w: &Lane<f16>,
    bias: f16,
    residual: f32,
    at: Position,
    seen: &mut i32,
) -> (f32, i8) {
    assert!(residual < 1e9, "the residual has diverged");
    let sum = w.dot(x);
    *seen += (at.linear() + 1000 * at.axis(0) + 7 * at.axis(1) + 3 * at.axis(2) + x.len()) as i32;
    (sum + bias.to_f32() + residual, (sum as i32).signum() as i8)
}

#[kernel]
fn scaled(x: &Lane<f16>, w: &Lane<f16>, by: f32, bias: f16) -> f32 {
    x.dot(w) / by + bias.to_f32()
}

reduction! {
    fn string_layer("float16 x, float16 w, raw float32 bias -> float32 total",
        map = "float(w) * float(x)", reduce = "a + b",
        post = "total += a + bias[_i % bias.size()] + _count");
}

trait Factor: Element + Float {
    fn nearest(value: f64) -> Self;
    fn wide(self) -> f64;
}

macro_rules! factors {
    ($($type:ty: $of:expr),*) => {$(
        impl Factor for $type {
            fn nearest(value: f64) -> Self {
                $of(value)
            }
            fn wide(self) -> f64 {
                self.into()
            }
        }
    )*};
}
factors!(f16: f16::from_f64, bf16: bf16::from_f64, f32: |x| x as f32, f64: |x| x);

/// Whether the current device can run `entry`.
fn has(entry: Entry) -> bool {
    let x = Array::<f16>::zeros([64, 1, 64]).unwrap();
    let how = product::explain(&x, x.view().permuted_axes([1, 0, 2]).unwrap(), 2).unwrap();
    how.schedule().starts_with(entry.name())
}

/// A batch of matrices, with NaN all around each of them.
struct Matrices<T: Element> {
    shape: [usize; 3],
    stored: [usize; 3],
    transposed: bool,
    offset: usize,
    step: usize,
    memory: Vec<T>,
    array: Array<T>,
}

impl<T: Factor> Matrices<T> {
    fn new(
        rng: &mut Rng,
        shape: [usize; 3],
        aligned: bool,
        value: impl Fn([usize; 3]) -> i32,
    ) -> Result<Self> {
        let transposed = rng.bool();
        let [lines, length] = if transposed { [shape[2], shape[1]] } else { [shape[1], shape[2]] };
        let (offset, step, pitch) = match aligned || rng.u8(..4) == 0 {
            true => (8, 1, (length + 1).next_multiple_of(8)),
            false if rng.u8(..4) == 0 => (1, 2, 2 * length + 1),
            false => (rng.usize(..8), 1, length + rng.usize(..3)),
        };
        let stored = [shape[0], lines + 1, pitch];
        let memory = vec![T::nearest(f64::NAN); offset + stored.iter().product::<usize>()];
        let array = Array::zeros([0])?;
        let mut it = Self { shape, stored, transposed, offset, step, memory, array };
        for at in positions(shape) {
            let place = it.place(at);
            it.memory[place] = T::nearest(value(at).into());
        }
        it.array = Array::from_slice(&it.memory, [it.memory.len()])?;
        Ok(it)
    }

    fn place(&self, [batch, row, column]: [usize; 3]) -> usize {
        let (line, along) = if self.transposed { (column, row) } else { (row, column) };
        let line = batch * self.stored[1] + line;
        self.offset + line * self.stored[2] + along * self.step
    }

    /// The lines, the end of each in memory, and the axes that make matrices of them.
    fn window(&self) -> (usize, usize, [usize; 3]) {
        let axes = if self.transposed { [0, 2, 1] } else { [0, 1, 2] };
        (self.shape[axes[1]], self.shape[axes[2]] * self.step, axes)
    }

    fn view(&self) -> Result<View<'_, T>> {
        let (lines, end, axes) = self.window();
        let stored = self.array.slice(s![self.offset..])?.reshape(self.stored)?;
        stored.slice(s![.., ..lines, ..end;self.step as isize])?.permuted_axes(axes)
    }
}

fn positions([batches, rows, columns]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..batches * rows * columns)
        .map(move |k| [k / columns / rows, k / columns % rows, k % columns])
}

/// Two factors, and their exact product in C order.
///
/// Each row of the first and each column of the second is one of a few random vectors, which keeps
/// the reference quick.
fn factors<T: Factor>(
    rng: &mut Rng,
    [batch, m, k, n]: [usize; 4],
    aligned: bool,
) -> Result<(Matrices<T>, Matrices<T>, Vec<f64>)> {
    const VECTORS: usize = 23;
    let vectors = [(); VECTORS].map(|()| Vec::from_iter((0..k).map(|_| rng.i32(-3..=3))));
    let dot = |x: &[i32], y: &[i32]| x.iter().zip(y).map(|(x, y)| x * y).sum::<i32>();
    let dots = vectors.each_ref().map(|x| vectors.each_ref().map(|y| f64::from(dot(x, y))));
    let [of_a, of_b] = [[batch, batch], [1, batch], [batch, 1]][rng.usize(..3)];
    let [rows, columns] =
        [of_a * m, of_b * n].map(|count| Vec::from_iter((0..count).map(|_| rng.usize(..VECTORS))));
    let (row, column) = (|b, i| rows[b % of_a * m + i], |b, j| columns[b % of_b * n + j]);
    Ok((
        Matrices::new(rng, [of_a, m, k], aligned, |[b, i, k]| vectors[row(b, i)][k])?,
        Matrices::new(rng, [of_b, k, n], aligned, |[b, k, j]| vectors[column(b, j)][k])?,
        positions([batch, m, n]).map(|[b, i, j]| dots[row(b, i)][column(b, j)]).collect(),
    ))
}

/// Multiplies matrices of random layouts, and checks the output and the memory around it.
fn check<T: Factor>(rng: &mut Rng, [batch, m, k, n]: [usize; 4], aligned: bool) -> Result<()>
where
    product: Compiled<(T,)>,
{
    let (a, b, sums) = factors::<T>(rng, [batch, m, k, n], aligned)?;
    let mut c = Matrices::<T>::new(rng, [batch, m, n], false, |_| 77)?;
    let (lines, end, axes) = c.window();
    let out = c.array.slice_mut(s![c.offset..])?.reshape(c.stored)?;
    let out = out.slice(s![.., ..lines, ..end;c.step as isize])?.permuted_axes(axes)?;
    product::into(a.view()?.insert_axis(3)?, b.view()?.insert_axis(1)?, 2, out)?;

    for (at, sum) in positions(c.shape).zip(sums) {
        let place = c.place(at);
        c.memory[place] = T::nearest(sum);
    }
    let layouts = [&a, &b, &c].map(|it| (it.stored, it.transposed, it.offset, it.step));
    for (place, (found, wanted)) in c.array.to_vec()?.into_iter().zip(&c.memory).enumerate() {
        let (found, wanted) = (found.wide(), wanted.wide());
        assert!(
            found == wanted || found.is_nan() && wanted.is_nan(),
            "{found} for {wanted} at {place} of {batch} x {m} x {k} x {n}, in {layouts:?}"
        );
    }
    Ok(())
}

/// A size within one of an edge, or anywhere below the last.
fn near(rng: &mut Rng, edges: &[usize]) -> usize {
    match rng.u8(..4) {
        0 => rng.usize(2..edges[edges.len() - 1]),
        _ => edges[rng.usize(..edges.len())] + rng.usize(..3) - 1,
    }
}

fn edges<T: Factor>(entry: Entry, cases: u64, sides: &[usize])
where
    product: Compiled<(T,)>,
{
    let (is_there, stage) = (has(entry), 128 / size_of::<T>());
    for seed in 0..cases {
        let rng = &mut Rng::with_seed(seed);
        let depth = near(rng, &[8, stage, 2 * stage, 4 * stage, 10 * stage]);
        let sizes = [[1, 1, 3][rng.usize(..3)], near(rng, sides), depth, near(rng, sides)];
        let forced = Forced {
            entry: Some(entry),
            tile_bytes: Some([24, 32, 40, 48, 200][rng.usize(..5)] << 10),
            splits: [None, Some(1), Some(1), Some(3), Some(40)][rng.usize(..5)],
            wide_indices: false,
        };
        let aligned = entry == Entry::TensorHopper && rng.bool();
        let launched = with_forced(forced, || check::<T>(rng, sizes, aligned).unwrap());
        assert_eq!(launched.contains(entry), is_there, "{sizes:?}");
    }
}

/// Runs `test` with `mma.sync`, and where there is `wgmma`, with its groups together and in turns.
fn on_each_path(mut test: impl FnMut() -> Result<()>) {
    let forced = |entry, tile_bytes| Forced { entry: Some(entry), tile_bytes, ..Forced::default() };
    let paths = [
        (Entry::Tensor, None),
        (Entry::TensorHopper, Some(48 << 10)),
        (Entry::TensorHopper, Some(200 << 10)),
    ];
    for (entry, tile_bytes) in paths {
        if entry == Entry::Tensor || has(entry) {
            with_forced(forced(entry, tile_bytes), || test().unwrap());
        }
    }
}

#[test]
fn mma_is_exact_at_the_edges_of_patches_tiles_and_stages() {
    let sides = [3, 8, 16, 32, 64, 128];
    edges::<f16>(Entry::Tensor, 16, &sides);
    edges::<bf16>(Entry::Tensor, 4, &sides);
    edges::<f32>(Entry::Tensor, 12, &sides);
    edges::<f64>(Entry::Tensor, 12, &sides);
}

#[test]
fn stress_mma_is_exact_over_many_tiles() {
    let sides = [3, 16, 64, 128, 256];
    edges::<f16>(Entry::Tensor, 100, &sides);
    edges::<f32>(Entry::Tensor, 60, &sides);
    edges::<f64>(Entry::Tensor, 60, &sides);
}

/// Only Hopper has `wgmma`. Elsewhere this checks whatever takes its place.
#[test]
fn stress_wgmma_is_exact_at_every_edge_with_and_without_repacking() {
    let sides = [3, 16, 64, 128, 192, 256, 320];
    edges::<f16>(Entry::TensorHopper, 150, &sides);
    edges::<f32>(Entry::TensorHopper, 60, &sides);
    edges::<bf16>(Entry::TensorHopper, 20, &sides);
}

#[test]
fn stress_tf32_is_rounded_to_nearest_in_every_layout() -> Result<()> {
    // Just under 1 + 2^-10, the next tf32 after one.
    let (near, next) = (1.0 + 0.875 / 1024.0, 1.0 + 1.0 / 1024.0);
    let (x, ones) = (Array::full([200, 200], near)?, Array::full([200, 200], 1f32)?);
    let each: f32 = if has(Entry::Tensor) { next } else { near };
    for (x, ones) in [(x.view(), ones.view()), (x.t(), ones.t())] {
        on_each_path(|| {
            assert_eq!(product(x.insert_axis(1)?, ones, 2)?.to_vec()?, [200.0 * each; 200 * 200]);
            Ok(())
        });
    }
    Ok(())
}

#[test]
fn stress_long_depths_many_tiles_and_many_batches_are_exact() -> Result<()> {
    for (seed, aligned) in [(0, true), (1, false)] {
        check::<f16>(&mut Rng::with_seed(seed), [1, 16, 4097, 16], aligned)?;
        on_each_path(|| check::<f16>(&mut Rng::with_seed(seed), [1, 2200, 9, 2100], aligned));
        on_each_path(|| check::<f16>(&mut Rng::with_seed(seed), [700, 20, 330, 24], aligned));
    }
    Ok(())
}

#[test]
fn thin_products_and_ragged_depths_see_nothing_past_an_edge() -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    for [m, k, n] in [[20, 1, 20], [20, 7, 20], [1, 70, 40], [40, 70, 1]] {
        check::<f16>(rng, [1, m, k, n], true)?;
        check::<f16>(rng, [1, m, k, n], false)?;
    }
    let (a, b) = (Array::<f16>::zeros([20, 0, 1])?, Array::<f16>::zeros([0, 20])?);
    assert_eq!(product(&a, &b, 1)?.to_vec()?, [f16::ZERO; 400]);
    Ok(())
}

#[test]
fn stress_partial_sums_of_halves_stay_in_f32() -> Result<()> {
    let row = (0..16 * 8192).map(|k| f16::from_f32(if k % 8192 < 4096 { 32.0 } else { -32.0 }));
    let a = Array::from_slice(&Vec::from_iter(row), [16, 1, 8192])?;
    let ones = Array::full([16, 8192], f16::ONE)?;
    with_forced(Forced { splits: Some(2), ..Forced::default() }, || {
        assert_eq!(product(&a, &ones, 2).unwrap().to_vec().unwrap(), [f16::ZERO; 256]);
    });
    Ok(())
}

fn dot_ones_along_odd_axes(depth: usize) -> Result<()> {
    let ones = Array::full([16, 2, depth / 2 + 8], f16::ONE)?;
    let whole = ones.reshape([16, depth + 16])?.slice(s![.., ..depth])?;
    let (halves, reversed) = (ones.slice(s![.., .., ..depth / 2])?, whole.slice(s![.., ..;-1])?);
    let totals = [
        product(whole.insert_axis(1)?, reversed, 2)?,
        product(whole.insert_axis(1)?, whole.slice(s![.., ..1])?, 2)?,
        product(halves.insert_axis(1)?, halves, [2, 3])?,
    ];
    for total in totals {
        assert_eq!(total.to_vec()?, [f16::from_f32(depth as f32); 256]);
    }
    Ok(())
}

#[test]
fn the_depth_may_be_reversed_broadcast_or_two_axes() -> Result<()> {
    dot_ones_along_odd_axes(140)
}

#[test]
fn stress_a_sum_of_halves_passes_2048_in_any_layout() -> Result<()> {
    on_each_path(|| dot_ones_along_odd_axes(8192));
    Ok(())
}

#[test]
fn stress_a_split_depth_gives_the_same_bits_every_run() -> Result<()> {
    let mut rng = Rng::with_seed(0);
    let values = Vec::from_iter((0..40 << 16).map(|_| f16::from_f32(rng.f32() - 0.5)));
    let (x, bias) = (Array::from_slice(&values, [40, 1 << 16])?, Array::<f32>::zeros([1])?);
    for x in [x.view(), x.slice(s![.., 1..])?] {
        let run = || string_layer(x.insert_axis(1)?, x, &bias, 2)?.to_vec();
        let first = run()?;
        for _ in 0..5 {
            assert_eq!(run()?, first);
        }
    }
    Ok(())
}

fn counting<T: Factor>(shape: &[usize]) -> Result<Array<T>> {
    let values = (0..shape.iter().product()).map(|k: usize| T::nearest((k % 251) as f64));
    Array::from_slice(&Vec::from_iter(values), shape)
}

/// Checks all that `layer` and `scaled` do, with arguments that vary along each axis in turn.
fn check_layer(rng: &mut Rng, [batch, m, k, n]: [usize; 4], aligned: bool) -> Result<()> {
    let (a, b, sums) = factors::<f16>(rng, [batch, m, k, n], aligned)?;
    let (x, w, shape) = (a.view()?.insert_axis(3)?, b.view()?.insert_axis(1)?, [batch, m, n]);
    let biases = [counting(&[n])?, counting(&[m, 1])?, counting(&[batch, 1, 1])?];
    let [wide, tall] = [counting::<f32>(&shape)?, counting(&[batch, n, m])?];
    let residuals =
        [wide.view(), wide.slice(s![.., ..;-1, ..])?, tall.view().permuted_axes([0, 2, 1])?];
    for (bias, residual) in biases.iter().zip(residuals) {
        let mut seen = Array::full(shape, 5)?;
        let (total, sign) = layer(x, w, bias, residual, &mut seen, 2)?;
        let (total, sign, seen) = (total.to_vec()?, sign.to_vec()?, seen.to_vec()?);
        let (bias, residual) = (bias.broadcast(shape)?.to_vec()?, residual.to_vec()?);
        for (at, [b, i, j]) in positions(shape).enumerate() {
            let (sum, place) = (sums[at] as f32, at + 1000 * b + 7 * i + 3 * j + k);
            let wanted = (
                sum + bias[at].to_f32() + residual[at],
                (sum as i32).signum() as i8,
                5 + place as i32,
            );
            assert_eq!((total[at], sign[at], seen[at]), wanted, "at {at} of {shape:?}");
        }
    }

    let (mut total, mut sign) = (Array::full(shape, 0.5f32)?, Array::zeros(shape)?);
    layer::into(x, w, f16::ONE, InPlace, &mut Array::zeros(shape)?, 2, &mut total, &mut sign)?;
    assert_eq!(total.to_vec()?, Vec::from_iter(sums.iter().map(|&sum| sum as f32 + 1.5)));

    let powers = Vec::from_iter((0..sums.len()).map(|at| f32::from(1u8 << (at % 7))));
    let found = scaled(x, w, &Array::from_slice(&powers, shape)?, &biases[0], 2)?.to_vec()?;
    let wanted = (0..sums.len()).map(|at| sums[at] as f32 / powers[at] + (at % n % 251) as f32);
    assert_eq!(found, Vec::from_iter(wanted));
    Ok(())
}

#[test]
fn the_epilogue_reads_arrays_values_and_positions_and_writes_several_outputs() -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    check_layer(rng, [2, 21, 9, 72], true)?;
    check_layer(rng, [1, 33, 9, 19], false)
}

#[test]
fn stress_the_epilogue_is_right_on_each_path() {
    let rng = &mut Rng::with_seed(0);
    for sizes in [[1, 130, 70, 264], [3, 200, 20, 131], [2, 70, 3000, 40]] {
        on_each_path(|| check_layer(rng, sizes, true));
    }
}

#[test]
fn a_panic_before_the_product_is_reported() -> Result<()> {
    let (x, mut seen) = (Array::<f16>::zeros([1, 20, 8])?, Array::zeros([1, 20, 20])?);
    let outcome = layer(x.insert_axis(2)?, x.insert_axis(1)?, f16::ZERO, 2e9, &mut seen, 3);
    let error = outcome.and_then(|(total, _)| total.to_vec()).unwrap_err();
    assert!(error.to_string().contains("the residual has diverged"), "{error}");
    Ok(())
}

#[test]
fn a_string_reduction_takes_the_tensor_cores_with_its_post() -> Result<()> {
    let [m, k, n] = [33, 20, 72];
    let (a, b, sums) = factors::<f16>(&mut Rng::with_seed(0), [1, m, k, n], true)?;
    let (x, w, bias) =
        (a.view()?.insert_axis(3)?, b.view()?.insert_axis(1)?, counting::<f32>(&[n])?);
    let mut total = Array::full([1, m, n], 0.5f32)?;
    string_layer::into(x, w, &bias, 2, &mut total)?;
    let wanted = sums.iter().enumerate().map(|(at, &sum)| sum as f32 + 0.5 + (at % n + k) as f32);
    assert_eq!(total.to_vec()?, Vec::from_iter(wanted));
    assert_eq!(
        string_layer::explain(x, w, &bias, 2)?.schedule().contains("tensor"),
        has(Entry::Tensor)
    );
    Ok(())
}

/// The depth is split, and on Hopper the misaligned rows are repacked: both use scratch and counters.
#[test]
fn stress_a_captured_product_replays_on_new_data() {
    on_each_path(|| {
        let mut x = Array::<f16>::zeros([20, 1001])?;
        let (graph, y) = Graph::capture(|| product(x.insert_axis(1)?, &x, 2))?;
        for value in [0.5, 1.0] {
            x.fill(f16::from_f32(value))?;
            graph.launch()?;
            assert_eq!(y.to_vec()?, [f16::from_f32(1001.0 * value * value); 400]);
        }
        Ok(())
    });
}

#[test]
fn explain_names_the_tensor_cores_or_says_why_not() -> Result<()> {
    let x = Array::<f16>::zeros([64, 64])?;
    let (matrices, rows) =
        (product::explain(x.insert_axis(1)?, &x, 2)?, product::explain(&x, &x, 1)?);
    assert!(!rows.schedule().contains("tensor"), "{rows}");
    if Device::current()?.is_cuda() {
        assert!(rows.to_string().contains("no tensor cores, as"), "{rows}");
        let is_too_old = matrices.to_string().contains("compute capability 8.0");
        assert!(matrices.schedule().contains("tensor") != is_too_old, "{matrices}");
    }
    Ok(())
}
