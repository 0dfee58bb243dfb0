use kernsmith::kernel;

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn f(x: f32) -> f32 {
    square(x)
}

fn main() {}
