use kernsmith::{Array, Complex, Result};
use kernsmith_tests::samples::{Samples, assert_close, vector};

type C = Complex<f64>;

#[track_caller]
fn assert_near(found: Result<Array<C>>, expected: impl IntoIterator<Item = C>) {
    let parts = found.unwrap().to_vec().unwrap().into_iter().flat_map(|z| [z.re, z.im]);
    assert_close(&vector(&Vec::from_iter(parts)), expected.into_iter().flat_map(|z| [z.re, z.im]));
}

#[test]
fn complex_numbers() -> Result<()> {
    let (_, parts) = Samples::new(1).draw::<f64>(&[60], -2.0..2.0);
    let zs = Vec::from_iter(parts.chunks(2).map(|z| C::new(z[0], z[1])));
    let (z, w) = (vector(&zs), vector(&zs[..1]));
    let each = |f: fn(C, C) -> C| Vec::from_iter(zs.iter().map(|&z| f(z, zs[0])));
    assert_near(call!(multiply(&z, &w)), each(|z, w| z * w));
    assert_near(call!(divide(&z, &w)), each(|z, w| z / w));
    assert_near(call!(power(&z, &w)), each(C::powc));
    assert_near(call!(sqrt(&z)), each(|z, _| z.sqrt()));
    assert_near(call!(arcsin(&z)), each(|z, _| z.asin()));
    assert_near(call!(mean(&z), axis = 0), [zs.iter().sum::<C>() / 30.0]);
    assert_near(call!(dot(&z, &z)), [zs.iter().map(|z| z * z).sum()]);
    assert_close(&call!(abs(&z))?, zs.iter().map(|z| z.norm()));
    assert_close(&call!(norm(&z), axis = 0)?, [parts.iter().map(|x| x * x).sum::<f64>().sqrt()]);
    Ok(())
}
