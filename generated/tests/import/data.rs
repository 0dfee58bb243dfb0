//! Functions that bring private kernels along, and those of other families.

use kernsmith::{Array, Compiled, Complex, Result, f16};
use kernsmith_kernels::{Order, Side, SortKey};

use crate::vector;

kernsmith_kernels::import!(top_k, unique_counts, add_reduceat, arange, linspace, stack; f16);
kernsmith_kernels::import!(histogram, searchsorted, uniform, normal, add_at; f16);
kernsmith_kernels::import!(flatnonzero, bincount, extract; u8, Complex<f32>);

fn halves(values: &[f32]) -> Vec<f16> {
    values.iter().copied().map(f16::from_f32).collect()
}

fn greatest<T: SortKey>(x: &Array<T>) -> Result<T>
where
    top_k: Compiled<(T,)>,
{
    top_k(x, 1, 0, Order::Descending)?.0.item()
}

#[test]
fn functions_of_several_kernels_take_the_listed_types() -> Result<()> {
    let [zero, one, four] = [0.0, 1.0, 4.0].map(f16::from_f32);
    let mut x = arange(zero, four, one)?;
    assert_eq!(x.to_vec()?, linspace(zero, four - one, 4)?.to_vec()?);
    assert_eq!(greatest(&x)?, four - one);
    assert_eq!(unique_counts(&stack(&[x.view(), x.view()], 0)?)?.1.to_vec()?, [2; 4]);
    assert_eq!(add_reduceat(&x, &vector(&[0, 2, 4]))?.to_vec()?, halves(&[1.0, 5.0]));
    assert_eq!(searchsorted(&x, one, Side::Right)?.item()?, 2);
    add_at(&mut x, &vector(&[0, 0]), one)?;
    assert_eq!(x.to_vec()?, halves(&[2.0, 1.0, 2.0, 3.0]));

    assert_eq!(histogram(&uniform::<f16>([500], 1)?, 1, 0.0, 0.9999)?.item()?, 500);
    assert!(histogram(&normal::<f16>([500], 1)?, 1, -1, 1)?.item()?.abs_diff(341) < 50);

    let z = vector(&[Complex::new(0.0f32, -0.0), Complex::new(0.0, 1.0)]);
    assert_eq!(flatnonzero(&z)?.to_vec()?, [1]);
    assert_eq!(extract(&vector(&[false, true]), &z)?.item()?, Complex::new(0.0, 1.0));
    assert_eq!(bincount(&vector(&[255u8, 255]), 256)?.to_vec()?[255], 2);
    Ok(())
}
