#[kernsmith::elementwise("S x -> T y", "y = x", types(S = [u8]))]
fn cast();

fn main() {}
