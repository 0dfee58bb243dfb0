use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    x.powf()
}

fn main() {}
