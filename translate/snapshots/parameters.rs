use kernsmith::{Position, Raw, Scatter, kernel};

#[kernel]
fn embed(table: &Raw<f32, 2>, token: i32, at: Position) -> f32 {
    table[[token as usize, at.axis(1)]]
}

#[kernel]
fn tally(byte: u8, counts: &Scatter<u32>) {
    counts.add(byte as usize, 1)
}

#[kernel]
fn accumulate(weights: &[f32], skip: usize, total: &mut f32) {
    for weight in &weights[skip..] {
        *total += weight;
    }
}
