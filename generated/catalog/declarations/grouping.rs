use kernsmith_kernels::__private::data::*;

/// The first key of each run of equal neighbours in C order, and `n + 1` offsets that bound the runs.
///
/// The offsets feed any segmented kernel. NaNs count as equal. Waits for the number of runs.
pub fn runs<T: SortKey>(keys: impl ArrayInput<T>) -> Result<(Array<T>, Array<i64>)> {
    // SAFETY: this is its kernel.
    unsafe { grouping::runs(by_width!(run_start, size_of::<T>()), keys.as_view()) }
}

/// Keys tie where their bits do, where both are zero in the bits of `magnitude`, and past `infinity`.
/// The loop starts at the second key.
#[kernsmith::kernel(types(B = [u8, u16, u32, u64]))]
fn run_start<B: kernsmith::Number>(
    key: B,
    before: B,
    magnitude: usize,
    infinity: usize,
    at: kernsmith::Position,
) -> Option<(B, i64)> {
    let narrow = |bits: u64| kernsmith::Number::cast::<B>(bits);
    let (a, b) = (key.cast::<u64>() & magnitude as u64, before.cast::<u64>() & magnitude as u64);
    let are_nan = (narrow(a) > narrow(infinity as u64)) & (narrow(b) > narrow(infinity as u64));
    if (key == before) | (narrow(a | b) == B::ZERO) | are_nan { None } else { Some((key, at.linear() as i64 + 1)) }
}

/// The distinct elements, ascending. NaNs count as one, and so do the zeros. Waits for their number.
pub fn unique<T: SortKey>(x: impl ArrayInput<T>) -> Result<Array<T>>
where
    unique: Compiled<(T,)>,
{
    // SAFETY: these are its kernels.
    unsafe { grouping::Unique { sorts: sort::kernels::<T>(), filter: by_width!(new_key, size_of::<T>()) }.values(x.as_view()) }
}
served_by!(unique: sort);

/// As `run_start`, of keys that ascend: nothing but NaN follows a NaN.
#[kernsmith::kernel(types(B = [u8, u16, u32, u64]))]
fn new_key<B: kernsmith::Number>(key: B, before: B, magnitude: usize, infinity: usize) -> Option<B> {
    let size = |bits: u64| kernsmith::Number::cast::<B>(bits & magnitude as u64);
    let are_zero = size(key.cast::<u64>() | before.cast::<u64>()) == B::ZERO;
    if (key == before) | are_zero | (size(before.cast()) > size(infinity as u64)) { None } else { Some(key) }
}

/// What `unique` gives, and how often each value occurs.
pub fn unique_counts<T: SortKey>(x: impl ArrayInput<T>) -> Result<(Array<T>, Array<i64>)>
where
    unique_counts: Compiled<(T,)>,
{
    // SAFETY: these are its kernels.
    unsafe { unique_kernels::<T>().counts(Kernel::of::<run_length, ()>(), x.as_view()) }
}
served_by!(unique_counts: sort);

/// What `unique` gives, and the position in that of each element of `x`, in the shape of `x`.
pub fn unique_inverse<T: SortKey>(x: impl ArrayInput<T>) -> Result<(Array<T>, Array<i64>)>
where
    unique_inverse: Compiled<(T,)>,
{
    // SAFETY: these are its kernels.
    unsafe { unique_kernels::<T>().inverse(Kernel::of::<label_with_run, ()>(), x.as_view()) }
}
served_by!(unique_inverse: sort);

fn unique_kernels<T>() -> grouping::Unique {
    grouping::Unique { sorts: sort::kernels::<T>(), filter: by_width!(run_start, size_of::<T>()) }
}

#[kernsmith::kernel]
fn run_length(offsets: &[i64], at: kernsmith::Position) -> i64 {
    offsets[at.linear() + 1] - offsets[at.linear()]
}

/// Tells the element that the sort took from `origin` which run it went to.
#[kernsmith::kernel]
fn label_with_run(origin: i64, offsets: &[i64], at: kernsmith::Position, labels: &kernsmith::Scatter<i64>) {
    let (mut run, mut len) = (0, offsets.len() - 1);
    while len > 1 {
        let half = len / 2;
        run = if offsets[run + half] <= at.linear() as i64 { run + half } else { run };
        len -= half;
    }
    labels.store(origin as usize, run as i64);
}

