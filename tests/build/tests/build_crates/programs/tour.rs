use kernsmith::{Array, Stream, elementwise, f16, reduction};

/// Doc comments, visibility and `#[cfg]` carry over.
#[elementwise("T x, T y -> T z", "z = (x - y) * (x - y)")]
pub fn squared_diff();

#[elementwise("S x, T y -> U out", "out = U(x) * U(y)",
    types((S, T, U) = [(f32, f32, f32), (u8, f32, f32), (f16, f16, f32)]))]
pub fn mul();

reduction! {
    pub fn mul_sum("S x, T y -> U out",
        map = "static_cast<U>(x) * static_cast<U>(y)",
        reduce = "a + b", post = "out = a", identity = "0");
}

fn main() -> kernsmith::Result<()> {
    let a = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
    let mut d = squared_diff(&a, 2.0)?;              // any input: an array, a view or a scalar
    squared_diff::into(&a, &a, &mut d)?;             // write into what exists
    let stream = Stream::new()?;
    let c = stream.scope(|| mul_sum(a.insert_axis(2)?, a.t().insert_axis(0)?, 1))?;   // a matmul
    assert_eq!(c.to_vec()?, [14.0, 32.0, 32.0, 77.0]);   // ordered after `stream` by itself
    Ok(())
}
