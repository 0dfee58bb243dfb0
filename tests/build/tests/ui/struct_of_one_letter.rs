#[kernsmith::elementwise("P p -> f32 y", "y = p.x", preamble = "struct P { float x; };")]
fn first();

fn main() {}
