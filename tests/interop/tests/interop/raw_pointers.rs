//! Raw pointers in and out.

use std::sync::{Arc, mpsc};

use kernsmith::{Array, Device, Error, Result, Stream};

#[test]
fn an_owner_is_dropped_only_after_the_work_on_its_memory() -> Result<()> {
    let stream = Stream::on(&Device::host())?;
    let _guard = stream.enter();
    let (mut elements, alive) = (vec![1, 2, 3, 4], Arc::new(()));
    let (last, owner) = (elements.as_mut_ptr().wrapping_add(3), (elements, Arc::clone(&alive)));
    // SAFETY: the array owns the vector, and runs backwards through it.
    let backwards = unsafe { Array::from_raw_parts(last, &[4], &[-1], owner) }?;

    let (open, gate) = mpsc::channel::<()>();
    stream.host_fn(move || _ = gate.recv())?;
    let copy = backwards.to_owned()?;
    drop(backwards);
    assert_eq!(Arc::strong_count(&alive), 2);
    drop(open);
    assert_eq!(copy.to_vec()?, [4, 3, 2, 1]);
    crate::assert_released(&stream, &alive)
}

#[test]
fn overlapping_strides_and_bad_addresses_are_refused() {
    let import = |address: usize, stride| {
        // SAFETY: each call is refused before it touches memory.
        unsafe { Array::from_raw_parts(address as *mut f32, &[2], &[stride], ()) }.unwrap_err()
    };
    assert!(matches!(import(256, 0), Error::InvalidStrides { .. }));
    assert!(matches!(import(0, 1), Error::InvalidPointer { address: 0, .. }));
    assert!(matches!(import(258, 1), Error::InvalidPointer { address: 258, alignment: 4, .. }));
}
