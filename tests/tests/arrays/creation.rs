//! Making arrays, and getting their elements back.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use kernsmith::{
    Array, Complex, Device, Element, Error, Event, Graph, PinnedBuffer, Result, Stream, View,
    ViewMut, bf16, f16,
};

use crate::counting;

fn round_trip<T: Element + PartialEq + Debug>(zero: T, value: T) -> Result<()> {
    let a = Array::from_slice(&[value, zero, value, value, zero, zero], [2, 3])?;
    assert_eq!(a.t().to_vec()?, [value, value, zero, zero, value, zero]);
    assert_eq!(Array::<T>::zeros([67])?.to_vec()?, [zero; 67]);
    assert_eq!(Array::full([67], value)?.to_vec()?, [value; 67]);
    Ok(())
}

#[test]
fn elements_of_every_size_survive_the_round_trip() -> Result<()> {
    round_trip(false, true)?;
    round_trip(0i8, -128)?;
    round_trip(f16::ZERO, f16::MAX)?;
    round_trip(bf16::ZERO, bf16::MIN)?;
    round_trip(0.0f32, -1.5)?;
    round_trip(0, u64::MAX - 1)?;
    round_trip(Complex::new(0.0f32, 0.0), Complex::new(1.0, -2.0))?;
    round_trip(Complex::new(0.0f64, 0.0), Complex::new(1.0, -2.0))
}

#[test]
fn a_new_array_is_contiguous_on_the_current_device() -> Result<()> {
    let a = counting(&[2, 3, 4])?;
    assert_eq!((a.shape(), a.strides()), (&[2, 3, 4][..], &[12, 4, 1][..]));
    assert_eq!((a.ndim(), a.len(), a.is_empty(), a.is_contiguous()), (3, 24, false, true));
    assert_eq!(a.device(), Device::current()?);
    assert_eq!(a.into_shape([6, 4])?.shape(), [6, 4]);
    Ok(())
}

#[test]
fn zeros_are_zero_in_reused_memory() -> Result<()> {
    drop(Array::full([1000], -1i32)?);
    assert_eq!(Array::<i32>::zeros([1000])?.to_vec()?, [0; 1000]);
    Ok(())
}

#[test]
fn arrays_may_have_no_axes_or_no_elements() -> Result<()> {
    let scalar = Array::full([], 2.5f64)?;
    assert_eq!((scalar.ndim(), scalar.len(), scalar.item()?), (0, 1, 2.5));

    let mut empty = Array::<f32>::from_slice(&[], [2, 0, 3])?;
    empty.fill(1.0)?;
    assert_eq!(empty.t().to_owned()?.shape(), [3, 0, 2]);
    assert!(empty.to_vec()?.is_empty());
    Ok(())
}

#[test]
fn copies_are_contiguous_and_independent() -> Result<()> {
    let mut a = counting(&[2, 3])?;
    let copies =
        [a.t().to_owned()?, a.t().to_device(&a.device())?, a.t().to_device(&Device::host())?];
    a.fill(0)?;
    for copy in &copies {
        assert_eq!(copy.strides(), [2, 1]);
        assert_eq!(copy.to_vec()?, [0, 3, 1, 4, 2, 5]);
    }
    assert!(copies[2].device().is_host());
    Ok(())
}

#[test]
fn downloads_turn_any_true_byte_into_one() -> Result<()> {
    let bytes = Array::from_slice(&[0u8, 1, 2, 255], [4])?;
    let pointer = bytes.device_ptr()?.as_ptr().cast_mut().cast();
    // SAFETY: the new array owns the old, which nothing else can reach.
    let flags = unsafe { Array::<bool>::from_raw_parts(pointer, &[4], &[1], bytes) }?;
    let mut pinned = PinnedBuffer::zeros(4)?;
    flags.copy_to_pinned(&mut pinned)?;
    for flags in [&flags.to_vec()?[..], pinned.as_slice()?] {
        // SAFETY: a `bool` is one byte.
        assert_eq!(unsafe { flags.as_ptr().cast::<[u8; 4]>().read() }, [0, 1, 1, 1]);
    }
    Ok(())
}

const _: () = {
    const fn shareable<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    const fn thread_safe<T: Send + Sync>() {}
    shareable::<(Array<f32>, View<'_, f32>, Stream, Device, Error)>();
    thread_safe::<(ViewMut<'_, f32>, Graph, Event, PinnedBuffer<f32>)>();
};
