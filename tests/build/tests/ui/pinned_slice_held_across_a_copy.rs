use kernsmith::{Array, PinnedBuffer};

fn main() -> kernsmith::Result<()> {
    let mut buffer = PinnedBuffer::<f32>::zeros(2)?;
    let elements = buffer.as_slice()?;
    Array::zeros([2])?.copy_to_pinned(&mut buffer)?;
    println!("{elements:?}");
    Ok(())
}
