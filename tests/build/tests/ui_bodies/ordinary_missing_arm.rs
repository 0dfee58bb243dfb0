use kernsmith::kernel;

#[kernel]
fn f(x: i32) -> i32 {
    match x {
        0 => 1,
        1 => 2,
    }
}

fn main() {}
