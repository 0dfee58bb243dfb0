use kernsmith::{Array, Complex, Error, Result, Stream, f16, reduction};
use kernsmith_tests::samples::{coordinates, vector};

reduction! {
    fn positions("int64 x -> int64 index, int64 flat, int64 sizes",
        preamble = "struct Sums { long long index, flat; };", reduce_type = "Sums",
        map = "Sums{x * _index + (_J - _index), x * _j}", identity = "Sums{}",
        reduce = "Sums{a.index + b.index, a.flat + b.flat}",
        post = "index = a.index; flat = a.flat;
                sizes = ((_count * 100 + _in_ind.size()) * 100 + _out_ind.size()) * 100 + _i");

    fn scaled_max("int32 x, int32 start, int32 scale -> int32 y",
        map = "x", reduce = "max(a, b)", identity = "start", post = "y += a * scale");

    fn lookup("int32 k, raw int32 table -> int32 y", map = "table[k]", reduce = "a + b");

    fn positive_sum("float16 x -> float16 y", map = "x > 0 ? x : 0", reduce = "a + b", identity = "0");

    fn inner("complex64 a, complex64 b -> complex64 y", map = "conj(a) * b", reduce = "a + b", identity = "0");
}

#[test]
fn map_and_post_know_their_positions() -> Result<()> {
    let x = Array::from_slice(&Vec::from_iter(0..24), [4, 3, 2])?;
    let (index, flat, sizes) = positions(x.t(), [0, 2])?;
    let weighted = |weight: &dyn Fn(usize, usize) -> usize| {
        let term =
            |row, [p, q]: [usize; 2]| ((q * 6 + row * 2 + p) * weight(p * 4 + q, row)) as i64;
        Vec::from_iter((0..3).map(|row| coordinates([2, 4]).map(|at| term(row, at)).sum::<i64>()))
    };
    assert_eq!(index.to_vec()?, weighted(&|index, _| index));
    assert_eq!(flat.to_vec()?, weighted(&|index, row| index * 3 + row));
    assert_eq!(sizes.to_vec()?, [8_240_300, 8_240_301, 8_240_302]);
    Ok(())
}

#[test]
fn identity_and_post_see_scalars_and_post_reads_its_output() -> Result<()> {
    let mut y = vector(&[1, 2]);
    scaled_max::into(&Array::from_slice(&[3, 9, 1, 2], [2, 2])?, 5, 10, 1, &mut y)?;
    assert_eq!(y.to_vec()?, [91, 52]);
    assert_eq!(scaled_max(&Array::zeros([0])?, 5, 10, 0)?.item()?, 50);
    Ok(())
}

#[test]
fn subscripts_are_checked_in_a_reduction() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let (table, mut keys) = (vector(&[1, 2, 3]), vec![2; 70_000]);
    assert_eq!(lookup(&vector(&keys), &table, ..)?.item()?, 210_000);

    keys[54_321] = 3;
    let fault =
        Error::SubscriptOutOfRange { operation: "lookup", parameter: "table", subscript: 3 };
    assert_eq!(lookup(&vector(&keys), &table, ..)?.item(), Err(fault.clone()));
    assert_eq!(stream.synchronize(), Err(fault));
    Ok(())
}

#[test]
fn an_empty_extent_needs_an_identity() -> Result<()> {
    let error = lookup(&Array::zeros([2, 0])?, &vector(&[1]), 1).unwrap_err().to_string();
    assert!(error.contains("lookup") && error.contains("identity"), "{error}");
    Ok(())
}

#[test]
fn halves_accumulate_in_float() -> Result<()> {
    let x = vector(&[f16::ONE, -f16::ONE].repeat(8192));
    assert_eq!(positive_sum(&x, 0)?.item()?.to_f32(), 8192.0);
    Ok(())
}

#[test]
fn inputs_may_be_complex_and_named_like_the_accumulators() -> Result<()> {
    let z = vector(&[Complex::new(1.0, 2.0); 100]);
    assert_eq!(inner(&z, Complex::I, 0)?.item()?, Complex::new(200.0, 100.0));
    Ok(())
}

reduction! {
    fn sum_from("T x, T start -> T y", map = "x", reduce = "a + b", identity = "0",
        post = "y = start + a");
}

#[test]
fn a_starting_value_in_post_counts_once() -> Result<()> {
    assert_eq!(sum_from(&Array::full([100_000], 1.0f64)?, 10.0, ..)?.item()?, 100_010.0);
    assert_eq!(sum_from(&Array::zeros([0])?, 10.0f64, ..)?.item()?, 10.0);
    Ok(())
}
