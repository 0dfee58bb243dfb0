use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let mut y = x;
    let (a, b) = (&mut y, &mut y);
    *a + *b
}

fn main() {}
