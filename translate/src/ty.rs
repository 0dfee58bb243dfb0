//! Types.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::source::Def;

/// The generic arguments of an item, those of its `impl` or trait first.
pub(crate) type Args = Rc<[Ty]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Bool,
    Char,
    /// Only ever the message of `expect`.
    Str,
    Never,
    Int(Int),
    /// With its number of bits.
    Float(u32),
    /// A generic parameter, by position. That of an `impl Trait` has no name.
    Param(usize, Rc<str>),
    /// The argument of a const parameter, or an array's length.
    Value(u128),
    /// `_`, or an argument that was left out.
    Hole,
    /// An inference variable.
    Var(usize),
    Apply(Head, Args),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Tuple,
    /// Of an element and a length.
    Array,
    Slice,
    Ref,
    Mut,
    /// A struct or an enum.
    Data(Def),
    Function(Def),
    /// The function that makes a variant of a struct or enum.
    Constructor(Def, usize),
    /// The closure with this number in a function. Its arguments are a tuple of its inputs, its
    /// output, and then the function's own.
    Closure(Def, usize),
    /// A trait's associated type, of the trait's arguments.
    Associated(Def),
    /// The `impl Trait` that a function returns, of the function's arguments.
    Opaque(Def),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Int {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
    pub(crate) is_size: bool,
}

impl Int {
    pub(crate) fn truncate(self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - self.bits))
    }

    /// The same number in 128 bits.
    pub(crate) fn extend(self, bits: u128) -> u128 {
        let shift = 128 - self.bits;
        if self.is_signed { ((bits << shift) as i128 >> shift) as u128 } else { bits }
    }
}

impl Ty {
    pub(crate) const USIZE: Self = Self::Int(Int { bits: 64, is_signed: false, is_size: true });
    pub(crate) const ISIZE: Self = Self::Int(Int { bits: 64, is_signed: true, is_size: true });
    pub(crate) const I32: Self = Self::Int(Int { bits: 32, is_signed: true, is_size: false });
    pub(crate) const U8: Self = Self::Int(Int { bits: 8, is_signed: false, is_size: false });

    pub(crate) fn primitive(name: &str) -> Option<Self> {
        Some(match name.split_at_checked(1)? {
            ("b", "ool") => Self::Bool,
            ("c", "har") => Self::Char,
            ("s", "tr") => Self::Str,
            ("f", bits @ ("32" | "64")) => Self::Float(bits.parse().ok()?),
            (sign @ ("i" | "u"), bits @ ("8" | "16" | "32" | "64" | "128" | "size")) => {
                Self::Int(Int {
                    bits: bits.parse().unwrap_or(64),
                    is_signed: sign == "i",
                    is_size: bits == "size",
                })
            }
            _ => return None,
        })
    }

    pub(crate) fn apply(head: Head, args: impl IntoIterator<Item = Self>) -> Self {
        Self::Apply(head, args.into_iter().collect())
    }

    pub(crate) fn unit() -> Self {
        Self::apply(Head::Tuple, [])
    }

    pub(crate) fn reference(self, is_mutable: bool) -> Self {
        Self::apply(if is_mutable { Head::Mut } else { Head::Ref }, [self])
    }

    pub(crate) fn head(&self) -> Option<Head> {
        match self {
            Self::Apply(head, _) => Some(*head),
            _ => None,
        }
    }

    pub(crate) fn args(&self) -> &[Self] {
        match self {
            Self::Apply(_, args) => args,
            _ => &[],
        }
    }

    /// What it refers to, if it is a reference.
    pub(crate) fn referent(&self) -> Option<&Self> {
        matches!(self.head()?, Head::Ref | Head::Mut).then(|| &self.args()[0])
    }

    /// Its element, if it is an array or a slice.
    pub(crate) fn element(&self) -> Option<&Self> {
        matches!(self.head()?, Head::Array | Head::Slice).then(|| &self.args()[0])
    }

    pub(crate) fn length(&self) -> Option<usize> {
        match (self.head()?, self.args()) {
            (Head::Array, [_, Self::Value(length)]) => Some(*length as usize),
            _ => None,
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Char | Self::Int(_) | Self::Float(_))
    }

    /// Whether there is nothing to it: `()` or `!`.
    pub(crate) fn is_void(&self) -> bool {
        *self == Self::Never || self.head() == Some(Head::Tuple) && self.args().is_empty()
    }

