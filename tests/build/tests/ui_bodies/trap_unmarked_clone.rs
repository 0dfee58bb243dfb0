use kernsmith::{device, kernel};

#[device]
struct Cell(i32);

impl Clone for Cell {
    fn clone(&self) -> Self {
        Cell(self.0 + 1)
    }
}

#[kernel]
fn f(x: i32) -> i32 {
    Cell(x).clone().0
}

fn main() {}
