use kernsmith::{Array, InPlace, Result, elementwise, s};
use kernsmith_tests::samples::{coordinates, vector};

#[elementwise(
    "int32 x -> int32 total, int32 odd",
    "
    total += x;
    if (x % 2 == 0) continue;
    if (x > 3) return;
    odd = x // A body may end in a comment, and hold {{ or {% or {# or é."
)]
fn tally();

#[test]
fn an_output_keeps_its_value_until_assigned() -> Result<()> {
    let (mut total, mut odd) = (vector(&[10; 5]), vector(&[-1; 5]));
    tally::into(&vector(&[1, 2, 3, 4, 5]), &mut total, &mut odd)?;
    assert_eq!(total.to_vec()?, [11, 12, 13, 14, 15]);
    assert_eq!(odd.to_vec()?, [1, -1, 3, -1, -1]);
    Ok(())
}

#[test]
fn an_allocated_output_starts_as_zero_in_used_memory() -> Result<()> {
    let x = vector(&[2; 999]);
    drop((vector(&[-1; 999]), vector(&[-1; 999])));
    let (total, odd) = tally(&x)?;
    assert_eq!((total.to_vec()?, odd.to_vec()?), (vec![2; 999], vec![0; 999]));
    Ok(())
}

#[elementwise("int64 x -> int64 y", "y = -1; y = x; i -= _ind.size(); y = 1000 * x + i")]
fn count_from_the_end();

#[test]
fn the_index_is_signed_mutable_and_in_c_order_whatever_the_layout() -> Result<()> {
    let mut y = Array::zeros([3, 2])?;
    count_from_the_end::into(0, y.view_mut().t())?;
    assert_eq!(y.t().to_vec()?, [-6, -5, -4, -3, -2, -1]);
    count_from_the_end::over([3, 2], 0, y.slice_mut(s![..;-1, ..])?)?;
    assert_eq!(y.to_vec()?, [-2, -1, -4, -3, -6, -5]);
    Ok(())
}

#[test]
fn an_in_place_input_is_the_value_before_the_body() -> Result<()> {
    let mut y = vector(&[1, 2]);
    count_from_the_end::into(InPlace, &mut y)?;
    assert_eq!(y.to_vec()?, [998, 1999]);
    Ok(())
}

#[elementwise(
    "-> int64 digits",
    "
    const ptrdiff_t* at = _ind.get();
    digits = _ind.ndim;
    for (int axis = 0; axis < _ind.ndim; axis++) digits = 10 * digits + at[axis];"
)]
fn spell_coordinates();

#[test]
fn coordinates_are_those_of_the_unmerged_shape() -> Result<()> {
    let shape = [2, 1, 3, 2, 1, 2, 3, 2];
    let mut digits = Array::zeros(shape)?;
    spell_coordinates::into(&mut digits)?;
    let spell = |at: [usize; 8]| at.iter().fold(8, |digits, &k| 10 * digits + k as i64);
    assert_eq!(digits.to_vec()?, Vec::from_iter(coordinates(shape).map(spell)));

    let mut digits = Array::from_slice(&[9], [])?;
    spell_coordinates::into(&mut digits)?;
    assert_eq!(digits.item()?, 0);
    Ok(())
}

#[elementwise("V v, V V_, int32 in, int32 n, scalar int32 size, int32 _m, int32 N, int32 y0,
     int32 gamma, int32 index, int32 args, int32 K, int32 half, int32 real -> V out",
    "out = v + V_ + in + n + size + _m + N + y0 + gamma + index + args + K + half + real + twice",
    loop_prep = "const int twice = 2 * n", types(V = [i32]))]
fn awkward_names();

#[test]
fn parameters_may_share_names_with_the_libraries() -> Result<()> {
    let out = awkward_names(&vector(&[100, 200]), 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)?;
    assert_eq!(out.to_vec()?, [127, 227]);
    Ok(())
}

#[elementwise(
    "int64 a, int8 b, uint64 c -> bool same",
    "
    same = std::is_same<decltype(a), const long long>::value
        && cupy::type_traits::is_same<decltype(b), const signed char>::value
        && c == std::numeric_limits<unsigned long long>::max()"
)]
fn spelt_as_in_cupy();

#[test]
fn types_are_spelt_as_in_cupy() -> Result<()> {
    assert!(spelt_as_in_cupy(0, 0, u64::MAX)?.item()?);
    Ok(())
}
