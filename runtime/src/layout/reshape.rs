//! Finds strides that give the same elements, in the same C order, another shape.

use super::Layout;
use crate::{Error, Result};

/// In the shape that `reshape` or `into_shape` is given: whatever extent is left, as NumPy's `-1`.
///
/// ```
/// use kernsmith::{Array, INFER};
///
/// assert_eq!(Array::<f32>::zeros([4, 6])?.reshape([INFER, 3])?.shape(), [8, 3]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub const INFER: usize = usize::MAX;

impl Layout {
    /// The same elements in the same C order, or an error where that would take a copy.
    pub fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        if let Some(axis) = shape.iter().position(|&extent| extent == INFER) {
            return self.reshaped(&self.inferred(shape, axis)?);
        }
        let mut reshaped = Self::contiguous("reshape", shape)?;
        if reshaped.len != self.len {
            return Err(Error::ReshapeLength { from: self.shape().to_vec(), to: shape.to_vec() });
        }
        if self.is_contiguous() {
            return Ok(reshaped);
        }

        // From the innermost axis outwards, each new axis is cut from a run of evenly spaced
        // elements. The run takes in the next old axis whenever it is too short to be cut.
        let mut old = self.axes().rev().filter(|&(extent, _)| extent != 1);
        let (mut run, mut spacing) = (1, 0isize);
        for (axis, &wanted) in shape.iter().enumerate().rev() {
            while run % wanted != 0 {
                match old.next() {
                    Some((extent, stride)) if run == 1 => (run, spacing) = (extent, stride),
                    Some((extent, stride)) if Some(stride) == spacing.checked_mul(run as isize) => {
                        run *= extent;
                    }
                    _ => {
                        return Err(Error::ReshapeNeedsCopy {
                            from: self.shape().to_vec(),
                            strides: self.strides().to_vec(),
                            to: shape.to_vec(),
                        });
                    }
                }
            }
            reshaped.strides[axis] = spacing;
            run /= wanted;
            spacing = if run == 1 { 0 } else { spacing * wanted as isize };
        }
        Ok(reshaped)
    }

    fn inferred(&self, wanted: &[usize], axis: usize) -> Result<Vec<usize>> {
        let mut shape = wanted.to_vec();
        shape[axis] = 1;
        let others = shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent));
        let problem = match others {
            _ if shape.contains(&INFER) => "only one extent can be inferred",
            Some(0) => "no extent can be inferred beside a zero",
            Some(others) if self.len.is_multiple_of(others) => {
                shape[axis] = self.len / others;
                return Ok(shape);
            }
            _ => "the other extents do not divide the number of elements",
        };
        let spell =
            |&extent: &usize| if extent == INFER { "INFER".into() } else { extent.to_string() };
        let (from, to) = (self.shape(), Vec::from_iter(wanted.iter().map(spell)).join(", "));
        let reason = format!("shape {from:?} cannot become [{to}]: {problem}");
        Err(Error::InvalidArgument { operation: "reshape", reason })
    }
}
