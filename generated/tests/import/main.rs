//! `import!`, which needs none of the crate's features.

mod data;

use kernsmith::{Array, Compiled, Complex, Element, Result, f16};
use kernsmith_kernels::{Order, SortKey};

kernsmith_kernels::import!(add, logical_not, argmax);
kernsmith_kernels::import!(matmul, sort, segmented_sort_by_key, exp, sum, cumsum; f32, f16, u8);
kernsmith_kernels::import!(dot, segmented_max, argsort, cast,; i32, Complex<f32>,);

fn vector<T: Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

#[test]
fn without_a_list_the_basic_types_are_there() -> Result<()> {
    assert_eq!(add(&vector(&[1.5f32]), 2.0)?.item()?, 3.5);
    assert_eq!(add(&vector(&[i64::MAX]), 1)?.item()?, i64::MIN);
    assert_eq!(logical_not(&vector(&[true, false]))?.to_vec()?, [false, true]);
    assert_eq!(argmax(&vector(&[1.0f64, 7.0, 7.0]), ..)?.item()?, 1);
    Ok(())
}

#[test]
fn a_listed_type_needs_no_feature_and_decides_the_result() -> Result<()> {
    assert_eq!(exp(&vector(&[f16::ZERO]))?.item()?, f16::ONE);
    assert_eq!(sum(&vector(&[200u8, 200]), ..)?.item()?, 400i64);
    assert_eq!(cumsum::exclusive(&vector(&[200u8, 200, 1]), 0)?.to_vec()?, [0i64, 200, 400]);
    assert_eq!(segmented_max(&vector(&[4, 9, 2]), &vector(&[0, 2, 3]))?.to_vec()?, [9, 2]);
    assert_eq!(cast::<_, Complex<f32>>(&vector(&[3]))?.item()?, Complex::new(3.0, 0.0));
    Ok(())
}

#[test]
fn products_bring_their_kernel_and_two_imports_do_not_collide() -> Result<()> {
    let a = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0], [2, 2])?;
    let mut product = Array::zeros([2, 2])?;
    matmul::into(&a, a.t(), &mut product)?;
    assert_eq!(product.to_vec()?, [5.0, 11.0, 11.0, 25.0]);
    let ones = Array::full([4096], f16::ONE)?;
    assert_eq!(matmul(&ones, &ones)?.item()?, f16::from_f32(4096.0));
    let i = vector(&[Complex::new(0.0f32, 1.0)]);
    assert_eq!(dot(&i, &i)?.item()?, Complex::new(-1.0, 0.0));
    let square = Array::<f16>::zeros([64, 64])?;
    let how = matmul::explain(&square, &square)?.to_string();
    assert_eq!(how.contains("tensor"), kernsmith::Device::current()?.is_cuda(), "{how}");
    matmul::preload()
}

#[test]
fn sorts_bring_the_kernels_of_each_width() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut bytes = Vec::from_iter((0..100_000).map(|_| random.u8(..)));
    let floats = Vec::from_iter(bytes.iter().map(|&byte| f32::from(byte)));
    let (x, y) = (vector(&bytes), vector(&floats));
    bytes.sort_unstable();
    assert_eq!(sort(&x, 0, Order::Ascending)?.to_vec()?, bytes);
    assert!(
        sort(&y, 0, Order::Ascending)?.to_vec()?.into_iter().eq(bytes.into_iter().map(f32::from))
    );
    assert_eq!(argsort(&vector(&[5, 9, 7]), 0, Order::Descending)?.to_vec()?, [1, 2, 0]);

    let (keys, values) = (vector(&[3.0, 2.0, 1.0].map(f16::from_f32)), vector(&[7i16, 8, 9]));
    let (_, values) = segmented_sort_by_key(&keys, &values, &vector(&[0, 2, 3]), Order::Ascending)?;
    assert_eq!(values.to_vec()?, [8, 7, 9]);
    sort::preload()
}

#[test]
fn generic_code_names_the_function_that_it_calls() -> Result<()> {
    fn sorted_product<T: SortKey>(a: &Array<T>) -> Result<Array<T>>
    where
        matmul: Compiled<(T,)>,
        sort: Compiled<(T,)>,
    {
        sort(&matmul(a, a)?, -1, Order::Descending)
    }
    let a = Array::from_slice(&[1u8, 2, 3, 4], [2, 2])?;
    assert_eq!(sorted_product(&a)?.to_vec()?, [10, 7, 22, 15]);
    Ok(())
}

#[test]
fn it_works_in_a_function_in_a_module_and_from_a_macro() -> Result<()> {
    macro_rules! kernels {
        ($name:ident, $ty:ty) => {
            kernsmith_kernels::import!($name, $name; $ty);
        };
    }
    mod shared {
        // The import sees none of the user's names.
        #[allow(dead_code, non_camel_case_types)]
        struct f32;
        kernsmith_kernels::import!(square; f32);
    }
    kernels!(negative, f32);
    assert_eq!(negative(&shared::square(&vector(&[3.0]))?)?.item()?, -9.0);
    Ok(())
}
