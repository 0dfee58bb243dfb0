use kernsmith::{Array, elementwise};

#[elementwise("f32 x -> f32 s, f32 c", "s = sin(x); c = cos(x)")]
fn sin_cos();

fn main() -> kernsmith::Result<()> {
    let mut a = Array::<f32>::zeros([2])?;
    let mut view = a.view_mut();
    sin_cos::into(1.0, &mut view, &mut view)
}
