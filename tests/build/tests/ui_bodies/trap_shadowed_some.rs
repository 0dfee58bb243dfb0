use kernsmith::kernel;

#[allow(non_snake_case)]
fn Some(_: i32) -> Option<i32> {
    None
}

#[kernel]
fn f(x: i32) -> i32 {
    Some(x).unwrap_or(0)
}

fn main() {}
