use kernsmith::kernel;

#[kernel]
fn f(table: &[f32], k: u32) -> f32 {
    table[k as usize]
}

fn main() {
    let _ = f(1.0, 0);
}
