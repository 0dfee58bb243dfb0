use kernsmith::scan;

scan! {
    /// The running sum along an axis. Integers and `bool` give `i64`; halves are added in `f32`.
    pub fn cumsum("T x -> U y", reduce = "a + b", identity = "0", types((T, U) = [$sums]));

    /// The running product along an axis. Integers give `i64`.
    pub fn cumprod("T x -> U y", reduce = "a * b", identity = "1", types((T, U) = [$products]));

    /// The least element so far along an axis, and NaN from the first NaN on.
    ///
    /// There is no least of no elements, so the exclusive forms are errors.
    pub fn cummin("T x -> T y", reduce = "a < b || a != a ? a : b", types(T = [$reals]));

    /// The greatest element so far along an axis, and NaN from the first NaN on.
    ///
    /// There is no greatest of no elements, so the exclusive forms are errors.
    pub fn cummax("T x -> T y", reduce = "a > b || a != a ? a : b", types(T = [$reals]));
}
