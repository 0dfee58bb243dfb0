use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let pointer = &raw const x;
    unsafe { *pointer }
}

fn main() {}
