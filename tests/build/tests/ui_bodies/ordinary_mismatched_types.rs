use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let y: f64 = x;
    y as f32
}

fn main() {}
