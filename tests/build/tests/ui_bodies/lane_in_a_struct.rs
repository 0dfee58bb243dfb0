use kernsmith::{Lane, device, kernel};

#[device]
struct Row {
    values: Lane<f32>,
}

#[kernel]
fn total(x: &Lane<f32>) -> f32 {
    Row { values: x.clone() }.values.sum()
}

fn main() {}
