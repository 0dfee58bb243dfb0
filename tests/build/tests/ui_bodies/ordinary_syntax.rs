use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let y = x
    y
}

fn main() {}
