#[kernsmith::elementwise("int x -> int64 y", "y = x")]
fn widen();

fn main() {}
