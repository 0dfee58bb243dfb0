use kernsmith::{Float, f16, kernel};

#[kernel]
fn saxpy(a: f32, x: f32, y: f32) -> f32 {
    a * x + y
}

#[kernel(types(T = [f32, f16]))]
fn softsign<T: Float>(x: T) -> T {
    x / (T::ONE + x.abs())
}

#[kernel]
fn wraps(small: u8, signed: i32, n: u32, float: f32) -> (u8, i32, u32) {
    let new = signed * 3 + (signed >> 2) - signed / 7;
    (200 + !small, new % signed, (1 << n) ^ float as u32)
}
