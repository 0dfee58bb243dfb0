//! The kernels under test, declared as any user would declare them.

use kernsmith::{elementwise, kernel, reduction};

#[elementwise("T x, T y -> T z", "z = x + y", types(T = [u8, f16, f32, f64]))]
pub fn add();

#[kernel]
pub fn rust_add(x: f32, y: f32) -> f32 {
    x + y
}

reduction! {
    pub fn sum("T x -> U total", reduce = "a + b", identity = "0",
        types((T, U) = [(u8, i64), (f16, f16), (f32, f32), (f64, f64)]));

    pub fn argmax("float32 x -> int64 at",
        preamble = "
            struct Best { float value; long long index; };
            __device__ Best better(Best a, Best b) {
                return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
            }",
        reduce_type = "Best", map = "Best{x, _index}", reduce = "better(a, b)",
        post = "at = a.index");

    pub fn mul_sum("float32 x, float32 y -> float32 out",
        map = "x * y", reduce = "a + b", identity = "0");

    pub fn min_plus("float32 x, float32 y -> float32 out",
        map = "x + y", reduce = "min(a, b)", identity = "CUDART_INF_F");

    pub fn l1_distance("float32 x, float32 y -> float32 out",
        map = "abs(x - y)", reduce = "a + b", identity = "0");
}

/// The reductions again, in Rust.
pub mod in_lanes {
    use kernsmith::{Lane, Number, f16, kernel};

    #[kernel(types(T = [f16, f32]))]
    pub fn sum<T: Number>(x: &Lane<T>) -> T {
        x.sum()
    }

    #[kernel]
    pub fn argmax(x: &Lane<f32>) -> i64 {
        let better = |a: (f32, i64), b: (f32, i64)| {
            if b.0 > a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a }
        };
        x.enumerate().map(|(k, v)| (v, k as i64)).reduce((f32::NEG_INFINITY, i64::MAX), better).1
    }

    #[kernel]
    pub fn mul_sum(x: &Lane<f32>, y: &Lane<f32>) -> f32 {
        x.dot(y)
    }

    #[kernel]
    pub fn min_plus(x: &Lane<f32>, y: &Lane<f32>) -> f32 {
        x.zip(y).map(|(x, y)| x + y).reduce(f32::INFINITY, f32::min)
    }

    #[kernel]
    pub fn l1_distance(x: &Lane<f32>, y: &Lane<f32>) -> f32 {
        x.zip(y).map(|(x, y)| (x - y).abs()).sum()
    }
}
