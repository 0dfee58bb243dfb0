//! Expressions of integers, floats and `bool`.

use super::scope::Scope;
use super::types::{Type, U32};
use super::{Typing, Writer};

impl Writer {
    pub fn literal(&mut self, ty: &Type, typing: Typing) -> String {
        let suffix =
            if typing == Typing::Own || self.one_in(6) { ty.to_string() } else { "".into() };
        match (ty, self.rng.u32(..10)) {
            (Type::Integer(_), 0) => format!("{ty}::{}", self.pick(["MIN", "MAX"])),
            (Type::Integer(_), 1 | 2) if ty.is_signed() => {
                format!("(-{}{suffix})", self.rng.u8(1..=128))
            }
            (Type::Integer(_), 3) => format!("({:#x}_u64 as {ty})", self.rng.u64(..)),
            (Type::Integer(_), ..7) => format!("{}{suffix}", self.rng.u8(..10)),
            (Type::Integer(_), _) => format!("{}{suffix}", self.rng.u8(..128)),
            (_, 0) => {
                format!("{ty}::{}", self.pick(["MAX", "MIN_POSITIVE", "INFINITY", "EPSILON"]))
            }
            (_, 1 | 2) => format!("(-{:?}{suffix})", f32::from(self.rng.u8(..)) / 10.0),
            _ => {
                self.pick(["0.0", "0.1", "0.5", "1.0", "2.5", "3.0", "1e-7", "1e10"]).to_owned()
                    + &suffix
            }
        }
    }

    /// Two operands, of which either gives the other its type.
    fn operands(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> (String, String) {
        let mut typings = [typing, Typing::Given];
        self.rng.shuffle(&mut typings);
        typings.map(|typing| self.expression(scope, ty, typing)).into()
    }

    /// A divisor that is seldom zero.
    pub fn divisor(&mut self, scope: &Scope, ty: &Type) -> String {
        let divisor = self.given(scope, ty);
        if !self.may_panic {
            return format!("({divisor} & 63 | 1)");
        }
        if self.one_in(10) { divisor } else { format!("({divisor} | 1)") }
    }

    /// How far to shift, in any type, and often beyond the width.
    pub fn distance(&mut self, scope: &Scope) -> String {
        let ty = self.integer_type();
        if self.one_in(3) { self.rng.u8(..8).to_string() } else { self.own(scope, &ty) }
    }

    fn cast(&mut self, scope: &Scope, ty: &Type) -> String {
        let source = match self.rng.u32(..8) {
            0 if ty.is_integer() => Type::Bool,
            1 if ty.is_integer() => Type::Turn,
            _ => self.number_type(),
        };
        format!("({} as {ty})", self.own(scope, &source))
    }

    fn bump(&mut self, scope: &Scope, ty: &Type) -> String {
        let places = scope.places(|variable| variable.mutable && !variable.loose);
        match self.try_pick(places.into_iter().filter(|place| place.1.is_number())) {
            Some((path, Type::Integer("isize" | "usize"))) => {
                format!("({{ {path} ^= 5; {path} }} as {ty})")
            }
            Some((path, _)) => format!("(bump(&mut {path}) as {ty})"),
            None => self.cast(scope, ty),
        }
    }

    pub fn integer(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        match self.rng.u32(..16) {
            ..5 => {
                let (left, right) = self.operands(scope, ty, typing);
                format!("({left} {} {right})", self.pick(["+", "-", "*", "&", "|", "^"]))
            }
            5 => {
                let (left, right) = (self.expression(scope, ty, typing), self.divisor(scope, ty));
                format!("({left} {} {right})", self.pick(["/", "%"]))
            }
            6 | 7 => {
                let (left, right) = (self.expression(scope, ty, typing), self.distance(scope));
                format!("({left} {} {right})", self.pick(["<<", ">>"]))
            }
            8 => {
                let operator = if ty.is_signed() && self.rng.bool() { '-' } else { '!' };
                format!("({operator}{})", self.expression(scope, ty, typing))
            }
            9 | 10 => self.cast(scope, ty),
            11 => self.bump(scope, ty),
            12 => {
                let method =
                    self.pick(["min", "max", "saturating_add", "saturating_sub", "wrapping_mul"]);
                format!("{}.{method}({})", self.own(scope, ty), self.given(scope, ty))
            }
            13 => {
                let method = self.pick(["rotate_left", "rotate_right", "pow", "wrapping_shr"]);
                format!("{}.{method}({} % 70)", self.own(scope, ty), self.given(scope, &U32))
            }
            14 => {
                let method =
                    self.pick(["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes"]);
                format!("({}.{method}() as {ty})", self.own(scope, ty))
            }
            _ => self.total(scope, ty),
        }
    }

    pub fn float(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        match self.rng.u32(..14) {
            ..6 => {
                let (left, right) = self.operands(scope, ty, typing);
                format!("({left} {} {right})", self.pick(["+", "+", "-", "*", "*", "/", "%"]))
            }
            6 => format!("(-{})", self.expression(scope, ty, typing)),
            7 | 8 => self.cast(scope, ty),
            9 => self.bump(scope, ty),
            10 => {
                let method =
                    self.pick(["abs", "sqrt", "floor", "ceil", "round", "trunc", "signum"]);
                format!("{}.{method}()", self.own(scope, ty))
            }
            11 => {
                let (left, right) = (self.own(scope, ty), self.given(scope, ty));
                format!("({left}.{}({right}) + 0.0)", self.pick(["min", "max"]))
            }
            12 => {
                let (factor, addend) = self.operands(scope, ty, Typing::Given);
                format!("{}.mul_add({factor}, {addend})", self.own(scope, ty))
            }
            _ => self.total(scope, ty),
        }
    }

    pub fn condition(&mut self, scope: &Scope) -> String {
        let comparison = self.pick(["==", "!=", "<", "<=", ">", ">="]);
        match self.rng.u32(..if self.fuel == 0 { 1 } else { 12 }) {
            ..5 => {
                let ty = self.number_type();
                let (left, right) = self.operands(scope, &ty, Typing::Own);
                format!("({left} {comparison} {right})")
            }
            5 => {
                let (scope, ty) = (&scope.frozen(), self.any_type(1));
                format!("({} {comparison} {})", self.own(scope, &ty), self.own(scope, &ty))
            }
            6..9 => {
                let (left, right) = self.operands(scope, &Type::Bool, Typing::Own);
                format!("({left} {} {right})", self.pick(["&&", "&&", "||", "||", "&", "|", "^"]))
            }
            9 => format!("(!{})", self.own(scope, &Type::Bool)),
            10 => {
                let ty = self.any_type(1);
                format!(
                    "matches!({}, {})",
                    self.own(scope, &ty),
                    self.pattern(&mut scope.clone(), &ty, true)
                )
            }
            _ => self.quantifier(scope),
        }
    }
}
