//! Where a plan's members lie, and the two sides that follow from that.

use crate::Field;
use crate::call::MAX_RANK;
use crate::space::{Space, Strides};

/// Where a plan is written.
pub trait Sink {
    /// Appends a member.
    fn push<T: Field>(&mut self, value: &T);
    /// The bytes so far.
    fn bytes(&self) -> usize;
}

/// A loop nest, as `ks::Loops` holds it.
pub trait Loops {
    /// The extents.
    fn space(&self) -> Space;
    /// Each operand's steps.
    fn strides(&self) -> impl Iterator<Item = &[i64; MAX_RANK]>;

    /// Writes a `ks::Loops`, and returns its width: the number of operands, or one if there are none.
    #[inline]
    fn write(&self, sink: &mut impl Sink) -> usize {
        sink.push(&self.space());
        let written = self.strides().map(|strides| sink.push(strides)).count();
        if written == 0 {
            sink.push(&Strides::ZERO);
        }
        written.max(1)
    }
}

/// The members of a plan.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The plan's name.
    pub name: &'static str,
    /// The name, type and size of each struct before the nest.
    pub heads: &'static [(&'static str, &'static str, usize)],
    /// The same of the array after it, if there is one.
    pub arrays: &'static [(&'static str, &'static str, usize)],
}

impl Layout {
    /// The plan's size, with a nest of `width` operands.
    pub const fn bytes(&self, width: usize) -> usize {
        total(self.heads) + size_of::<Space>() + width * (size_of::<Strides>() + total(self.arrays))
    }

    /// Spells the C++ template, with the checks of its layout.
    pub fn define(&self) -> String {
        let name = self.name;
        let (mut members, mut checks) = (String::new(), String::new());
        let (mut fixed, mut each) = (0, 0);
        let mut add = |field: &str, declaration: String, bytes: usize, bytes_each: usize| {
            members += &format!("{declaration}; ");
            checks +=
                &format!("__builtin_offsetof(Type, {field}) == {fixed} + {each} * Nest::width && ");
            (fixed, each) = (fixed + bytes, each + bytes_each);
        };
        for &(field, ty, bytes) in self.heads {
            add(field, format!("{ty} {field}"), bytes, 0);
        }
        add("nest", "Nest nest".to_owned(), size_of::<Space>(), size_of::<Strides>());
        for &(field, ty, bytes) in self.arrays {
            add(field, format!("{ty} {field}[Nest::width]"), 0, bytes);
        }
        format!(
            "template <class Nest> struct {name}Layout {{\n\
             struct Type {{ {members}}};\n\
             static_assert({checks}sizeof(Type) == {fixed} + {each} * Nest::width);\n\
             }};\n\
             template <class Nest> using {name} = typename {name}Layout<Nest>::Type;\n"
        )
    }
}

/// Every member is whole words, so neither side pads.
const fn total(members: &[(&str, &str, usize)]) -> usize {
    match members {
        [] => 0,
        [(_, _, bytes), rest @ ..] => {
            assert!(*bytes % 8 == 0);
            *bytes + total(rest)
        }
    }
}

macro_rules! plans {
    (
        mod $module:ident in $path:literal uses $($used:literal),+;
        $(
            $(#[doc = $doc:literal])*
            $name:ident { $($head:ident: $head_type:ident),* $(; $array:ident: [$element:ident])? }
        )*
    ) => {
        $(
            $(#[doc = $doc])*
            pub enum $name {}

            impl $name {
                /// Its members.
                pub const LAYOUT: Layout = Layout {
                    name: stringify!($name),
                    heads: &[$((stringify!($head), stringify!($head_type), size_of::<$head_type>())),*],
                    arrays: &[$((stringify!($array), stringify!($element), size_of::<$element>()))?],
                };

                /// Writes the whole plan into an empty `sink`.
                #[inline]
                pub fn write<'a>(
                    sink: &mut impl Sink,
                    $($head: &'a $head_type,)*
                    nest: impl Loops + 'a,
                    $($array: impl Iterator<Item = &'a $element>,)?
                ) {
                    let (fixed, each) = const {
                        (Self::LAYOUT.bytes(0), Self::LAYOUT.bytes(1) - Self::LAYOUT.bytes(0))
                    };
                    $(sink.push($head);)*
                    let width = nest.write(sink);
                    $($array.for_each(|element| sink.push(element));)?
                    assert!(sink.bytes() == fixed + width * each, "a plan of the wrong size");
                }
            }
        )*

        pub(crate) mod $module {
            pub const HEADER: crate::Header = crate::Header {
                path: $path,
                uses: &[$($used),+],
                declarations: || [$(super::$name::LAYOUT.define()),*].concat(),
            };
        }
    };
}
