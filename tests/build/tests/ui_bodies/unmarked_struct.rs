use kernsmith::kernel;

struct Meters(f32);

#[kernel]
fn f(x: f32) -> f32 {
    Meters(x).0
}

fn main() {}
