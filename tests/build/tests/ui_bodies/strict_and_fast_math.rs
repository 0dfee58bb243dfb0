use kernsmith::kernel;

#[kernel(strict, fast_math)]
fn f(x: f32) -> f32 {
    x
}

fn main() {}
