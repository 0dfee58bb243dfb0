#[kernsmith::elementwise("T x -> T y", "y = -x")]
fn negate();

fn call(x: &kernsmith::Array<i32>) {
    let _ = negate(x);
}

fn main() {}
