#[derive(Clone, Copy, kernsmith::Element)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[kernsmith::elementwise("Point p -> f32 x", "x = p.x", preamble = "struct alignas(8) Point { float x, y; };")]
fn abscissa();

fn main() {}
