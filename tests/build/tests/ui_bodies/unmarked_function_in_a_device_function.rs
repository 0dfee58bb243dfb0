use kernsmith::{device, kernel};

fn square(x: f32) -> f32 {
    x * x
}

#[device]
fn fourth(x: f32) -> f32 {
    square(square(x))
}

#[kernel]
fn f(x: f32) -> f32 {
    fourth(x)
}

fn main() {}
