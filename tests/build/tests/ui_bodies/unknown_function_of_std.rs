use kernsmith::kernel;

#[kernel]
fn f(x: i32) -> i32 {
    x + std::process::id() as i32
}

fn main() {}
