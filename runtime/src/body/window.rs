//! An element's neighbours.

use std::ops::Index;

/// As a parameter `&Window<T, DIMS, RADIUS>` of a [`kernel`](macro@crate::kernel): the elements around
/// this one, along an array's last `DIMS` axes. The caller passes [`array.window(border)`](crate::Array::window).
///
/// It is indexed by offsets, and one beyond `RADIUS` panics.
///
/// ```
/// use kernsmith::{Array, Border, Window, kernel};
///
/// #[kernel]
/// fn slope(u: &Window<i32, 1>) -> i32 {
///     u[[1]] - u[[-1]]
/// }
///
/// let u = Array::from_slice(&[1, 4, 9], [3])?;
/// assert_eq!(slope(u.window(Border::Nearest))?.to_vec()?, [3, 8, 5]);
/// assert_eq!(slope::body(&Window::from_fn(|[k]| 10 * k as i32)), 20);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Window<T, const DIMS: usize, const RADIUS: usize = 1>(Vec<T>);

impl<T, const DIMS: usize, const RADIUS: usize> Window<T, DIMS, RADIUS> {
    const SIDE: usize = 2 * RADIUS + 1;

    /// The one that has `element(offset)` at each offset: for calling a kernel's `body`.
    pub fn from_fn(element: impl FnMut([isize; DIMS]) -> T) -> Self {
        let offset = |linear: usize| {
            std::array::from_fn(|axis| {
                let along = linear / Self::SIDE.pow((DIMS - 1 - axis) as u32) % Self::SIDE;
                along as isize - RADIUS as isize
            })
        };
        Self((0..Self::SIDE.pow(DIMS as u32)).map(offset).map(element).collect())
    }

    /// The element at this offset, if that is within the radius.
    pub fn get(&self, offset: [isize; DIMS]) -> Option<&T> {
        let step = |linear: usize, k: isize| {
            (k.unsigned_abs() <= RADIUS)
                .then(|| linear * Self::SIDE + RADIUS.wrapping_add_signed(k))
        };
        self.0.get(offset.into_iter().try_fold(0, step)?)
    }
}

impl<T, const DIMS: usize, const RADIUS: usize> Index<[isize; DIMS]> for Window<T, DIMS, RADIUS> {
    type Output = T;

    #[track_caller]
    fn index(&self, offset: [isize; DIMS]) -> &T {
        self.get(offset).expect("offset beyond the window's radius")
    }
}
