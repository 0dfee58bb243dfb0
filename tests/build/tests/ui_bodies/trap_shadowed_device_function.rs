use kernsmith::kernel;

mod marked {
    #[kernsmith::device]
    pub fn step(x: i32) -> i32 {
        x + 1
    }
}

#[allow(unused_imports)]
use marked::*;

fn step(x: i32) -> i32 {
    x + 2
}

#[kernel]
fn f(x: i32) -> i32 {
    step(x)
}

fn main() {}
