use kernsmith::{Lane, kernel};

#[kernel]
fn either(x: &Lane<f32>, y: &Lane<f32>, is_first: bool) -> f32 {
    let chosen = if is_first { x } else { y };
    chosen.sum()
}

fn main() {}
