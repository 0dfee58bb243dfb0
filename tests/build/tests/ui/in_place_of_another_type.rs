use kernsmith::{Array, InPlace, elementwise};

#[elementwise("i32 x -> f32 z", "z = x")]
fn to_float();

fn main() -> kernsmith::Result<()> {
    let mut a = Array::<f32>::zeros([2])?;
    to_float::into(InPlace, &mut a)
}
