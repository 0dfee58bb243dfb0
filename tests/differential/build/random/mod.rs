//! Random bodies that are well typed, that borrow correctly, and that end.
//!
//! A body folds the values that it computes into `trace`, which it returns. It never looks at what
//! Rust leaves open: a NaN's bits, or which zero `min` gives.

mod chains;
mod expressions;
mod lanes;
mod numbers;
mod patterns;
mod scope;
mod statements;
mod types;

use fastrand::Rng;

use crate::batch::{Case, EXACT};
pub use lanes::lane_kernel;
use scope::Scope;
use types::{F64, Type, U64};

/// How an expression comes by its type.
#[derive(Clone, Copy, PartialEq)]
enum Typing {
    /// From where it stands, so that its literals need no suffix.
    Given,
    /// By itself, and at once, as a method's receiver must.
    Own,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Type>,
    result: Type,
}

struct Writer {
    rng: Rng,
    /// How many more compound expressions the current statement of the outermost block may have.
    fuel: u32,
    /// The last number given to a name that must not be shadowed.
    serial: u32,
    functions: Vec<Function>,
    /// Whether some of what it writes may panic.
    may_panic: bool,
}

pub fn body(seed: u64) -> Case {
    let mut writer = Writer::new(seed, true);
    let mut items: String = (0..2).map(|k| writer.function(format!("helper_{seed}_{k}"))).collect();
    let signature =
        format!("body_{seed}(i: u64, j: u64, x: f64, y: f64, z: f64) -> (u64, f64, f64)");
    items += &format!("#[device]\nfn {signature} {}\n\n", writer.outermost_block());
    let code = format!("body_{seed}(i, j, x, y, z),");
    Case { name: format!("seed {seed}"), items, code, tolerance: EXACT.into() }
}

impl Writer {
    fn new(seed: u64, may_panic: bool) -> Self {
        Self { rng: Rng::with_seed(seed), fuel: 0, serial: 0, functions: Vec::new(), may_panic }
    }

    fn function(&mut self, name: String) -> String {
        let result = if self.one_in(3) { self.scalar_type().optional() } else { self.any_type(1) };
        let parameters = vec![self.number_type(), self.any_type(1)];
        let mut scope = Scope::returning(result.clone());
        let list = self.parameters(&mut scope, &parameters, true);
        self.fuel = 14;
        let statement = self.statement(&mut scope);
        self.fuel = 8;
        let value = self.given(&scope, &result);
        let text =
            format!("#[device]\nfn {name}({list}) -> {result} {{\n{statement}{value}\n}}\n\n");
        self.functions.push(Function { name, parameters, result });
        text
    }

    fn outermost_block(&mut self) -> String {
        let mut scope = Scope::returning(Type::Tuple(vec![U64, F64, F64]));
        scope.traced = true;
        for (name, ty) in [("i", U64), ("j", U64), ("x", F64), ("y", F64), ("z", F64)] {
            scope.bind(name, ty, false);
        }
        let mut text = "let mut trace = 0;\n".to_owned();
        for (name, input) in [("a", "i"), ("b", "j"), ("c", "x")] {
            let ty = self.number_type();
            text += &format!("let mut {name} = {input} as {ty};\n");
            scope.bind(name, ty, true);
        }
        for _ in 0..7 {
            self.fuel = 14;
            text += &self.statement(&mut scope);
        }
        format!("{{\n{text}{}(trace, 0.0, 0.0)\n}}", scope.notes(0))
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> T {
        self.try_pick(choices).expect("something to choose from")
    }

    fn try_pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(choices))
    }

    /// One of a few names, so that they often shadow. Most mean something in C++.
    fn name(&mut self) -> &'static str {
        self.pick(["a", "b", "i", "n", "v", "v_1", "new", "int", "this", "r#type", "blockIdx"])
    }

    fn unique(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{}", self.serial)
    }
}
