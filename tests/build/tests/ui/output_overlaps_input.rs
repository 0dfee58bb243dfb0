use kernsmith::{Array, elementwise};

#[elementwise("f32 x, f32 y -> f32 z", "z = x + y")]
fn add();

fn main() -> kernsmith::Result<()> {
    let mut a = Array::<f32>::zeros([2, 2])?;
    add::into(a.t(), 1.0, &mut a)
}
