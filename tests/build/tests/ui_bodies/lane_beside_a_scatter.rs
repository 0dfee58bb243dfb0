use kernsmith::{Lane, Scatter, kernel};

#[kernel]
fn tally(x: &Lane<u8>, counts: &Scatter<u32>) {
    counts.add(x.max() as usize, 1)
}

fn main() {}
