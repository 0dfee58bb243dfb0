#[kernsmith::elementwise("T x -> T y", "y = -x")]
fn negate(x: f32);

fn main() {}
