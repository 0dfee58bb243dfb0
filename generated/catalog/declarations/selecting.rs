use kernsmith::reduction;
use kernsmith_kernels::__private::data::*;

/// The elements of `x` where `mask` is true, in C order. The two broadcast. Waits for their number.
pub fn extract<T: Element>(mask: impl ArrayInput<bool>, x: impl ArrayInput<T>) -> Result<Array<T>> {
    // SAFETY: these are its kernels.
    unsafe { selecting::extract(|bytes| by_width!(keep_word, bytes), mask.as_view(), x.as_view()) }
}

#[kernsmith::kernel(types(B = [u8, u16, u32, u64]))]
fn keep_word<B: Copy>(mask: bool, x: B) -> Option<B> {
    if mask { Some(x) } else { None }
}

/// The positions, in C order, of the elements that are not zero. Waits for their number.
#[kernsmith::kernel(types(T = [$elements]))]
pub fn flatnonzero<T: Default + PartialEq>(x: T, at: kernsmith::Position) -> Option<i64> {
    if x == T::default() { None } else { Some(at.linear() as i64) }
}

/// The first `k` keys of the stable sort along `axis`, and their positions. NaN comes last.
///
/// `Order::Descending` gives the greatest. It is an error if there are fewer than `k`.
pub fn top_k<T: SortKey>(x: impl ArrayInput<T>, k: usize, axis: isize, order: Order) -> Result<(Array<T>, Array<i64>)>
where
    top_k: Compiled<(T,)>,
{
    let parts = selecting::TopK {
        sorts: sort::kernels::<T>(),
        least_code: by_width!(least_code, size_of::<T>()),
        candidate: Kernel::of::<candidate, ()>(),
        take_keys: |x, indices| take_along_axis(x, indices, -1),
        take_positions: |x, indices| take_along_axis(x, indices, -1),
    };
    // SAFETY: these are its kernels.
    unsafe { parts.run(x.as_view(), k, axis, order) }
}
served_by!(top_k: sort);

reduction! {
    /// The code of the key that a sort would put first: see the sorts' `Coding`.
    fn least_code(
        "B key, scalar u64 negative_flip, scalar u64 flip, scalar u64 rotation, scalar u64 first_nan, \
         scalar u64 minus_zero, scalar u64 plus_zero -> B code",
        types(B = [u8, u16, u32, u64]),
        map = "B((key ^ B(flip) ^ (key >> (8 * sizeof(B) - 1) ? B(negative_flip) : B(0))) - B(rotation))",
        reduce = "a < b ? a : b",
        post = "code = B(a == minus_zero ? plus_zero : a < first_nan ? a : first_nan)");
}

/// The positions in each row's `chosen` groups, and then those after all of its `groups`.
#[kernsmith::kernel]
fn candidate(chosen: &kernsmith::Raw<i64, 2>, group_log2: usize, groups: usize, at: kernsmith::Position) -> i64 {
    let (row, place) = (at.axis(0), at.axis(1));
    let group = chosen.get([row, place >> group_log2]).map_or(groups, |&group| group as usize);
    ((group << group_log2) + (place & ((1 << group_log2) - 1))) as i64
}
