use kernsmith::kernel;

#[kernel]
fn f(x: f32) -> f32 {
    let chosen: fn(f32) -> f32 = if x > 0.0 { f32::sin } else { f32::cos };
    chosen(x)
}

fn main() {}
