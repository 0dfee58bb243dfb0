//! The types that random bodies use.

use std::fmt;

use super::Writer;

#[derive(Clone, PartialEq)]
pub enum Type {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    Tuple(Vec<Type>),
    Array(Box<Type>, usize),
    Option(Box<Type>),
    /// This and the next two are declared in the tests' `items.rs`.
    Tagged(Box<Type>),
    Sample,
    Turn,
}

pub const U8: Type = Type::Integer("u8");
pub const U32: Type = Type::Integer("u32");
pub const U64: Type = Type::Integer("u64");
pub const USIZE: Type = Type::Integer("usize");
pub const F64: Type = Type::Float("f64");

const INTEGERS: [&str; 10] =
    ["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];

impl Type {
    pub fn optional(self) -> Self {
        Self::Option(self.into())
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Integer(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_))
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Integer(name) if name.starts_with('i'))
    }

    /// The fields of a tuple or a struct.
    pub fn fields(&self) -> Vec<(String, Type)> {
        let named = |(name, ty): (&str, Type)| (name.to_owned(), ty);
        match self {
            Self::Tuple(parts) => (0..).map(|k: u8| k.to_string()).zip(parts.clone()).collect(),
            Self::Tagged(value) => [("0", U8), ("1", (**value).clone())].map(named).into(),
            Self::Sample => {
                [("low", Self::Integer("i16")), ("high", U32), ("weight", Self::Float("f32"))]
                    .map(named)
                    .into()
            }
            _ => Vec::new(),
        }
    }

    /// Each of `path`'s parts, at any depth and with itself, that is reached without a check.
    pub fn places(&self, path: &str) -> Vec<(String, Type)> {
        let mut places = vec![(path.to_owned(), self.clone())];
        for (field, ty) in self.fields() {
            places.extend(ty.places(&format!("{path}.{field}")));
        }
        if let Self::Array(item, len) = self {
            places.extend((0..*len).flat_map(|k| item.places(&format!("{path}[{k}]"))));
        }
        places
    }

    /// A `u64` that depends on all of `path`, which has this type.
    pub fn digest(&self, path: &str) -> String {
        let mixed = |all, part| format!("mix({all}, {part})");
        match self {
            Self::Integer(_) | Self::Bool | Self::Turn => format!("{path} as u64"),
            Self::Float(_) => format!("float_bits({path} as f64)"),
            Self::Option(item) => format!("{path}.map_or(7, |some| {})", item.digest("some")),
            Self::Array(item, _) => {
                format!("{path}.into_iter().fold(0, |all, one| mix(all, {}))", item.digest("one"))
            }
            Self::Tuple(_) | Self::Tagged(_) | Self::Sample => {
                let fields = self.fields().into_iter();
                fields.map(|(name, ty)| ty.digest(&format!("{path}.{name}"))).reduce(mixed).unwrap()
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(name) | Self::Float(name) => f.write_str(name),
            Self::Bool => f.write_str("bool"),
            Self::Tuple(parts) => {
                write!(f, "({})", Vec::from_iter(parts.iter().map(Self::to_string)).join(", "))
            }
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Option(item) => write!(f, "Option<{item}>"),
            Self::Tagged(value) => write!(f, "Tagged<{value}>"),
            Self::Sample => f.write_str("Sample"),
            Self::Turn => f.write_str("Turn"),
        }
    }
}

impl Writer {
    pub fn integer_type(&mut self) -> Type {
        Type::Integer(self.pick(INTEGERS))
    }

    pub fn number_type(&mut self) -> Type {
        if self.one_in(4) { Type::Float(self.pick(["f32", "f64"])) } else { self.integer_type() }
    }

    pub fn scalar_type(&mut self) -> Type {
        if self.one_in(8) { Type::Bool } else { self.number_type() }
    }

    pub fn any_type(&mut self, depth: u32) -> Type {
        match self.rng.u32(..if depth == 0 { 1 } else { 14 }) {
            ..7 => self.scalar_type(),
            7 => Type::Tuple(vec![self.any_type(depth - 1), self.scalar_type()]),
            8 | 9 => Type::Array(self.any_type(depth - 1).into(), self.rng.usize(1..=4)),
            10 => self.any_type(depth - 1).optional(),
            11 => Type::Tagged(self.any_type(depth - 1).into()),
            12 => Type::Sample,
            _ => Type::Turn,
        }
    }
}
