use kernsmith_kernels::__private::data::*;

/// Numbers in [0, 1), with the same bits on either device.
pub fn uniform<T: Element>(shape: impl AsRef<[usize]>, seed: u64) -> Result<Array<T>>
where
    uniform: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { random::uniform(Kernel::of::<uniform, (T,)>(), shape.as_ref(), seed) }
}
served_by!(uniform: draw_uniform);

#[kernsmith::kernel(types(T = [$floats]))]
fn draw_uniform<T: kernsmith::Float>(seed: usize, at: kernsmith::Position) -> (T, T, T, T) {
    let mut rng = kernsmith::Rng::new(seed as u64, at.linear() as u64);
    (rng.uniform::<T>(), rng.uniform::<T>(), rng.uniform::<T>(), rng.uniform::<T>())
}

/// Finite numbers from the standard normal distribution. Devices may differ, in `f32` by a few millionths.
pub fn normal<T: Element>(shape: impl AsRef<[usize]>, seed: u64) -> Result<Array<T>>
where
    normal: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { random::normal(Kernel::of::<normal, (T,)>(), shape.as_ref(), seed) }
}
served_by!(normal: draw_normal);

#[kernsmith::kernel(types(T = [$floats]))]
fn draw_normal<T: kernsmith::Float>(seed: usize, at: kernsmith::Position) -> (T, T, T, T) {
    let mut rng = kernsmith::Rng::new(seed as u64, at.linear() as u64);
    let ((a, b), (c, d)) = (rng.normal_pair::<T>(), rng.normal_pair::<T>());
    (a, b, c, d)
}

/// Integers from `low` up to but not including `high`, each with the same chance.
pub fn integers(shape: impl AsRef<[usize]>, low: i64, high: i64, seed: u64) -> Result<Array<i64>> {
    // SAFETY: this is its kernel.
    unsafe { random::integers(Kernel::of::<draw_integers, ()>(), shape.as_ref(), (low, high), seed) }
}

#[kernsmith::kernel]
fn draw_integers(seed: usize, low: isize, choices: usize, at: kernsmith::Position) -> (i64, i64, i64, i64) {
    let mut rng = kernsmith::Rng::new(seed as u64, at.linear() as u64);
    let mut draw = || (low as i64).wrapping_add(rng.below(choices as u64) as i64);
    (draw(), draw(), draw(), draw())
}
