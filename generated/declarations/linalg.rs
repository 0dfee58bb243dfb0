use kernsmith::reduction;

reduction! {
    /// The sum of `x * y`, which is never stored. Over broadcast views this is any contraction.
    ///
    /// Integers keep their type, as in [`matmul`](crate::matmul()); halves are multiplied and added in `f32`.
    pub fn sum_of_products("T x, T y -> T z", types(T = [$numbers]),
        reduce_type = "ks::numeric::Wrapping<T>", map = "_type_reduce(x) * _type_reduce(y)",
        reduce = "a + b", identity = "0");
}
