//! What the runtime knows of a declaration.

/// How a kernel uses a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An array that broadcasts, or a value.
    Input,
    /// A value.
    Scalar,
    /// An array that the body subscripts and reads.
    RawInput,
    /// An array with one element for each result.
    Output,
    /// An array that the body subscripts and writes.
    RawOutput,
}

impl Role {
    /// Whether the parameter stands after the arrow.
    #[inline]
    pub const fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::RawOutput)
    }

    /// Whether the body subscripts the parameter.
    #[inline]
    pub const fn is_raw(self) -> bool {
        matches!(self, Self::RawInput | Self::RawOutput)
    }
}

/// What a kernel's code needs from its caller, as a set of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(pub u32);

impl Traits {
    /// The code can report a fault.
    pub const FAULTS: Self = Self(1);
    /// The code reads an element's position in C order, or its operator is not commutative.
    pub const KEEPS_ORDER: Self = Self(1 << 1);
    /// The code asks for the loop shape.
    pub const COORDINATES: Self = Self(1 << 2);
    /// The operator has an identity.
    pub const IDENTITY: Self = Self(1 << 3);
    /// The code reads `_index`.
    pub const INDEX: Self = Self(1 << 4);
    /// The code reads the position of its result.
    pub const RESULT_INDEX: Self = Self(1 << 5);
    /// The code is a few operators, so that many copies of it cost little to compile.
    pub const CHEAP: Self = Self(1 << 6);
    /// The code loops, is long or has many operands, so that it is compiled without unrolling.
    pub const HEAVY: Self = Self(1 << 7);
    /// The code may have loads that the compiler takes for constant, and could move ahead of a wait.
    pub const CONSTANT_LOADS: Self = Self(1 << 8);
    /// The code may read what a plain output held before the call, or leave it unassigned.
    pub const UPDATES_OUTPUTS: Self = Self(1 << 9);
    /// The code after a fold has calls or divisions, which are worth hiding behind other work.
    pub const COSTLY_EPILOGUE: Self = Self(1 << 22);
    /// The code reads a lane's elements by their numbers.
    pub const SUBSCRIPTS_LANES: Self = Self(1 << 23);

    /// Says how many scans of a lane the code keeps at once.
    #[must_use]
    pub const fn with_scans(self, scans: u8) -> Self {
        Self(self.0 | (scans as u32) << 24)
    }

    /// What [`Self::with_scans`] was told.
    #[inline]
    pub const fn scans(self) -> usize {
        (self.0 >> 24) as usize
    }

    /// Whether `flag` is set.
    #[inline]
    pub const fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// Adds `flag` where `condition` holds.
    #[must_use]
    pub const fn with(self, flag: Self, condition: bool) -> Self {
        if condition { Self(self.0 | flag.0) } else { self }
    }
}
