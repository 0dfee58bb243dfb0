//! Chains of iterator adaptors, and what consumes them.

use super::Writer;
use super::scope::Scope;
use super::types::{Type, USIZE};

impl Writer {
    /// A short iterator, and its items' type. If it `moves`, it borrows nothing.
    pub fn chain(&mut self, scope: &Scope, moves: bool) -> (String, Type) {
        let frozen = &scope.frozen();
        let (mut text, mut item) = self.source(frozen, moves);
        // Only here: the standard library does not say how far `zip` runs the closures before it.
        if self.one_in(4) {
            let (other, other_item) = self.source(frozen, moves);
            (text, item) = (format!("{text}.zip({other})"), Type::Tuple(vec![item, other_item]));
        }
        let mut may_trace = scope.traced && !moves;
        for _ in 0..self.rng.u32(..3) {
            text += &match self.rng.u32(..8) {
                0 => format!(".step_by({})", self.rng.u8(1..4)),
                1 => format!(".{}({})", self.pick(["skip", "take"]), self.index(frozen, 4)),
                2 | 3 => {
                    item = Type::Tuple(vec![USIZE, item]);
                    ".enumerate()".into()
                }
                4 | 5 => {
                    let method = self.pick(["filter", "filter", "take_while", "skip_while"]);
                    format!(".{method}({})", self.test(scope, &item, moves))
                }
                _ => {
                    let from = std::mem::replace(&mut item, self.any_type(1));
                    let traced = std::mem::take(&mut may_trace);
                    let inner = Scope { traced, ..scope.in_closure(&item, moves) };
                    format!(".map({})", self.closure_in(inner, &[from], moves, false))
                }
            };
        }
        (text, item)
    }

    fn source(&mut self, scope: &Scope, moves: bool) -> (String, Type) {
        let (text, item) = if self.rng.bool() {
            let (ty, dots) = (self.integer_type(), self.pick(["..", "..="]));
            let start = if self.rng.bool() {
                "0".into()
            } else {
                format!("{} % 3", self.given(scope, &ty))
            };
            match self.own(scope, &ty) {
                any if self.one_in(6) => (format!("({ty}::MAX - ({any} & 3){dots}{ty}::MAX)"), ty),
                end => (format!("({start}{dots}{end} % 6)"), ty),
            }
        } else {
            let (item, len) = (self.any_type(1), self.rng.usize(2..=4));
            let array = self.own(scope, &Type::Array(item.clone().into(), len));
            match self.rng.u32(..if moves { 1 } else { 3 }) {
                0 => (format!("{array}.into_iter()"), item),
                1 => (format!("{array}.iter().copied()"), item),
                _ => (format!("{array}[{}..].iter().cloned()", self.index(scope, len + 1)), item),
            }
        };
        (if self.one_in(4) { text + ".rev()" } else { text }, item)
    }

    /// A closure that tests an item, which it gets by reference.
    fn test(&mut self, scope: &Scope, item: &Type, moves: bool) -> String {
        let (mut inner, name) = (scope.in_closure(&Type::Bool, moves), self.name());
        inner.bind(name, item.clone(), false);
        format!("{}|&{name}| {}", if moves { "move " } else { "" }, self.condition(&inner))
    }

    fn chain_of(&mut self, scope: &Scope, ty: &Type) -> String {
        match self.chain(scope, false) {
            (chain, item) if item == *ty => chain,
            (chain, item) => format!("{chain}.map({})", self.closure(scope, &[item], ty, false)),
        }
    }

    pub fn fold(&mut self, scope: &Scope, ty: &Type) -> String {
        let ((chain, item), start) = (self.chain(scope, false), self.own(&scope.frozen(), ty));
        format!("{chain}.fold({start}, {})", self.closure(scope, &[ty.clone(), item], ty, false))
    }

    pub fn total(&mut self, scope: &Scope, ty: &Type) -> String {
        match self.pick(["sum", "sum", "product", "count"]) {
            "count" => format!("({}.count() as {ty})", self.chain(scope, false).0),
            method => format!("{}.{method}::<{ty}>()", self.chain_of(scope, ty)),
        }
    }

    pub fn quantifier(&mut self, scope: &Scope) -> String {
        let ((chain, item), method) = (self.chain(scope, false), self.pick(["any", "all"]));
        format!("{chain}.{method}({})", self.closure(scope, &[item], &Type::Bool, false))
    }

    /// An `Option` of `item`.
    pub fn search(&mut self, scope: &Scope, item: &Type) -> String {
        let chain = self.chain_of(scope, item);
        match self.rng.u32(..4) {
            0 if item.is_integer() => format!("{chain}.{}()", self.pick(["min", "max"])),
            1 => format!("{chain}.{}", self.pick(["last()", "next()", "nth(1)"])),
            _ => format!("{chain}.find({})", self.test(scope, item, false)),
        }
    }
}
