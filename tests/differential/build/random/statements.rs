//! Statements and blocks.

use super::scope::Scope;
use super::types::Type;
use super::{Function, Typing, Writer};

impl Writer {
    /// A block that notes its newest variables, and then has a value if one is asked for.
    pub fn block(&mut self, scope: &Scope, value: Option<(&Type, Typing)>) -> String {
        let mut scope = scope.clone();
        let mut text: String =
            (0..self.rng.u32(1..3)).map(|_| self.statement(&mut scope)).collect();
        text += &scope.notes(scope.variables.len().saturating_sub(2));
        if let Some((ty, typing)) = value {
            text += &(self.expression(&scope, ty, typing) + "\n");
        }
        format!("{{\n{text}}}")
    }

    pub fn statement(&mut self, scope: &mut Scope) -> String {
        let choice = self.rng.u32(..if self.fuel == 0 { 10 } else { 21 });
        self.fuel = self.fuel.saturating_sub(1);
        let text = match choice {
            ..5 => None,
            5..10 => self.assignment(scope),
            10 | 11 => Some(self.branch(scope)),
            12..15 => Some(self.repetition(scope)),
            15..18 => self.jump(scope),
            18 => Some(self.named_closure(scope)),
            19 => self.borrow(scope),
            _ => self.exchange(scope),
        };
        text.unwrap_or_else(|| self.binding(scope)) + "\n"
    }

    fn binding(&mut self, scope: &mut Scope) -> String {
        let (name, ty) = (self.name(), self.any_type(2));
        let choice = self.rng.u32(..8);
        let loose = choice < 3 && ty.is_number();
        let text = match (choice, &ty) {
            (0, _) if loose => format!("let mut {name} = {};", self.literal(&ty, Typing::Given)),
            _ if loose => format!("let mut {name} = {};", self.given(scope, &ty)),
            (..4, Type::Option(item)) => {
                scope.hide(name);
                let (condition, value) = (self.condition(scope), self.own(scope, item));
                format!("let mut {name} = None;\nif {condition} {{ {name} = Some({value}); }}")
            }
            (4, _) => {
                let value = self.own(scope, &ty);
                return format!("let {} = {value};", self.pattern(scope, &ty, false));
            }
            (5, _) => format!("let mut {name}: {ty} = {};", self.given(scope, &ty)),
            _ => format!("let mut {name} = {};", self.own(scope, &ty)),
        };
        scope.bind(name, ty, true).loose = loose;
        text
    }

    fn assignment(&mut self, scope: &Scope) -> Option<String> {
        let (mut place, mut ty) = self.try_pick(scope.places(|variable| variable.mutable))?;
        if let Type::Array(item, len) = ty.clone()
            && !self.one_in(3)
        {
            // The index may not write the array, which an earlier index has been checked against.
            let mut others = scope.clone();
            others.hide(&place);
            (place, ty) = (format!("{place}[{}]", self.index(&others, len)), *item);
        }
        let operator = match ty {
            Type::Integer(_) => self.pick(["", "+", "-", "*", "/", "%", "^", "|", "&", "<<", ">>"]),
            Type::Float(_) => self.pick(["", "+", "-", "*", "/"]),
            Type::Bool => self.pick(["", "^", "|", "&"]),
            Type::Sample => self.pick(["", "+"]),
            _ => "",
        };
        let value = match operator {
            "/" | "%" if ty.is_integer() => self.divisor(scope, &ty),
            "<<" | ">>" => self.distance(scope),
            "+" if ty == Type::Sample => self.own(&scope.frozen(), &ty),
            _ => self.given(scope, &ty),
        };
        Some(format!("{place} {operator}= {value};"))
    }

    fn exchange(&mut self, scope: &Scope) -> Option<String> {
        let (first, ty) = self.try_pick(scope.places(|variable| variable.mutable))?;
        let mut others = scope.clone();
        others.hide(&first);
        let (second, other) = self.try_pick(others.places(|variable| variable.mutable))?;
        Some(if ty == other {
            format!("std::mem::swap(&mut {first}, &mut {second});")
        } else {
            let values = self.given(scope, &Type::Tuple(vec![ty, other]));
            format!("({first}, {second}) = {values};")
        })
    }

