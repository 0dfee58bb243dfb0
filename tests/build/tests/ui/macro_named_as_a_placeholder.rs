#[kernsmith::elementwise("T x -> T y", "y = x", options = ["-DT=float"])]
fn copy();

fn main() {}
