use kernsmith::kernel;

#[kernel]
fn f(x: u32) -> usize {
    x as usize
}

fn main() {}
