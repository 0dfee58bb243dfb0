//! Finds strides that give the same elements, in the same C order, another shape.

use super::Layout;
use crate::{Error, Result};

impl Layout {
    /// The same elements in the same C order, or an error where that would take a copy.
    pub fn reshaped(&self, shape: &[usize]) -> Result<Self> {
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
}
