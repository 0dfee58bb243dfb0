use kernsmith::kernel;

mod std {
    pub mod cmp {
        pub fn min(a: i32, b: i32) -> i32 {
            a + b
        }
    }
}

#[kernel]
fn f(x: i32) -> i32 {
    std::cmp::min(x, 1)
}

fn main() {}
