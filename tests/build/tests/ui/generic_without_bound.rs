use kernsmith::{Array, Element, Result};

kernsmith::reduction! {
    fn total("T x -> U y", reduce = "a + b", types((T, U) = [(i8, i64), (i32, i64), (f32, f32)]));
}

fn call<T: Element, U: Element>(x: &Array<T>) -> Result<Array<U>> {
    total(x, ..)
}

fn main() {}
