use kernsmith::{device, kernel};

#[device]
struct Meters(f32);

impl Meters {
    fn feet(&self) -> f32 {
        self.0 * 3.28
    }
}

#[kernel]
fn f(x: f32) -> f32 {
    Meters(x).feet()
}

fn main() {}
