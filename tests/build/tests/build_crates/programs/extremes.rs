//! Gives the ready-made kernels' integer arithmetic every pair of extreme values.

use kernsmith::{Array, Result, bf16, elementwise};

ready::import!(
    add, subtract, multiply, divide, floor_divide, remainder, power, negative, abs, sign, square,
    sum, prod, mean, var, cumsum, cumprod, segmented_sum, matmul; i32, i64, u16
);
ready::import!(cast; i32, i64, u64, f32, bf16);

#[elementwise("int32 x -> int32 y", "y = x + x")]
fn twice();

macro_rules! each {
    ($($kernel:ident)*: $arguments:tt) => {
        $($kernel $arguments?.to_vec()?;)*
    };
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        let x = Array::from_slice(&[<$ty>::MAX, <$ty>::MAX, 3, <$ty>::MIN, !0, 1, 0], [7])?;
        let column = x.insert_axis(1)?;
        each!(add subtract multiply divide floor_divide remainder power: (&column, &x));
        each!(negative abs sign square: (&x));
        each!(sum prod mean var cumsum cumprod: (&x, 0));
        each!(segmented_sum: (&x, &Array::from_slice(&[0, 7], [2])?));
        each!(matmul: (&x, &x));
        each!(matmul: (&column, column.t()));
    )*};
}

macro_rules! casts {
    ($x:expr => $($ty:ty),*) => {
        $(cast::<_, $ty>(&Array::from_slice(&$x, [$x.len()])?)?.to_vec()?;)*
    };
}

fn main() -> Result<()> {
    if std::env::args().len() > 1 {
        eprintln!("adding");
        twice(i32::MAX)?.item()?;
    }
    integers!(i32, i64, u16);
    let limits = [31, 63, 64].map(|exponent| 2f32.powi(exponent));
    let floats = [&limits[..], &limits.map(|x| -x), &[f32::NAN, f32::INFINITY, -0.5, -1.0]].concat();
    casts!(floats => i32, i64, u64);
    casts!([i64::MIN, i64::MAX] => i32, u64, bf16);
    casts!([u64::MAX] => i64, bf16);
    println!("defined");
    Ok(())
}
