use kernsmith::{Lane, kernel};

#[kernel]
fn scaled(x: &Lane<f32>, a: f32) -> Lane<f32> {
    let factors = [a, 2.0, 3.0];
    let rest = &factors[1..];
    x.map(|v| v * rest[0])
}

fn main() {}
