use kernsmith::kernel;

#[kernel]
fn f(x: u32) -> u32 {
    x + line!()
}

fn main() {}
