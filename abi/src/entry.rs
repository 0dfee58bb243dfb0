//! The entry points that a compiled kernel can have.

use std::ffi::c_void;

/// Runs tasks `begin..end` of one of a kernel's host schedules.
pub type HostEntry = unsafe extern "C" fn(
    schedule: u32,
    args: *const c_void,
    plan: *const c_void,
    begin: i64,
    end: i64,
);

macro_rules! entries {
    ($($(#[doc = $doc:literal])* $variant:ident = $name:literal,)*) => {
        /// A GPU entry point. Its symbol is the variant's symbol, an underscore and its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Entry { $($(#[doc = $doc])* $variant,)* }

        impl Entry {
            /// Every entry point, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The end of the symbol, and the name of the C++ function that implements it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

entries! {
    /// Elementwise over contiguous operands.
    Flat = "flat",
}

/// A set of entry points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntrySet(pub u32);

impl EntrySet {
    /// Whether `entry` is in the set.
    pub const fn contains(self, entry: Entry) -> bool {
        self.0 >> entry as u32 & 1 != 0
    }

    /// The members.
    pub fn iter(self) -> impl Iterator<Item = Entry> {
        Entry::ALL.iter().copied().filter(move |&entry| self.contains(entry))
    }
}

impl FromIterator<Entry> for EntrySet {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self(entries.into_iter().fold(0, |bits, entry| bits | 1 << entry as u32))
    }
}