/// The sum of each group of rows: `x[offsets[k]..offsets[k + 1]]` along axis 0, or zero if it is empty.
///
/// Integers and `bool` give `i64`. Offsets that fall, or run past the end, are reported when the
/// result is read.
pub fn add_reduceat<T: Element, U: Element, I: IndexType>(
    x: impl ArrayInput<T>,
    offsets: impl ArrayInput<I>,
) -> Result<Array<U>>
where
    add_reduceat: Compiled<(T, U)>,
{
    let expand = match size_of::<I>() {
        4 => Kernel::of::<column_offset, (i32,)>(),
        _ => Kernel::of::<column_offset, (i64,)>(),
    };
    // SAFETY: these are its kernels.
    unsafe { grouping::add_reduceat(Kernel::of::<add_reduceat, (T, U)>(), expand, x.as_view(), offsets.as_view()) }
}
served_by!(add_reduceat: segmented_sum);

#[kernsmith::kernel(types(I = [i32, i64]))]
fn column_offset<I: kernsmith::Number>(offsets: &[I], rows: usize, at: kernsmith::Position) -> i64 {
    let (column, group) = (at.axis(0), at.axis(1));
    let offset = offsets[group].cast::<i64>();
    if offset as usize > rows || offset < offsets[group.saturating_sub(1)].cast::<i64>() {
        at.__bad_offset(group);
    }
    (column * rows + rows.min(offset as usize)) as i64
}

/// How often each of `0..length` occurs in `x`. Any other value is reported when the result is read.
pub fn bincount<T: Element>(x: impl ArrayInput<T>, length: usize) -> Result<Array<i64>>
where
    bincount: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { grouping::bincount(Kernel::of::<bincount, (T,)>(), x.as_view(), length) }
}
served_by!(bincount: count_value);

#[kernsmith::kernel(types(T = [$integers]))]
fn count_value<T: kernsmith::Number>(x: T, at: kernsmith::Position, counts: &kernsmith::Scatter<i64>) {
    let value = x.cast::<i64>();
    if (value as usize) < counts.len() { counts.add(value as usize, 1) } else { at.__bad_index(value) }
}

/// How many elements fall in each of `bins` equal bins from `low` to `high`.
///
/// A bin has its left edge, and the last its right edge too. Other elements, and NaNs, are not counted.
/// There may be up to 2^30 bins.
pub fn histogram<T: kernsmith::Number, E: kernsmith::Number>(
    x: impl ArrayInput<T>,
    bins: usize,
    low: E,
    high: E,
) -> Result<Array<i64>>
where
    histogram: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { grouping::histogram(Kernel::of::<histogram, (T,)>(), x.as_view(), bins, (low.cast(), high.cast())) }
}
served_by!(histogram: count_in_bin);

/// A guess in `f32` stands if it is within `sure` of a bin's middle. Otherwise the nearest edge decides,
/// which is NumPy's. Six floats come as the bits of a `usize`, which the loop knows to be constant.
#[kernsmith::kernel(strict, types(T = [$reals]))]
#[allow(clippy::neg_cmp_op_on_partial_ord)]
fn count_in_bin<T: kernsmith::Number>(
    x: T,
    low: usize,
    first: usize,
    last: usize,
    width: usize,
    scale: usize,
    sure: usize,
    counts: &kernsmith::Scatter<i64>,
) {
    let float = |bits: usize| f64::from_bits(bits as u64);
    let rounded = |edge: f64| {
        let narrow = kernsmith::Number::cast::<f64>(kernsmith::Number::cast::<T::Wide>(edge));
        if T::of(0.5) == T::ZERO { edge } else { narrow }
    };
    // Adding one of these rounds to a whole number, which then stands in the low bits.
    let (single, double) = (1.5 / f32::EPSILON, 1.5 / f64::EPSILON);
    let (low, scale, bins) = (float(low), float(scale), counts.len());
    let guess = (x.cast::<f32>() - low as f32).mul_add(scale as f32, -0.5);
    let mut bin = (guess + single).to_bits().wrapping_sub(single.to_bits());
    if !((guess - ((guess + single) - single)).abs() < float(sure) as f32) {
        let x = x.cast::<f64>();
        let nearest = (x - low) * scale + double;
        let is_before = x < rounded((nearest - double) * float(width) + low);
        let found = (nearest.to_bits() as i32).wrapping_sub(is_before as i32).min(bins as i32 - 1).max(0);
        bin = if (x >= float(first)) & (x <= float(last)) { found as u32 } else { u32::MAX };
    }
    if (bin as usize) < bins {
        counts.add(bin as usize, 1);
    }
}
