use kernsmith::scan;

scan! {
    /// The running sum along an axis. Integers and `bool` give `i64`; halves are added in `f32`.
    pub fn cumsum("T x -> U y", types((T, U) = [$sums]),
        reduce_type = "ks::numeric::Wrapping<U>", reduce = "a + b", identity = "0");

    /// The running product along an axis. Integers give `i64`.
    ///
    /// Each prefix is rounded by itself, so one that overflows does not spoil the next.
    pub fn cumprod("T x -> U y", types((T, U) = [$products]),
        reduce_type = "ks::numeric::Product<U>", reduce = "ks::numeric::multiply(a, b)",
        identity = "1", post = "y = ks::numeric::rounded(a)");

    /// The least element so far along an axis, and NaN from the first NaN on.
    ///
    /// There is no least of no elements, so the exclusive forms are errors.
    pub fn cummin("T x -> T y", reduce = "a < b || a != a ? a : b", types(T = [$reals]));

    /// The greatest element so far along an axis, and NaN from the first NaN on.
    ///
    /// There is no greatest of no elements, so the exclusive forms are errors.
    pub fn cummax("T x -> T y", reduce = "a > b || a != a ? a : b", types(T = [$reals]));
}
