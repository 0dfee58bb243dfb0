use kernsmith::{device, kernel};

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[kernel]
fn f(x: u32) -> bool {
    is_even(x)
}

fn main() {}
