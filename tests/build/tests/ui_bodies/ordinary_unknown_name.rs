use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    x * scale
}

fn main() {}
