use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let _later = async { x };
    x
}

fn main() {}
