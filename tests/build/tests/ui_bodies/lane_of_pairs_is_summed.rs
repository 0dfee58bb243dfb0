use kernsmith::{Lane, kernel};

#[kernel]
fn totals(x: &Lane<f32>, y: &Lane<f32>) -> (f32, f32) {
    x.zip(y).sum()
}

fn main() {}
