use kernsmith::{Array, Result};
use kernsmith_kernels::matmul;
use kernsmith_tests::samples::{Samples, assert_close, coordinates};

#[test]
fn batches_of_matrices_broadcast() -> Result<()> {
    for_types!([f32, f64, i32, i64], {
        for [m, k, n] in [[5, 7, 3], [70, 33, 130], [2, 0, 3], [0, 2, 3], [4, 1, 1]] {
            let mut samples = Samples::new(1);
            let (a, left) = samples.draw::<T>(&[2, 1, m, k], -1.9..1.9);
            let (b, right) = samples.draw::<T>(&[2, k, n], -1.9..1.9);
            let product = |[p, q, row, column]: [usize; 4]| {
                (0..k).map(|j| left[(p * m + row) * k + j] * right[(q * k + j) * n + column]).sum()
            };
            let c = call!(matmul(&a, &b))?;
            assert_eq!(c.shape(), [2, 2, m, n]);
            assert_close(&c, coordinates([2, 2, m, n]).map(product));

            let c = call!(dot(&a, &b))?;
            assert_eq!(c.shape(), [2, 1, m, 2, n]);
            assert_close(
                &c,
                coordinates([2, m, 2, n]).map(|[p, row, q, column]| product([p, q, row, column])),
            );
        }
    });
    Ok(())
}

#[test]
fn vectors_leave_no_axis() -> Result<()> {
    let (v, a) = (Array::from_slice(&[1, 10], [2])?, Array::from_slice(&[1, 2, 3, 4], [2, 2])?);
    assert_eq!(call!(matmul(&a, &v))?.to_vec()?, [21, 43]);
    assert_eq!(call!(matmul(&v, &a))?.to_vec()?, [31, 42]);
    assert_eq!(call!(dot(&v, &a))?.to_vec()?, [31, 42]);
    assert_eq!(call!(dot(&v, &v))?.shape(), [0; 0]);
    assert_eq!(call!(dot(&Array::from_slice(&[3], [])?, &a))?.to_vec()?, [3, 6, 9, 12]);

    let mut out = Array::zeros([2, 2])?;
    matmul::into(a.t(), &a, &mut out)?;
    assert_eq!(out.to_vec()?, [10, 14, 14, 20]);
    Ok(())
}

#[test]
fn shapes_without_a_product_are_named() -> Result<()> {
    let pairs: [[&[usize]; 2]; 4] =
        [[&[2, 3], &[4, 2]], [&[2, 1], &[4, 2]], [&[], &[2]], [&[2, 1, 1], &[3, 1, 1]]];
    for [left, right] in pairs {
        let (a, b) = (Array::<f32>::zeros(left)?, Array::zeros(right)?);
        let message = call!(matmul(&a, &b)).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("matmul: shapes {left:?} and {right:?}")),
            "{message}"
        );
    }
    Ok(())
}
