use kernsmith::{Array, Scatter, kernel};

#[kernel]
fn f(k: u32, counts: &Scatter<u32>) {
    counts.add(k as usize, 1)
}

fn main() {
    let mut counts = Array::zeros([3]).unwrap();
    let _ = f(&counts, &mut counts);
}
