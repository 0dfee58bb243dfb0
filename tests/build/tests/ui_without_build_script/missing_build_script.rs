#[kernsmith::elementwise("T x -> T y", "y = -x")]
fn negate();

fn main() {}
