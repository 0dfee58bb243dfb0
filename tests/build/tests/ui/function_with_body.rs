#[kernsmith::elementwise("T x -> T y", "y = -x")]
fn negate() {
    todo!()
}

fn main() {}
