//! The runtime's own kernel, which fills and copies arrays of any element type and layout.

use super::arg::{ArrayRef, Kind};
use super::{Arg, Call, Compiled, Variant};
use crate::array::RawView;
use crate::layout::{Layout, MAX_RANK};
use crate::stream::submit;
use crate::{Complex, Result};

#[crate::elementwise("T x -> T y", "y = x", types(T = [u8, u16, u32, u64, Complex<f64>]))]
fn copy();

/// The variant that moves words of `bytes`, a power of two up to 16.
fn variant(bytes: usize) -> &'static Variant {
    match bytes {
        1 => <copy as Compiled<(u8,)>>::variant(),
        2 => <copy as Compiled<(u16,)>>::variant(),
        4 => <copy as Compiled<(u32,)>>::variant(),
        8 => <copy as Compiled<(u64,)>>::variant(),
        _ => <copy as Compiled<(Complex<f64>,)>>::variant(),
    }
}

/// Every variant.
pub(super) fn variants() -> [&'static Variant; 5] {
    [1, 2, 4, 8, 16].map(variant)
}

/// Writes `input`, broadcast, to `output`.
///
/// # Safety
///
/// They have one element type, and the caller may write `output`.
pub(crate) unsafe fn assign(
    operation: &'static str,
    input: Arg<'_>,
    output: RawView<'_>,
) -> Result<()> {
    let source = input.as_array();
    let from = source.map_or(&Layout::SCALAR, |array| array.layout);
    let from = from.broadcast(operation, output.layout.shape())?;

    // Elements move as the widest words that their size and addresses allow.
    let bits =
        output.element_bytes as u64 | output.address | source.map_or(0, |array| array.address);
    let word = 1 << (bits | 16).trailing_zeros();
    let words = output.element_bytes / word;
    // One pass takes an element's words as one more axis. Otherwise each word has a pass.
    let together = words > 1 && source.is_some() && output.layout.rank() < MAX_RANK;
    let in_words = |layout: &Layout| layout.split_elements(operation, words, together);
    let (from, to) = (in_words(&from)?, in_words(&output.layout)?);

    let passes = if together { 1 } else { words };
    if passes > 1 {
        // No one pass replaces a whole element, and with it a fault.
        submit(operation, |submission| {
            source.map_or(Ok(()), |source| submission.read(source.storage))?;
            submission.overwrite(output.storage, || output.region())
        })?;
    }

    for offset in (0..passes).map(|pass| pass * word) {
        let array = |storage, address: u64, layout| {
            Kind::Array(ArrayRef {
                storage,
                address: address + offset as u64,
                layout,
                element_bytes: word,
            })
        };
        let input = match (&input.0, source) {
            (Kind::Value(value), _) => Kind::Value(&value[offset..][..word]),
            (_, Some(source)) => array(source.storage, source.address, &from),
            _ => Kind::InPlace,
        };
        let mut args = [Arg(input), Arg(array(output.storage, output.address, &to))];
        // SAFETY: both are arrays of words, or the input is one, within the caller's elements.
        unsafe {
            super::elementwise::queue(Call::new(variant(word), &mut args)?.named(operation), None)
        }?;
    }
    Ok(())
}
