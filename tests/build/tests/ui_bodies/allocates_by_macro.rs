use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let all = vec![x; 3];
    all[0]
}

fn main() {}
