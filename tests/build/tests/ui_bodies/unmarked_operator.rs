use kernsmith::{device, kernel};

#[device]
struct Meters(f32);

impl std::ops::Neg for Meters {
    type Output = f32;

    fn neg(self) -> f32 {
        -self.0
    }
}

#[kernel]
fn f(x: f32) -> f32 {
    -Meters(x)
}

fn main() {}
