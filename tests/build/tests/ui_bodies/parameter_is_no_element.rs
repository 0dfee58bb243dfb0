use kernsmith::{device, kernel};

#[device]
#[derive(Clone, Copy)]
struct Meters(f32);

#[kernel]
fn f(x: Meters) -> f32 {
    x.0
}

fn main() {}
