use kernsmith::kernel;

#[kernel]
fn f(x: i32) -> i32 {
    x.to_string().len() as i32
}

fn main() {}
