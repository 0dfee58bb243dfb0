use kernsmith::kernel;

#[kernel]
fn f(x: f32, all: &mut [f32]) {
    all[0] = x;
}

fn main() {}
