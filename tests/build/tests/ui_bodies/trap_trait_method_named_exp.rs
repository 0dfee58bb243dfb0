use kernsmith::kernel;

trait Exp {
    fn exp(self) -> f32;
}

impl Exp for &f32 {
    fn exp(self) -> f32 {
        0.0
    }
}

#[kernel]
fn f(table: &[f32]) -> f32 {
    table.iter().map(|x| x.exp()).sum()
}

fn main() {}
