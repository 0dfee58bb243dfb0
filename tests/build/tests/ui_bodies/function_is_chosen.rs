use kernsmith::kernel;

#[kernel]
fn wave(x: f32, is_odd: bool) -> f32 {
    let shape = if is_odd { f32::sin } else { f32::cos };
    shape(x)
}

fn main() {}
