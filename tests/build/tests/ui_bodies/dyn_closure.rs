use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let twice: &dyn Fn(f32) -> f32 = &|x| 2.0 * x;
    twice(x)
}

fn main() {}
