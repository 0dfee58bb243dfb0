//! Which checks decide whether an array's contents can be trusted.

use smallvec::SmallVec;

use super::{Check, Checks, Region};

/// More parts than this are remembered as one, which only a write around them all replaces.
const MAX_PARTS: usize = 16;

/// The parts of some memory that came from calls that can fault, oldest first.
#[derive(Default)]
pub(crate) struct Taint(SmallVec<[(Region, Check); 1]>);

impl Taint {
    /// Forgets the checks that have passed, and says whether any are left.
    #[inline]
    pub fn is_in_doubt(&mut self) -> bool {
        !self.0.is_empty() && {
            self.0.retain(|(_, check)| !check.has_passed());
            !self.0.is_empty()
        }
    }

    /// Adds to `checks` those that a reader inherits.
    pub fn pass_on(&self, checks: &mut Checks) {
        self.0.iter().for_each(|(_, check)| check.add_to(checks));
    }

    /// `region` now holds what `check` decides on. `join` makes one check of several.
    pub fn write(
        &mut self,
        region: Region,
        check: Option<Check>,
        join: impl FnOnce(Checks) -> Option<Check>,
    ) {
        self.0.retain(|(part, _)| !region.covers(*part));
        let Some(check) = check else { return };
        if self.0.len() == MAX_PARTS {
            let mut checks = Checks::new();
            self.pass_on(&mut checks);
            let around = self.0.drain(..).map(|(part, _)| part).reduce(Region::joined);
            self.0.extend(around.zip(join(checks)));
        }
        self.0.push((region, check));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
