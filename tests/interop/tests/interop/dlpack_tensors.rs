//! DLPack in both directions, with tensors that the dlpark crate makes and reads.

use std::sync::Arc;

use kernsmith::interop::dlpack::dlpark::DlpackFlags;
use kernsmith::interop::dlpack::dlpark::ffi::{DLDataType, DLDevice};
use kernsmith::interop::dlpack::dlpark::metadata::Dynamic;
use kernsmith::interop::dlpack::dlpark::versioned::Dlpack;
use kernsmith::interop::dlpack::{ReadOnlyArray, to_dl_device};
use kernsmith::{Array, Device, Result, Stream};

use crate::{assert_released, counting, delay};

/// A host tensor over 0 to 11, which holds `alive` until it is deleted.
fn tensor(shape: &[i64], strides: &[i64], first: u64, alive: &Arc<()>) -> Dlpack {
    let mut elements = Vec::from_iter(0..12i32);
    let data = elements.as_mut_ptr().cast();
    let owner = Box::new((elements, Arc::clone(alive)));
    let mut tensor = Dynamic::new(shape, strides).initialize(owner).unwrap();
    tensor.set_data(data).set_byte_offset(4 * first);
    tensor.set_dtype(DLDataType::of::<i32>()).set_device(DLDevice::CPU);
    // SAFETY: the callers' strides stay within the twelve elements.
    unsafe { tensor.finish() }
}

#[test]
fn an_import_honours_strides_and_offset_and_is_deleted_at_the_end() -> Result<()> {
    let (stream, alive) = (Stream::on(&Device::host())?, Arc::new(()));
    let _guard = stream.enter();
    // SAFETY: the tensor owns its memory.
    let mut a = unsafe { Array::<i32>::from_dlpack(tensor(&[2, 3], &[-1, 4], 2, &alive)) }?;
    assert_eq!(a.to_vec()?, [2, 6, 10, 1, 5, 9]);
    a.fill(7)?;
    assert_eq!(a.to_vec()?, [7; 6]);
    drop(a);
    assert_released(&stream, &alive)
}

#[test]
fn read_only_and_broadcast_tensors_can_only_be_read() -> Result<()> {
    let (_guard, alive) = (Stream::on(&Device::host())?.enter(), Arc::new(()));
    let broadcast = || tensor(&[2, 2], &[0, 1], 0, &alive);
    // SAFETY: each tensor owns its memory, and any may be marked read-only.
    unsafe {
        let mut read_only = tensor(&[2], &[1], 0, &alive);
        read_only.flags_mut().insert(DlpackFlags::READ_ONLY);
        for tensor in [read_only, broadcast()] {
            let message = Array::<i32>::from_dlpack(tensor).unwrap_err().to_string();
            assert!(message.contains("use `ReadOnlyArray`"), "{message}");
        }
        assert_eq!(ReadOnlyArray::<i32>::from_dlpack(broadcast())?.view().to_vec()?, [0, 1, 0, 1]);
        let message = Array::<f64>::from_dlpack(broadcast()).unwrap_err().to_string();
        assert_eq!(message, "from_dlpack: the tensor holds int32, not float64");
    }
    Ok(())
}

#[test]
fn a_host_export_is_ready_to_be_read() -> Result<()> {
    let _guard = Stream::on(&Device::host())?.enter();
    let writer = Stream::new()?;
    delay(&writer)?;
    let exported = writer.scope(|| counting(&[2, 3]))?.into_dlpack()?;
    let tensor = exported.validate().unwrap();
    assert_eq!((tensor.shape(), tensor.strides()), (&[2, 3][..], Some(&[3, 1][..])));
    // SAFETY: the tensor owns its memory, and no work is pending.
    assert_eq!(unsafe { tensor.cpu_slice::<i32>() }.unwrap(), [0, 1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn a_round_trip_on_the_current_device_is_ordered_and_copies_nothing() -> Result<()> {
    let (writer, mut a) = (Stream::new()?, counting(&[2, 3])?);
    let address = a.device_ptr()?.as_ptr();
    delay(&writer)?;
    writer.scope(|| a.fill(4))?;
    let exported = a.into_dlpack()?;
    assert_eq!(exported.validate().unwrap().device(), to_dl_device(writer.device()));

    // SAFETY: the tensor owns its memory, which was exported for this stream.
    let imported = unsafe { Array::<i32>::from_dlpack(exported) }?;
    assert_eq!(Stream::new()?.scope(|| imported.to_vec())?, [4; 6]);
    assert_eq!(imported.device_ptr()?.as_ptr(), address);
    Ok(())
}
