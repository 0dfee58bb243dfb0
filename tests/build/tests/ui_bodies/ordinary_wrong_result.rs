use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f64 {
    x
}

fn main() {}
