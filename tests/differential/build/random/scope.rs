//! What code may name, change and jump to at some point of a body.

use super::Function;
use super::types::Type;

#[derive(Clone)]
pub struct Variable {
    /// Its name, or `(*name)` for a reference.
    pub path: String,
    pub ty: Type,
    pub mutable: bool,
    /// Whether its type may still be waiting for a later use, or for rustc's fallback.
    pub loose: bool,
}

#[derive(Clone)]
pub struct Label {
    pub name: String,
    pub is_loop: bool,
    pub value: Option<Type>,
}

#[derive(Clone)]
pub struct Scope {
    /// Those that are neither shadowed nor lent.
    pub variables: Vec<Variable>,
    pub closures: Vec<Function>,
    pub labels: Vec<Label>,
    /// Whether a jump to the last label may leave out its name.
    pub directly_in_loop: bool,
    pub returns: Type,
    /// Whether `return` may be followed by any value of that type.
    pub may_return: bool,
    /// Whether `trace` may be changed.
    pub traced: bool,
}

impl Scope {
    pub fn returning(returns: Type) -> Self {
        let (variables, closures, labels) = Default::default();
        let (directly_in_loop, may_return, traced) = (false, true, false);
        Self { variables, closures, labels, directly_in_loop, returns, may_return, traced }
    }

    pub fn bind(&mut self, path: &str, ty: Type, mutable: bool) -> &mut Variable {
        self.hide(path);
        self.variables.push(Variable { path: path.into(), ty, mutable, loose: false });
        self.variables.last_mut().unwrap()
    }

    /// Hides the variable that `place` is a part of.
    pub fn hide(&mut self, place: &str) {
        let root = place.split(['.', '[']).next().unwrap();
        self.variables.retain(|variable| variable.path != root);
    }

    /// For code that runs while any variable may be borrowed.
    pub fn frozen(&self) -> Self {
        let mut scope = Self { traced: false, ..self.clone() };
        scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
        scope
    }

    /// For the body of a closure. One that moves would take a reference away with it.
    pub fn in_closure(&self, returns: &Type, moves: bool) -> Self {
        let Self { mut variables, closures, .. } = self.frozen();
        variables.retain(|variable| !(moves && variable.path.starts_with("(*")));
        Self { variables, closures, ..Self::returning(returns.clone()) }
    }

    pub fn under(&self, name: &str, is_loop: bool, value: Option<Type>) -> Self {
        let mut scope = Self { directly_in_loop: is_loop, ..self.clone() };
        scope.labels.push(Label { name: name.into(), is_loop, value });
        scope
    }

    /// The parts of the variables that pass `wanted`.
    pub fn places(&self, wanted: impl Fn(&Variable) -> bool) -> Vec<(String, Type)> {
        let variables = self.variables.iter().filter(|variable| wanted(variable));
        variables.flat_map(|variable| variable.ty.places(&variable.path)).collect()
    }

    /// Statements that fold the variables into `trace`, but for the first `skipped`.
    pub fn notes(&self, skipped: usize) -> String {
        let note = |Variable { path, ty, loose, .. }: &Variable| {
            let path = if *loose { &format!("{{ let late: {ty} = {path}; late }}") } else { path };
            format!("trace = mix(trace, {});\n", ty.digest(path))
        };
        self.variables.iter().skip(skipped).filter(|_| self.traced).map(note).collect()
    }
}
