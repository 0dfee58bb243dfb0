use kernsmith::kernel;

static mut CALLS: i32 = 0;

#[kernel]
fn f(x: i32) -> i32 {
    x + unsafe { CALLS }
}

fn main() {}
