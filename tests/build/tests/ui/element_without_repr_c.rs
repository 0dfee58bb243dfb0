#[derive(Clone, Copy, kernsmith::Element)]
struct Point(f32, f32);

fn main() {}
