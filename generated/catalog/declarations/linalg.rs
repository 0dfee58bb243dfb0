use kernsmith::reduction;
use kernsmith_kernels::__private::products::*;

reduction! {
    /// The sum of `x * y`, which is never stored. Over broadcast views this is any contraction.
    ///
    /// Integers keep their type, as in [`matmul()`]; halves are multiplied and added in `f32`.
    pub fn sum_of_products("T x, T y -> T z", types(T = [$numbers]),
        reduce_type = "ks::numeric::Wrapping<T>", map = "_type_reduce(x) * _type_reduce(y)",
        reduce = "a + b", identity = "0");
}

products! {
    /// The matrix product over the last two axes. Axes before those are batches, and broadcast.
    ///
    /// A vector acts as a row on the left and as a column on the right, and leaves no axis.
    pub fn matmul(line_up_batches, sum_of_products);

    /// The sum of products over the last axis of `a` and the last but one of `b`, or its only one.
    ///
    /// For vectors and matrices this is [`matmul()`]. With more axes, every batch of `a` meets
    /// every batch of `b`. If either has no axes, it scales the other.
    pub fn dot(line_up_every_pair, sum_of_products);
}
