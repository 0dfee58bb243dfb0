use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> [f32; 2] {
    [x, x]
}

fn main() {}
