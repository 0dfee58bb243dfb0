use kernsmith::{Float, Position, Raw, Scatter, device, kernel};

#[kernel]
fn saxpy(a: f32, x: f32, y: f32) -> f32 { a * x + y }

#[device]
fn sigmoid<T: Float>(x: T) -> T { T::ONE / (T::ONE + (-x).exp()) }

#[kernel(types(T = [f32, f64]))]
fn silu<T: Float>(x: T) -> T { x * sigmoid(x) }

#[kernel]
fn momentum(grad: f32, weight: &mut f32, speed: &mut f32) {
    *speed = 0.9 * *speed + grad;
    *weight -= 0.01 * *speed;
}

#[kernel]
fn embed(table: &Raw<f32, 2>, token: i32, at: Position) -> f32 { table[[token as usize, at.axis(1)]] }

#[kernel]
fn tally(byte: u8, counts: &Scatter<u32>) { counts.add(byte as usize, 1) }

fn main() -> kernsmith::Result<()> {
    use kernsmith::{Array, InPlace};

    let (x, mut y) = (Array::from_slice(&[1.0, 2.0], [2])?, Array::full([2], 10.0)?);
    let (grad, mut weight, mut speed) = (Array::full([1], 50.0)?, Array::zeros([1])?, Array::zeros([1])?);
    let table = Array::from_slice(&[1.0, 2.0, 3.0, 4.0], [2, 2])?;
    let (tokens, n, width) = (Array::from_slice(&[1, 1, 0], [3])?, 3, 2);

    let z = saxpy(2.0, &x, &y)?;
    saxpy::into(2.0, &x, InPlace, &mut y)?;
    momentum(&grad, &mut weight, &mut speed)?;
    let vectors = embed::over([n, width], &table, tokens.insert_axis(1)?)?;
    assert_eq!(saxpy::body(2.0, 3.0, 1.0), 7.0);

    assert_eq!([z.to_vec()?, y.to_vec()?], [[12.0, 14.0]; 2]);
    assert_eq!((weight.item()?, speed.item()?), (-0.5, 50.0));
    assert_eq!(vectors.to_vec()?, [3.0, 4.0, 3.0, 4.0, 1.0, 2.0]);
    assert!((silu(1.0f64)?.item()? - 0.731_058_578_630_004_9).abs() < 1e-15);
    let mut counts = Array::zeros([3])?;
    tally(&Array::from_slice(&[2, 0, 2], [3])?, &mut counts)?;
    assert_eq!(counts.to_vec()?, [1, 0, 2]);
    Ok(())
}