    fn branch(&mut self, scope: &Scope) -> String {
        let mut inner = scope.clone();
        let mut condition = self.condition(scope);
        if self.rng.bool() {
            let ty = self.any_type(2);
            let (value, pattern) = (self.own(scope, &ty), self.pattern(&mut inner, &ty, true));
            let more = self.one_in(3).then(|| format!(" && {}", self.condition(&inner)));
            condition = format!("let {pattern} = {value}{}", more.unwrap_or_default());
        }
        let otherwise = self.rng.bool().then(|| format!(" else {}", self.block(scope, None)));
        format!("if {condition} {}{}", self.block(&inner, None), otherwise.unwrap_or_default())
    }

    fn repetition(&mut self, scope: &Scope) -> String {
        let label = self.unique("'turns");
        let mut inner = scope.under(&label, true, None);
        if !self.one_in(3) {
            let (chain, item) = self.chain(scope, true);
            let pattern = self.pattern(&mut inner, &item, false);
            return format!("{label}: for {pattern} in {chain} {}", self.block(&inner, None));
        }
        let count = self.unique("count");
        let condition = self.condition(&Scope { directly_in_loop: false, ..scope.clone() });
        inner.bind(&count, Type::Integer("i32"), false).loose = true;
        let (head, exit) = match self.rng.bool() {
            true => (format!("while {count} < 4 && {condition}"), String::new()),
            false => ("loop".into(), format!("if {count} > 3 || {condition} {{ break; }}\n")),
        };
        let body = self.block(&inner, None);
        format!("let mut {count} = 0;\n{label}: {head} {{\n{count} += 1;\n{exit}{body}\n}}")
    }

    fn jump(&mut self, scope: &Scope) -> Option<String> {
        let Some((k, label)) = self.try_pick(scope.labels.iter().enumerate()) else {
            let (rare, other) = (self.condition(scope), self.condition(scope));
            return match self.rng.u32(..4) {
                0 if self.may_panic => Some(format!("assert!({rare} || {other}, \"as drawn\");")),
                1 if scope.may_return => Some(format!(
                    "if {rare} && {other} {{ return {}; }}",
                    self.given(scope, &scope.returns)
                )),
                _ => None,
            };
        };
        let is_bare = scope.directly_in_loop && k + 1 == scope.labels.len() && self.rng.bool();
        let name = if is_bare { "" } else { &label.name };
        let jump = match &label.value {
            Some(ty) => format!("break {name} {}", self.given(scope, ty)),
            None if label.is_loop && self.rng.bool() => format!("continue {name}"),
            None => format!("break {name}"),
        };
        Some(format!("if {} {{ {jump}; }}", self.condition(scope)))
    }

    fn named_closure(&mut self, scope: &mut Scope) -> String {
        let (name, moves) = (self.unique("closure"), !self.one_in(4));
        let (parameters, result) = (vec![self.any_type(1)], self.any_type(1));
        let closure = self.closure_in(scope.in_closure(&result, moves), &parameters, moves, true);
        if !moves {
            *scope = Scope { traced: scope.traced, ..scope.frozen() };
        }
        let text = format!("let {name} = {closure};");
        scope.closures.push(Function { name, parameters, result });
        text
    }

    fn borrow(&mut self, scope: &Scope) -> Option<String> {
        let (place, ty) =
            self.try_pick(scope.places(|variable| variable.mutable && !variable.loose))?;
        let (mut inner, name) = (scope.clone(), self.unique("lent"));
        inner.hide(&place);
        let (head, ty) = match ty {
            Type::Array(item, _) => {
                inner = inner.under(&format!("'{name}"), true, None);
                (format!("'{name}: for {name} in {place}.iter_mut()"), *item)
            }
            _ => (format!("let {name} = &mut {place};"), ty),
        };
        let value = self.given(&inner, &ty);
        inner.bind(&format!("(*{name})"), ty, true);
        Some(format!("{head} {{\n*{name} = {value};\n{}\n}}", self.block(&inner, None)))
    }
}
