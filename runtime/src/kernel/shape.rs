//! The loop shape of a call, by NumPy's broadcasting.

use kernsmith_abi::Role;

use super::Call;
use super::arg::Kind;
use crate::layout::{Layout, MAX_RANK};
use crate::{Error, Result};

impl<'b> Call<'_, 'b> {
    /// The name and shape of each array that was passed for a parameter of one of `roles`.
    #[inline]
    fn shapes(&self, roles: &[Role]) -> impl Iterator<Item = (&'static str, &[usize])> {
        self.params().filter_map(move |(param, arg)| match &arg.0 {
            Kind::Array(array) if roles.contains(&param.role) => {
                Some((param.name, array.layout.shape()))
            }
            _ => None,
        })
    }

    /// The shape to which the arrays of `roles` broadcast, which is `over` if that is given.
    #[inline]
    pub(crate) fn broadcast(&self, roles: &[Role], over: Option<&[usize]>) -> Result<Layout> {
        let operation = self.name();
        if let Some(shape) = over.or(self.given_loop().map(|(shape, _)| shape)) {
            let layout = Layout::contiguous(operation, shape)?;
            let stretches = |from: &[usize]| {
                let mut pairs = from.iter().rev().zip(shape.iter().rev());
                from.len() <= shape.len() && pairs.all(|(&from, &to)| from == to || from == 1)
            };
            return match self.shapes(roles).find(|(_, from)| !stretches(from)) {
                Some((_, from)) => {
                    Err(Error::BroadcastTo { operation, from: from.to_vec(), to: shape.to_vec() })
                }
                None => Ok(layout),
            };
        }

        let (mut extents, mut rank) = ([1; MAX_RANK], 0);
        for (_, shape) in self.shapes(roles) {
            rank = rank.max(shape.len());
            for (so_far, &extent) in extents[MAX_RANK - shape.len()..].iter_mut().zip(shape) {
                if *so_far == 1 {
                    *so_far = extent;
                } else if extent != *so_far && extent != 1 {
                    let shapes = self.shapes(roles).map(|(name, shape)| (name, shape.to_vec()));
                    return Err(Error::Broadcast { operation, shapes: shapes.collect() });
                }
            }
        }
        Layout::contiguous(operation, &extents[MAX_RANK - rank..])
    }

    /// The shape of the plain arrays, if they all have the same and are contiguous.
    #[inline]
    pub(super) fn common_contiguous_shape(&self) -> Option<&'b [usize]> {
        let mut common = None;
        for (param, arg) in self.params() {
            if let (Role::Input | Role::Output, Kind::Array(array)) = (param.role, &arg.0) {
                let shape = array.layout.shape();
                if !shape.iter().eq(*common.get_or_insert(shape)) || !array.layout.is_contiguous() {
                    return None;
                }
            }
        }
        common
    }

    /// Fails unless every plain output that was passed has the shape `expected`.
    #[inline]
    pub(crate) fn check_outputs(&self, expected: &[usize]) -> Result<()> {
        match self.shapes(&[Role::Output]).find(|(_, found)| !found.iter().eq(expected)) {
            None => Ok(()),
            Some((parameter, found)) => Err(Error::OutputShape {
                operation: self.name(),
                parameter,
                found: found.to_vec(),
                expected: expected.to_vec(),
            }),
        }
    }

    /// Whether anything but `over` can give the loop its shape.
    #[inline]
    pub(super) fn has_shape(&self) -> bool {
        self.params().any(|(param, arg)| match param.role {
            Role::Input => matches!(arg.0, Kind::Array(_)),
            role => role == Role::Output,
        })
    }
}
