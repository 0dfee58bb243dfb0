use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let mut all = Vec::new();
    all.push(x);
    all[0]
}

fn main() {}
