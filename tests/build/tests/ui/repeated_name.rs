#[kernsmith::elementwise("T x -> T x", "x = -x")]
fn negate();

fn main() {}
