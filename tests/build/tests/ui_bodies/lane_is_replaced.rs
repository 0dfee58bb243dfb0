use kernsmith::{Lane, kernel};

#[kernel]
fn balance(x: &Lane<f32>) -> Lane<f32> {
    let mut y = x.map(f32::exp);
    for _ in 0..3 {
        let total = y.sum();
        y = y.map(|v| v / total);
    }
    y
}

fn main() {}
