kernsmith::reduction! {
    fn total("T x -> U y", reduce = "a + b", types((T, U) = [(i8, i64), (i32, i64), (f32, f32)]));
}

fn call(x: &kernsmith::Array<u8>) {
    let _ = total(x, ..);
}

fn main() {}
