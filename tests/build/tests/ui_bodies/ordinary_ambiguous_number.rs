use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let two = 2.0;
    two.sqrt() * x
}

fn main() {}
