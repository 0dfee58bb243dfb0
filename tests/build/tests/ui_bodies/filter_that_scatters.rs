use kernsmith::{Scatter, kernel};

#[kernel]
fn f(x: u8, counts: &Scatter<u32>) -> Option<u8> {
    counts.add(x as usize, 1);
    Some(x)
}

fn main() {}
