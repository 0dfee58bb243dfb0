use kernsmith::kernel;

#[cfg(not(unix))]
#[kernsmith::device]
fn step(x: i32) -> i32 {
    x + 1
}

#[cfg(unix)]
fn step(x: i32) -> i32 {
    x + 2
}

#[kernel]
fn f(x: i32) -> i32 {
    step(x)
}

fn main() {}
