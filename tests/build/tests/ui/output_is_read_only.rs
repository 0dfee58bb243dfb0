use kernsmith::{Array, elementwise};

#[elementwise("f32 x, f32 y -> f32 z", "z = x + y")]
fn add();

fn main() -> kernsmith::Result<()> {
    let a = Array::<f32>::zeros([2])?;
    add::into(1.0, 2.0, a.broadcast([3, 2])?)
}
