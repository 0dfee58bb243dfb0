#[derive(Clone, Copy, kernsmith::Element)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[kernsmith::elementwise("Point p -> f32 x", "x = p.x", preamble = "struct Point { float y, x; };")]
fn abscissa();

fn main() {}
