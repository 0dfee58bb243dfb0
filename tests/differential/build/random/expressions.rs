//! Expressions that may have any type. Each can stand as an operand without further parentheses.

use super::scope::Scope;
use super::types::{Type, USIZE};
use super::{Typing, Writer};

impl Writer {
    pub fn given(&mut self, scope: &Scope, ty: &Type) -> String {
        self.expression(scope, ty, Typing::Given)
    }

    pub fn own(&mut self, scope: &Scope, ty: &Type) -> String {
        self.expression(scope, ty, Typing::Own)
    }

    pub fn expression(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        if self.fuel == 0 || self.one_in(4) {
            return self.leaf(scope, ty, typing);
        }
        self.fuel -= 1;
        if self.one_in(5) || self.one_in(4) {
            return self.of_any_type(scope, ty, typing);
        }
        match ty {
            Type::Integer(_) => self.integer(scope, ty, typing),
            Type::Float(_) => self.float(scope, ty, typing),
            Type::Bool => self.condition(scope),
            Type::Option(item) if self.rng.bool() => self.option(scope, item),
            Type::Array(item, len) if self.rng.bool() => self.array(scope, item, *len),
            Type::Sample if self.rng.bool() => self.sample(scope),
            Type::Turn => format!("{}.next()", self.own(scope, ty)),
            _ => self.construction(scope, ty, typing),
        }
    }

    fn leaf(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        let places = scope.places(|variable| !variable.loose || typing == Typing::Given);
        let fitting = self.try_pick(places.into_iter().filter(|place| place.1 == *ty));
        let numbers = scope.places(|variable| !variable.loose);
        let number = self.try_pick(numbers.into_iter().filter(|place| place.1.is_number()));
        match (fitting, number) {
            (Some((path, _)), _) if !self.one_in(4) => path,
            (_, Some((path, _))) if ty.is_number() && self.rng.bool() => {
                format!("({path} as {ty})")
            }
            (_, Some((path, _))) if *ty == Type::Bool => format!("({path} as i8 > 1)"),
            _ => self.construction(scope, ty, typing),
        }
    }

    fn construction(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        let mut list = |types: Vec<&Type>| {
            Vec::from_iter(types.into_iter().map(|ty| self.expression(scope, ty, typing)))
                .join(", ")
        };
        match ty {
            Type::Tuple(parts) => format!("({})", list(parts.iter().collect())),
            Type::Array(item, len) => format!("[{}]", list(vec![item; *len])),
            Type::Tagged(value) => format!("Tagged({})", list(vec![&super::types::U8, value])),
            Type::Option(item) => match (self.one_in(4), typing) {
                (true, Typing::Given) => "None".into(),
                (true, Typing::Own) => format!("None::<{item}>"),
                _ => format!("Some({})", self.expression(scope, item, typing)),
            },
            Type::Sample => {
                let mut fields = ty.fields();
                self.rng.shuffle(&mut fields);
                let field =
                    |(name, ty): &(String, Type)| format!("{name}: {}", self.given(scope, ty));
                format!("(Sample {{ {} }})", Vec::from_iter(fields.iter().map(field)).join(", "))
            }
            Type::Turn => self.pick(["Turn::Left", "Turn::Ahead", "Turn::Right"]).into(),
            Type::Bool => self.rng.bool().to_string(),
            Type::Integer(_) | Type::Float(_) => self.literal(ty, typing),
        }
    }

    fn of_any_type(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        match self.rng.u32(..12) {
            0 => {
                let condition = self.condition(scope);
                let (yes, no) = (self.expression(scope, ty, typing), self.given(scope, ty));
                format!("(if {condition} {{ {yes} }} else {{ {no} }})")
            }
            1 => format!("({})", self.matching(scope, ty, typing)),
            2 | 3 => format!("({})", self.block(scope, Some((ty, typing)))),
            4 => {
                let array = self.own(scope, &Type::Array(ty.clone().into(), 3));
                format!("{array}[{}]", self.index(scope, 3))
            }
            5 => {
                let option = self.own(scope, &ty.clone().optional());
                match self.rng.u32(..12) {
                    0 if self.may_panic => format!("{option}.unwrap()"),
                    _ if matches!(scope.returns, Type::Option(_)) => format!("{option}?"),
                    ..6 => format!("{option}.unwrap_or({})", self.given(scope, ty)),
                    _ => {
                        format!("{option}.unwrap_or_else({})", self.closure(scope, &[], ty, false))
                    }
                }
            }
            6 => {
                let tag = self.given(scope, &super::types::U8);
                let (value, other) = (self.own(scope, ty), self.given(scope, ty));
                format!("Tagged({tag}, {value}).if_odd_or({other})")
            }
            7 => {
                let (label, is_loop) = (self.unique("'value"), self.rng.bool());
                // With no `continue`, a loop ends at its last statement.
                let mut inner = scope.under(&label, false, Some(ty.clone()));
                let outside = Scope { directly_in_loop: false, ..scope.clone() };
                let (condition, early) = (self.condition(&outside), self.own(&outside, ty));
                let (statement, last) =
                    (self.statement(&mut inner), self.expression(&inner, ty, typing));
                let start = format!("if {condition} {{ break {label} {early}; }}\n{statement}");
                if is_loop {
                    format!("({label}: loop {{\n{start}break {last};\n}})")
                } else {
                    format!("({label}: {{\n{start}{last}\n}})")
                }
            }
            8 => self.fold(scope, ty),
            _ => self.call(scope, ty, typing),
        }
    }

