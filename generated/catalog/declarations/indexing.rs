use kernsmith_kernels::__private::data::*;

/// The slices of `x` at `indices` along `axis`, whose place the axes of `indices` take.
///
/// A negative index counts from the end. One that is out of range is reported when the result is read.
pub fn take<T: Element, I: IndexType>(
    x: impl ArrayInput<T>,
    indices: impl ArrayInput<I>,
    axis: isize,
) -> Result<Array<T>> {
    // SAFETY: these are its kernels.
    unsafe { indexing::take(gather_kernel, x.as_view(), indices.as_view(), axis) }
}

/// For each lane of `x` along `axis`, its elements at the same lane of `indices`, as from `argsort`.
///
/// The two have one rank, and broadcast along the other axes. Indices are as for `take`.
pub fn take_along_axis<T: Element, I: IndexType>(
    x: impl ArrayInput<T>,
    indices: impl ArrayInput<I>,
    axis: isize,
) -> Result<Array<T>> {
    // SAFETY: these are its kernels.
    unsafe { indexing::take_along_axis(gather_kernel, x.as_view(), indices.as_view(), axis) }
}

fn gather_kernel(word_bytes: usize, index_bytes: usize) -> Kernel {
    match index_bytes {
        4 => by_width!(gather_word<_, i32>, word_bytes),
        _ => by_width!(gather_word<_, i64>, word_bytes),
    }
}

/// `x` has the shape `[_, len, row]`, and the loop `[_, picks, row]`. It divides by multiplying.
#[kernsmith::kernel(types(B = [u8, u16, u32, u64], I = [i32, i64]))]
fn gather_word<B: kernsmith::Number, I: kernsmith::Number>(
    index: I,
    x: &[B],
    len: usize,
    row: usize,
    row_magic: usize,
    row_shift: usize,
    picks_magic: usize,
    picks_shift: usize,
    at: kernsmith::Position,
) -> B {
    let divide = |n: usize, magic: usize, shift: usize| (((n as u128 * magic as u128) >> 64) as usize + n) >> shift;
    let index = index.cast::<i64>();
    let wanted = if index < 0 { len.wrapping_add(index as usize) } else { index as usize };
    if wanted >= len {
        at.__bad_index(index);
        return B::ZERO;
    }
    let pick = divide(at.linear(), row_magic, row_shift);
    let batch = divide(pick, picks_magic, picks_shift);
    x[(batch * len + wanted) * row + (at.linear() - pick * row)]
}

/// Adds `values` to `out` at `indices` along axis 0, once for each time that an index occurs.
///
/// `values` broadcasts to the shape of `indices` followed by the rest of that of `out`. Floats are
/// added in no set order. Indices are as for `take`.
pub fn add_at<T: kernsmith::Number, I: IndexType>(
    mut out: impl Output<T>,
    indices: impl ArrayInput<I>,
    values: impl Input<T>,
) -> Result<()>
where
    add_at: Compiled<(T, I)>,
{
    // SAFETY: this is its kernel.
    unsafe { indexing::add_at(Kernel::of::<add_at, (T, I)>(), out.arg(), indices.as_view(), values.arg()) }
}
served_by!(add_at: add_to_row);

#[kernsmith::kernel(types((T, I) = [$indexed]))]
fn add_to_row<T: kernsmith::Number, I: kernsmith::Number>(
    value: T,
    index: I,
    len: usize,
    row: usize,
    row_magic: usize,
    row_shift: usize,
    at: kernsmith::Position,
    out: &kernsmith::Scatter<T>,
) {
    let (index, place) = (index.cast::<i64>(), at.linear());
    let wanted = if index < 0 { len.wrapping_add(index as usize) } else { index as usize };
    let pick = (((place as u128 * row_magic as u128) >> 64) as usize + place) >> row_shift;
    if wanted < len { out.add(wanted * row + (place - pick * row), value) } else { at.__bad_index(index) }
}

/// Where each of `values` would go in `sorted`, which ascends and has any NaNs last.
pub fn searchsorted<T: Element>(sorted: impl ArrayInput<T>, values: impl Input<T>, side: Side) -> Result<Array<i64>>
where
    searchsorted: Compiled<(T,)>,
{
    // SAFETY: this is its kernel.
    unsafe { indexing::searchsorted(Kernel::of::<searchsorted, (T,)>(), sorted.as_view(), values.arg(), side) }
}
served_by!(searchsorted: find_place);

#[kernsmith::kernel(types(T = [$reals]))]
#[allow(clippy::eq_op)]
fn find_place<T: kernsmith::Number>(value: T, sorted: &[T], side: usize) -> i64 {
    let (is_nan, is_right) = (value != value, side != 0);
    let (mut first, mut len) = (0, sorted.len());
    while len > 0 {
        let half = len / 2;
        // SAFETY: `first + len` never grows.
        let probe = unsafe { *sorted.get_unchecked(first + half) };
        let is_past = (probe < value) | (is_right & (probe == value)) | (is_nan & (is_right | (probe == probe)));
        first = if is_past { first + len - half } else { first };
        len = half;
    }
    first as i64
}
