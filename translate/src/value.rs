//! The values of constants.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Value {
    /// A scalar's, with zeros above them.
    Bits(u128),
    /// The variant and the fields of a tuple, array, struct or enum.
    Parts(usize, Rc<Vec<Value>>),
    /// A reference. One to a slice points to a whole array.
    Pointer(Place),
}

impl Value {
    pub(crate) fn unit() -> Self {
        Self::parts(0, Vec::new())
    }

    pub(crate) fn parts(variant: usize, fields: Vec<Self>) -> Self {
        Self::Parts(variant, Rc::new(fields))
    }

    pub(crate) fn bits(&self) -> u128 {
        if let Self::Bits(bits) = self { *bits } else { 0 }
    }

    pub(crate) fn fields(&self) -> &[Self] {
        if let Self::Parts(_, fields) = self { fields } else { &[] }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits(bits) => write!(f, "{bits}"),
            Self::Parts(variant, fields) => {
                write!(f, "{variant}(")?;
                fields.iter().try_for_each(|field| write!(f, "{field},"))?;
                f.write_str(")")
            }
            Self::Pointer(place) => write!(f, "&{}", place.read()),
        }
    }
}

/// A variable, or a part of one.
#[derive(Clone)]
pub(crate) struct Place {
    variable: Rc<RefCell<Value>>,
    fields: Vec<usize>,
}

impl Place {
    pub(crate) fn new(value: Value) -> Self {
        Self { variable: Rc::new(RefCell::new(value)), fields: Vec::new() }
    }

    pub(crate) fn field(&self, field: usize) -> Self {
        Self { variable: self.variable.clone(), fields: [&self.fields[..], &[field]].concat() }
    }

    pub(crate) fn read(&self) -> Value {
        let variable = self.variable.borrow();
        let part =
            self.fields.iter().try_fold(&*variable, |whole, &field| whole.fields().get(field));
        part.cloned().unwrap_or_else(Value::unit)
    }

    pub(crate) fn write(&self, value: Value) {
        let mut variable = self.variable.borrow_mut();
        let part = self.fields.iter().try_fold(&mut *variable, |whole, &field| match whole {
            Value::Parts(_, fields) => Rc::make_mut(fields).get_mut(field),
            _ => None,
        });
        if let Some(part) = part {
            *part = value;
        }
    }
}
