#[kernsmith::elementwise("T x T y -> T z", "z = x + y")]
fn add();

fn main() {}
