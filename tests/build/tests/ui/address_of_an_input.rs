#![deny(deprecated)]

#[kernsmith::elementwise("f32 x -> f32 y", "y = (&x)[1]")]
fn next();

fn main() {}
