use kernsmith::{device, kernel};

#[device]
struct Guard<'a>(&'a mut i32);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}

#[kernel]
fn f(x: i32) -> i32 {
    let mut y = x;
    {
        let _guard = Guard(&mut y);
    }
    y
}

fn main() {}
