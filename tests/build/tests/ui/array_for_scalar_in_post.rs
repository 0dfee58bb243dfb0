kernsmith::reduction! {
    fn scaled_sum("T x, T scale -> T y", map = "x", reduce = "a + b", post = "y = a * scale");
}

fn call(x: &kernsmith::Array<f32>) {
    let _ = scaled_sum(x, x, 0);
}

fn main() {}