    /// The integer type whose bits it has, unless it is a float or no scalar.
    pub(crate) fn as_int(&self) -> Option<Int> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Bool => Some(Int { bits: 1, is_signed: false, is_size: false }),
            Self::Char => Some(Int { bits: 32, is_signed: false, is_size: false }),
            _ => None,
        }
    }

    /// Itself or the first part of it that passes `test`.
    pub(crate) fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) { Some(self) } else { self.args().iter().find_map(|arg| arg.find(test)) }
    }

    pub(crate) fn is_concrete(&self) -> bool {
        self.find(&|ty| matches!(ty, Self::Param(..) | Self::Hole | Self::Var(_))).is_none()
    }

    /// Rebuilds it from the leaves up.
    pub(crate) fn map(&self, change: &mut impl FnMut(Self) -> Self) -> Self {
        let rebuilt = match self {
            Self::Apply(head, args) if !args.is_empty() => {
                Self::Apply(*head, args.iter().map(|arg| arg.map(change)).collect())
            }
            other => other.clone(),
        };
        change(rebuilt)
    }

    pub(crate) fn substitute(&self, args: &[Self]) -> Self {
        self.map(&mut |ty| match ty {
            Self::Param(at, _) if at < args.len() => args[at].clone(),
            other => other,
        })
    }
}

/// As Rust writes it. With `{:#}`, each item has its whole path.
impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (head, args) = match self {
            Self::Bool => return f.write_str("bool"),
            Self::Char => return f.write_str("char"),
            Self::Str => return f.write_str("str"),
            Self::Never => return f.write_str("!"),
            Self::Int(Int { bits, is_signed, is_size }) => {
                let width = if *is_size { "size".to_owned() } else { bits.to_string() };
                return write!(f, "{}{width}", if *is_signed { 'i' } else { 'u' });
            }
            Self::Float(bits) => return write!(f, "f{bits}"),
            Self::Param(_, name) => {
                return f.write_str(if name.is_empty() { "impl _" } else { name });
            }
            Self::Value(value) => return write!(f, "{value}"),
            Self::Hole | Self::Var(_) => return f.write_str("_"),
            Self::Apply(head, _) => (*head, self.written_args()),
        };
        let is_whole = f.alternate();
        let parts: Vec<_> = args
            .iter()
            .map(|arg| if is_whole { format!("{arg:#}") } else { arg.to_string() })
            .collect();
        let (list, name) =
            (
                parts.join(", "),
                |def: Def| if is_whole { def.full_name() } else { def.name.clone() },
            );
        match head {
            Head::Tuple => write!(f, "({list}{})", if args.len() == 1 { "," } else { "" }),
            Head::Array | Head::Slice => write!(f, "[{}]", parts.join("; ")),
            Head::Ref => write!(f, "&{list}"),
            Head::Mut => write!(f, "&mut {list}"),
            Head::Data(def) if args.is_empty() => f.write_str(&name(def)),
            Head::Data(def) => write!(f, "{}<{list}>", name(def)),
            Head::Function(def) | Head::Constructor(def, _) => write!(f, "fn {}", name(def)),
            Head::Closure(..) => f.write_str("closure"),
            Head::Opaque(def) => write!(f, "{}(..)", name(def)),
            Head::Associated(def) => write!(f, "{}::{}", parts[0], def.name),
        }
    }
}

/// `args[0]: of<args[1..]>`, and perhaps what one of the trait's associated types is.
#[derive(Clone, PartialEq)]
pub(crate) struct Predicate {
    pub(crate) of: Def,
    pub(crate) args: Args,
    pub(crate) equals: Option<(Def, Ty)>,
}

impl Predicate {
    pub(crate) fn new(of: Def, args: impl IntoIterator<Item = Ty>) -> Self {
        Self { of, args: args.into_iter().collect(), equals: None }
    }

    pub(crate) fn map(&self, mut change: impl FnMut(&Ty) -> Ty) -> Self {
        Self {
            of: self.of,
            args: self.args.iter().map(&mut change).collect(),
            equals: self.equals.as_ref().map(|(member, ty)| (*member, change(ty))),
        }
    }

    pub(crate) fn substitute(&self, args: &[Ty]) -> Self {
        self.map(|ty| ty.substitute(args))
    }
}
