use kernsmith::{device, kernel};

#[device]
struct Cell(i32);

trait Get {
    fn get(&self) -> i32;
}

#[device]
impl Get for Cell {
    fn get(&self) -> i32 {
        self.0
    }
}

impl Cell {
    fn get(&self) -> i32 {
        -self.0
    }
}

#[kernel]
fn f(x: i32) -> i32 {
    Cell(x).get()
}

fn main() {}
