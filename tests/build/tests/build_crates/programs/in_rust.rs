use kernsmith::{Array, Lane, kernel};

kernsmith_kernels::import!(argmax; f32);

#[kernel]
fn squared_diff(x: f32, y: f32) -> f32 {
    (x - y) * (x - y)
}

#[kernel]
fn shares(x: &Lane<f32>) -> Lane<f32> {
    let total = x.sum();
    x.map(|v| v / total)
}

fn main() -> kernsmith::Result<()> {
    let a = Array::from_slice(&[2.0, 4.0, 3.0, 1.0], [2, 2])?;
    let parts = shares(&squared_diff(&a, 2.0)?, 1)?;
    assert_eq!(parts.to_vec()?, [0.0, 1.0, 0.5, 0.5]);
    assert_eq!(argmax(&parts, 0)?.to_vec()?, [1, 0]);
    Ok(())
}
