use kernsmith::{Array, kernel};

#[kernel]
fn f(x: u32, by: usize) -> u32 {
    x >> by
}

fn main() {
    let _ = f(1, &Array::<u64>::zeros([3]).unwrap());
}
