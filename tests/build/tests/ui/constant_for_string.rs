const BODY: &str = "y = -x";

#[kernsmith::elementwise("T x -> T y", BODY)]
fn negate();

fn main() {}
