use kernsmith::kernel;

#[kernel(fastmath)]
fn f(x: f32) -> f32 {
    x
}

fn main() {}
