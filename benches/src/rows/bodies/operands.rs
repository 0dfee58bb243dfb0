//! Two square operands, the second in one of three layouts, and the check of what is made of them.

use anyhow::{Result, ensure};
use kernsmith::{Array, View, s};

use crate::data::{Random, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Contiguous,
    Broadcast,
    Transposed,
}

pub struct Operands<T: Random> {
    side: usize,
    layout: Layout,
    x: Array<T>,
    y: Array<T>,
}

impl<T: Random> Operands<T> {
    pub fn new(side: usize, layout: Layout) -> Result<Self> {
        let rows = if layout == Layout::Broadcast { 1 } else { side };
        let x = T::random(0, side * side)?.into_shape([side, side])?;
        Ok(Self { side, layout, x, y: T::random(1, rows * side)?.into_shape([rows, side])? })
    }

    pub fn views(&self) -> (View<'_, T>, View<'_, T>) {
        (self.x.view(), if self.layout == Layout::Transposed { self.y.t() } else { self.y.view() })
    }

    pub fn bytes(&self) -> usize {
        (self.x.len() + self.y.len()) * size_of::<T>()
    }

    /// Compares a sample of `out` with `reference`. A share of `strays` may differ.
    pub fn check<U: Value>(
        &self,
        out: &Array<U>,
        reference: impl Fn(T, T) -> U,
        strays: f64,
    ) -> Result<()> {
        let step = (out.len() / 4000) | 1;
        let found = out.reshape([out.len()])?.slice(s![..;step as isize])?.to_vec()?;
        let is_right = |(found, k): &(&U, usize)| {
            let (row, column) = (k / self.side, k % self.side);
            let in_y = match self.layout {
                Layout::Contiguous => *k,
                Layout::Broadcast => column,
                Layout::Transposed => column * self.side + row,
            };
            let expected = reference(T::at(0, *k), T::at(1, in_y)).to_f64();
            (found.to_f64() - expected).abs() <= 8.0 * U::EPSILON * expected.abs().max(1.0)
        };
        let wrong = found.len() - found.iter().zip((0..).step_by(step)).filter(is_right).count();
        ensure!(wrong as f64 <= strays * found.len() as f64, "{wrong} of {} differ", found.len());
        Ok(())
    }
}
