use kernsmith::kernel;

#[kernel]
fn f(x: i32) -> i32 {
    let all: Vec<i32> = (0..x).collect();
    all[0]
}

fn main() {}
