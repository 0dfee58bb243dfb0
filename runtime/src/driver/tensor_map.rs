//! Tensor maps, by which Hopper's copy engine finds the boxes of an array.

use std::ffi::c_void;

use super::api::{check, driver};
use super::{DriverError, Result};

/// `cuTensorMapEncodeTiled`, which drivers have from 12.0 on.
pub(super) type Encode = unsafe extern "C" fn(
    map: *mut Map,
    data_type: u32,
    rank: u32,
    address: *mut c_void,
    extents: *const u64,
    strides: *const u64,
    box_extents: *const u32,
    element_strides: *const u32,
    interleave: u32,
    swizzle: u32,
    l2_promotion: u32,
    fill: u32,
) -> u32;

pub(super) const ENCODE: &str = "cuTensorMapEncodeTiled";

const DATA_TYPE_UINT16: u32 = 1;
/// The copy engine rounds these.
const DATA_TYPE_TFLOAT32: u32 = 11;
const INTERLEAVE_NONE: u32 = 0;
const SWIZZLE_128B: u32 = 3;
const L2_PROMOTION_128B: u32 = 2;
const FILL_ZEROS: u32 = 0;
const NOT_SUPPORTED: u32 = 801;

#[repr(C, align(128))]
pub(super) struct Map([u64; 16]);

/// Whether the driver can make tensor maps.
pub(crate) fn has_tensor_maps() -> bool {
    driver().is_ok_and(|driver| driver.encode_tensor_map.is_some())
}

/// Maps halves or tf32, in boxes of `lines` lines of 128 bytes. `dims` has each extent and step in
/// bytes, from the contiguous one.
pub(crate) fn tensor_map(address: u64, dims: [(u64, u64); 5], lines: u32) -> Result<[u64; 16]> {
    let missing = DriverError { call: ENCODE, code: NOT_SUPPORTED };
    let encode = driver()?.encode_tensor_map.ok_or(missing)?;
    let (extents, strides) = (dims.map(|dim| dim.0), dims.map(|dim| dim.1));
    let bytes = strides[0] as u32;
    let mut map = Map([0; 16]);
    // SAFETY: each array has the rank's entries, but the strides, which leave out the first.
    let code = unsafe {
        encode(
            &mut map,
            if bytes == 2 { DATA_TYPE_UINT16 } else { DATA_TYPE_TFLOAT32 },
            dims.len() as u32,
            address as *mut c_void,
            extents.as_ptr(),
            strides[1..].as_ptr(),
            [128 / bytes, lines, 1, 1, 1].as_ptr(),
            [1; 5].as_ptr(),
            INTERLEAVE_NONE,
            SWIZZLE_128B,
            L2_PROMOTION_128B,
            FILL_ZEROS,
        )
    };
    check(ENCODE, code).map(|()| map.0)
}
