//! Patterns, and `match`.

use super::scope::Scope;
use super::types::Type;
use super::{Typing, Writer};

impl Writer {
    /// A pattern, whose names are added to `scope`.
    pub fn pattern(&mut self, scope: &mut Scope, ty: &Type, refutable: bool) -> String {
        let mut part = |writer: &mut Self, ty: &Type| {
            let refutable = refutable && writer.rng.bool();
            writer.pattern(scope, ty, refutable)
        };
        if refutable || self.rng.bool() {
            match ty {
                Type::Tuple(_) | Type::Tagged(_) => {
                    let parts =
                        Vec::from_iter(ty.fields().iter().map(|field| part(self, &field.1)));
                    let name = if matches!(ty, Type::Tagged(_)) { "Tagged" } else { "" };
                    return format!("{name}({})", parts.join(", "));
                }
                Type::Sample => {
                    let (name, field) = self.pick(ty.fields());
                    return format!("Sample {{ {name}: {}, .. }}", part(self, &field));
                }
                Type::Array(item, 1) => return format!("[{}]", part(self, item)),
                Type::Array(item, _) => {
                    return format!("[{}, .., {}]", part(self, item), part(self, item));
                }
                Type::Option(item) if refutable => return format!("Some({})", part(self, item)),
                _ => {}
            }
        }
        let test = match ty {
            _ if !refutable => None,
            Type::Bool => Some(self.rng.bool().to_string()),
            Type::Turn => Some(self.pick(["Turn::Left", "(Turn::Ahead | Turn::Right)"]).into()),
            Type::Float(_) => Some(self.pick(["0.0", "(-1.0..=2.5)", "(1.0..)"]).into()),
            _ => {
                let (low, high) = (self.rng.u8(1..8), self.rng.u8(8..128));
                let below = if ty.is_signed() { -i16::from(high) } else { 0 };
                Some(self.pick([
                    format!("(0 | {low} | {ty}::MAX)"),
                    format!("({below}..={low})"),
                    format!("({low}..{high})"),
                    format!("({high}..)"),
                ]))
            }
        };
        if self.one_in(if refutable { 2 } else { 8 }) {
            return test.unwrap_or("_".into());
        }
        let (name, mutable) = (self.unique("p"), self.one_in(3));
        scope.bind(&name, ty.clone(), mutable);
        let binding = if mutable { format!("mut {name}") } else { name };
        test.map_or(binding.clone(), |test| format!("{binding} @ {test}"))
    }

    pub fn parameters(&mut self, scope: &mut Scope, types: &[Type], typed: bool) -> String {
        let parameter = |ty| {
            let pattern = self.pattern(scope, ty, false);
            if typed { format!("{pattern}: {ty}") } else { pattern }
        };
        Vec::from_iter(types.iter().map(parameter)).join(", ")
    }

    pub fn matching(&mut self, scope: &Scope, ty: &Type, mut typing: Typing) -> String {
        let matched = self.any_type(2);
        let mut text = format!("match {} {{\n", self.own(scope, &matched));
        for refutable in [true, true, false].into_iter().skip(self.rng.usize(..2)) {
            let mut inner = scope.clone();
            text += &self.pattern(&mut inner, &matched, refutable);
            if refutable && self.one_in(3) {
                text += &format!(" if {}", self.condition(&inner.frozen()));
            }
            text += &format!(" => {},\n", self.expression(&inner, ty, typing));
            typing = Typing::Given;
        }
        text + "}"
    }
}
