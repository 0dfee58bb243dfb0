use kernsmith::kernel;

trait Length {
    fn len(&self) -> usize;
}

impl Length for [i32; 2] {
    fn len(&self) -> usize {
        99
    }
}

#[kernel]
fn f(x: i32) -> i32 {
    [x, x].len() as i32
}

fn main() {}
