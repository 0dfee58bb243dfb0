use kernsmith::kernel;

#[kernel]
fn f(table: &[f32]) -> f32 {
    table.to_vec()[0]
}

fn main() {}