    /// A call of a helper or a closure, whose result is bound and used if it has another type.
    fn call(&mut self, scope: &Scope, ty: &Type, typing: Typing) -> String {
        let all = [&self.functions[..], &scope.closures, &scope.closures].concat();
        let Some(callee) = self.try_pick(all) else { return self.leaf(scope, ty, typing) };
        let arguments = Vec::from_iter(callee.parameters.iter().map(|ty| self.given(scope, ty)));
        let call = format!("{}({})", callee.name, arguments.join(", "));
        if callee.result == *ty || callee.result.is_number() && ty.is_number() {
            return if ty.is_number() { format!("({call} as {ty})") } else { call };
        }
        let (mut inner, name) = (scope.clone(), self.name());
        inner.bind(name, callee.result, false);
        let notes = inner.notes(inner.variables.len() - 1);
        format!("({{\nlet {name} = {call};\n{notes}{}\n}})", self.expression(&inner, ty, typing))
    }

    /// An index that is seldom out of range.
    pub fn index(&mut self, scope: &Scope, len: usize) -> String {
        format!(
            "{} % {}",
            self.own(scope, &USIZE),
            len + usize::from(self.may_panic && self.one_in(10))
        )
    }

    fn option(&mut self, scope: &Scope, item: &Type) -> String {
        let (ty, other) = (item.clone().optional(), self.scalar_type());
        match self.rng.u32(..7) {
            0 => format!("{}.then_some({})", self.condition(scope), self.own(scope, item)),
            1 => format!("{}.or({})", self.own(scope, &ty), self.given(scope, &ty)),
            2 => {
                let source = self.own(scope, &other.clone().optional());
                format!("{source}.map({})", self.closure(scope, &[other], item, false))
            }
            3 => {
                let scope = &scope.frozen();
                let array = self.own(scope, &Type::Array(item.clone().into(), 2));
                format!("{array}.get({}).copied()", self.index(scope, 3))
            }
            4 | 5 if item.is_integer() => {
                let method = self.pick(["add", "sub", "mul", "div", "rem"]);
                format!("{}.checked_{method}({})", self.own(scope, item), self.given(scope, item))
            }
            _ => self.search(scope, item),
        }
    }

    fn array(&mut self, scope: &Scope, item: &Type, len: usize) -> String {
        match self.rng.u32(..3) {
            0 => format!("[{}; {len}]", self.own(scope, item)),
            1 => {
                let make = self.closure(scope, &[USIZE], item, false);
                format!("std::array::from_fn::<_, {len}, _>({make})")
            }
            _ => {
                let other = self.scalar_type();
                let source = self.own(scope, &Type::Array(other.clone().into(), len));
                format!("{source}.map({})", self.closure(scope, &[other], item, false))
            }
        }
    }

    fn sample(&mut self, scope: &Scope) -> String {
        let ty = &Type::Sample;
        if self.rng.bool() {
            return format!("({} + {})", self.own(scope, ty), self.own(scope, ty));
        }
        let (name, field) = self.pick(ty.fields());
        format!("(Sample {{ {name}: {}, ..{} }})", self.given(scope, &field), self.own(scope, ty))
    }

    /// A closure that changes nothing outside it.
    pub fn closure(&mut self, scope: &Scope, types: &[Type], result: &Type, moves: bool) -> String {
        self.closure_in(scope.in_closure(result, moves), types, moves, false)
    }

    /// A closure whose body has `scope`. Unless `typed`, the place where it stands gives its types.
    pub fn closure_in(
        &mut self,
        mut scope: Scope,
        types: &[Type],
        moves: bool,
        typed: bool,
    ) -> String {
        let (list, result) = (self.parameters(&mut scope, types, typed), scope.returns.clone());
        let prefix = if moves { "move " } else { "" };
        let value = self.own(&scope, &result);
        // An early exit is seen before the value is, and does not always say what the type is.
        if value.contains("return") || value.contains('?') {
            format!("{prefix}|{list}| -> {result} {{ {value} }}")
        } else {
            format!("{prefix}|{list}| {value}")
        }
    }
}
