use kernsmith::{Lane, kernel};

#[kernel]
fn envelope(x: &Lane<f32>, is_lower: bool) -> Lane<f32> {
    let mut y = x.scan(f32::max);
    if is_lower {
        y = x.scan(f32::min);
    }
    y
}

fn main() {}
