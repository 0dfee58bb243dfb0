use kernsmith::{Lane, kernel};

#[kernel]
fn shares(x: &Lane<f32>) -> Lane<f32> {
    x.map(|v| v / x.sum())
}

fn main() {}
