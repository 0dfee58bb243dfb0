use kernsmith::segmented_reduction;

segmented_reduction! {
    /// The sum of each segment. Integers and `bool` give `i64`; halves are added in `f32`.
    pub fn segmented_sum("T x -> U y", types((T, U) = [$sums]),
        reduce_type = "ks::numeric::Wrapping<U>", reduce = "a + b", identity = "0");

    /// The least element of each segment, or NaN if it has one. An empty segment is an error.
    pub fn segmented_min("T x -> T y", reduce = "a < b || a != a ? a : b", types(T = [$reals]));

    /// The greatest element of each segment, or NaN if it has one. An empty segment is an error.
    pub fn segmented_max("T x -> T y", reduce = "a > b || a != a ? a : b", types(T = [$reals]));
}
