use kernsmith::{Lane, kernel};

#[kernel]
fn first(x: &Lane<f32>) -> f32 {
    x.to_vec()[0]
}

fn main() {}
