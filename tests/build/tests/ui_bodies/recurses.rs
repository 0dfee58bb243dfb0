use kernsmith::{device, kernel};

#[device]
fn factorial(n: i32) -> i32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel]
fn f(x: i32) -> i32 {
    factorial(x)
}

fn main() {}
