use kernsmith::{device, kernel};

#[device]
fn relu(x: f32) -> f32 {
    x.max(0)
}

#[kernel]
fn f(x: f32) -> f32 {
    relu(x)
}

fn main() {}
