//! The argument block: a kernel's first parameter, whose members follow from its signature.

use std::convert::Infallible;

use crate::call::{CallHead, FaultOrigin, LoopShape, RawSlot};
use crate::{Role, Traits};

/// A member of the block. Each is a whole number of words.
#[derive(Clone, Copy, Debug)]
pub enum Member {
    /// A [`CallHead`].
    Head,
    /// The address of each plain input and output, or zero for an input passed by value. Where
    /// there are none, one unused word.
    Addresses,
    /// The value of the plain or scalar input at this position; zeros where an array was passed.
    Value(usize),
    /// The [`RawSlot`] of the parameter at this position.
    Raw(usize),
    /// A [`LoopShape`].
    Shape,
    /// A [`FaultOrigin`].
    Faults,
}

/// Visits the members in order. The runtime writes the block with this, and [`define`] declares it.
#[inline(always)]
pub fn for_each_member<E>(
    roles: impl Iterator<Item = Role>,
    traits: Traits,
    mut visit: impl FnMut(Member) -> Result<(), E>,
) -> Result<(), E> {
    visit(Member::Head)?;
    visit(Member::Addresses)?;
    for (position, role) in roles.enumerate() {
        match role {
            Role::Input | Role::Scalar => visit(Member::Value(position))?,
            Role::RawInput | Role::RawOutput => visit(Member::Raw(position))?,
            Role::Output => {}
        }
    }
    if traits.has(Traits::COORDINATES) {
        visit(Member::Shape)?;
    }
    if traits.has(Traits::FAULTS) {
        visit(Member::Faults)?;
    }
    Ok(())
}

/// Spells the struct `_ks_args`, with checks that each member lies where the runtime writes it.
/// The type of the parameter at position `N` must be in scope as `_ks_typeN`.
pub fn define(roles: &[Role], traits: Traits) -> String {
    let operands = roles.iter().filter(|role| matches!(role, Role::Input | Role::Output)).count();
    let (mut members, mut checks, mut offset) = (String::new(), String::new(), "0".to_owned());
    let Ok(()) = for_each_member::<Infallible>(roles.iter().copied(), traits, |member| {
        let sized = |ty: &str, name: &str, bytes: usize| {
            (format!("{ty} {name}"), name.to_owned(), bytes.to_string())
        };
        let (declaration, name, bytes) = match member {
            Member::Head => sized("::ks::abi::CallHead", "head", size_of::<CallHead>()),
            Member::Addresses => {
                let words = operands.max(1);
                (format!("char* data[{words}]"), "data".to_owned(), (8 * words).to_string())
            }
            Member::Value(position) => (
                format!("::ks::ValueSlot<_ks_type{position}> _ks_slot{position}"),
                format!("_ks_slot{position}"),
                format!("(sizeof(_ks_type{position}) + 7) / 8 * 8"),
            ),
            Member::Raw(position) => {
                sized("::ks::abi::RawSlot", &format!("_ks_slot{position}"), size_of::<RawSlot>())
            }
            Member::Shape => sized("::ks::abi::LoopShape", "_ks_shape", size_of::<LoopShape>()),
            Member::Faults => sized("::ks::FaultSlot", "_ks_faults", size_of::<FaultOrigin>()),
        };
        members += &format!("  {declaration};\n");
        checks += &format!("__builtin_offsetof(_ks_args, {name}) == {offset} &&\n              ");
        offset = format!("__builtin_offsetof(_ks_args, {name}) + {bytes}");
        Ok(())
    });
    // The user's preamble comes before this, and may have a macro of that name.
    format!(
        "#pragma push_macro(\"data\")\n#undef data\n\
         struct _ks_args {{\n{members}}};\n\
         static_assert({checks}sizeof(_ks_args) == {offset});\n\
         #pragma pop_macro(\"data\")"
    )
}
