use kernsmith::kernel;

#[kernel]
fn f(all: Vec<f32>) -> f32 {
    all[0]
}

fn main() {}
