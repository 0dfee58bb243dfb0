use kernsmith::{device, kernel};

#[device]
struct Loose(i32);

impl PartialEq for Loose {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[kernel]
fn f(x: i32) -> bool {
    Loose(x) == Loose(0)
}

fn main() {}
