use kernsmith::{Array, Complex, Result, bf16, elementwise, f16};
use kernsmith_tests::samples::{Real, array, assert_close};

#[elementwise("-> raw T cells", "
    if (i % 1000 == 0) atomicAdd(&cells[i / 1000 % 3], 2);
    atomicMax(&cells[3], i % 101);
    atomicMin(&cells[4], i % 50 + 3);
    if (i % 1000 == 0) atomicSub(&cells[5], 1);", types(T = [ints, floats]))]
fn contend();

fn check<T: Real>(contend: impl Fn(&mut Array<T>) -> Result<()>) -> Result<()> {
    let mut cells = array(&[7], &[1.0, 1.0, 1.0, 0.0, 9.0, 100.0, 5.0]);
    contend(&mut cells)?;
    assert_close(&cells, [61.0, 61.0, 61.0, 100.0, 3.0, 10.0, 5.0]);
    Ok(())
}

#[test]
fn every_real_type_has_atomics_that_spare_their_neighbours() -> Result<()> {
    macro_rules! each {
        ($($ty:ty),*) => {$(check::<$ty>(|cells| contend::over([90_000], cells))?;)*};
    }
    each!(i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64);
    Ok(())
}

#[elementwise(
    "-> raw complex64 sum, raw uint32 words, raw bool seen",
    "
    atomicAdd(&sum[0], complex<float>(1, -2));
    seen[atomicAdd(&words[0], 1)] = true;
    atomicOr(&words[1], 1 << i % 5);
    atomicXor(&words[2], i + 1);
    atomicInc(&words[3], 6);
    if (atomicCAS(&words[4], 0, 7) == 0) atomicAdd(&words[5], 1);
    if (atomicExch(&words[6], 1) == 0) atomicAdd(&words[5], 1);"
)]
fn race();

#[test]
fn no_update_is_lost_and_each_sees_its_own_old_value() -> Result<()> {
    let (mut sum, mut words, mut seen) =
        (Array::zeros([1])?, Array::zeros([7])?, Array::zeros([60_000])?);
    race::over([60_000], &mut sum, &mut words, &mut seen)?;
    assert_eq!(sum.item()?, Complex::new(60_000.0, -120_000.0));
    let xor = (1..=60_000).fold(0, |xor, k| xor ^ k);
    assert_eq!(words.to_vec()?, [60_000, 31, xor, 60_000 % 7, 7, 2, 1]);
    assert!(!seen.to_vec()?.contains(&false));
    Ok(())
}
