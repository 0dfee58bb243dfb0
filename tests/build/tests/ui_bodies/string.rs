use kernsmith::kernel;

#[kernel]
fn f(x: i32) -> i32 {
    let name = "kernel";
    x + name.chars().count() as i32
}

fn main() {}
