#[kernsmith::elementwise("flaot32 x -> float32 y", "y = x")]
fn copy();

fn main() {}
