//! Calls that need the team: the threads that share a lane, or what stands for them.
//!
//! A function that leads to one is a template over the team's type, and takes it as `_team`. Each
//! `scan` has a slot of its own for its prefixes, so a function that scans is also given its first.

use super::Written;
use super::exprs::Code;
use super::function::{Flow, Writer};
use crate::lanes::closure_instance;
use crate::tree::{Expr, Instance};
use crate::ty::Ty;

/// What a function needs of the team.
#[derive(Clone, Copy, Default)]
pub(crate) struct TeamUse {
    pub(crate) is_needed: bool,
    pub(crate) scans: usize,
}

impl TeamUse {
    pub(super) fn template(self) -> &'static str {
        match (self.is_needed, self.scans) {
            (false, _) => "",
            (true, 0) => "template <class _ks_Team>\n",
            (true, _) => "template <int _ks_slot, class _ks_Team>\n",
        }
    }
}

impl Writer<'_, '_> {
    /// The name by which to call `callee`. The team is added to `arguments` if it needs that.
    pub(super) fn with_team(&mut self, callee: &Written, arguments: &mut Vec<Code>) -> String {
        self.team.is_needed |= callee.team.is_needed;
        arguments.extend(callee.team.is_needed.then(|| Code::stable("_team".to_owned())));
        match callee.team.scans {
            0 => callee.name.clone(),
            scans => format!("{}<{}>", callee.name, self.take_slots(scans)),
        }
    }

    fn take_slots(&mut self, count: usize) -> String {
        self.team.scans += count;
        format!("_ks_slot + {}", self.team.scans - count)
    }

    /// The name of an intrinsic of the team, and whether it can end the body. The closures among
    /// `arguments` become lambdas.
    pub(super) fn team_call(
        &mut self,
        callee: &Instance,
        call: &Expr,
        arguments: &mut Vec<Code>,
    ) -> Flow<(String, bool)> {
        let (name, mut panics) = (callee.def.name.as_str(), false);
        self.team.is_needed = true;
        for (argument, operand) in
            arguments.iter_mut().zip(&call.operands).skip(usize::from(name.starts_with("fold")))
        {
            let Some(closure) = closure_instance(&operand.ty) else { continue };
            let (written, body) =
                (self.program.function(&closure)?, self.program.cx.instance(&closure)?);
            let mut passed = vec![argument.clone()];
            passed
                .extend((!body.params.is_empty()).then(|| Code::stable("_operands...".to_owned())));
            let function = self.with_team(&written, &mut passed);
            passed.extend(self.panic_arguments(&written, call));
            panics |= written.panics;
            let value = Code::call(&function, &passed);
            let value =
                if body.output.is_void() { format!("{value}, rs::Unit{{}}") } else { value.text };
            *argument = Code::stable(format!(
                "[&](const auto& _team, auto... _operands) KS_INLINE {{ return {value}; }}"
            ));
        }
        let mut generics = Vec::new();
        for arg in callee.args.iter().take(if name == "read" { 2 } else { 1 }) {
            generics.push(if let Ty::Value(value) = arg {
                value.to_string()
            } else {
                self.program.ty(arg)?
            });
        }
        if matches!(name, "fold" | "fold_ordered" | "scan") {
            self.program.accumulators.push(generics[0].clone());
            generics.extend((name == "scan").then(|| self.take_slots(1)));
            panics |= self.program.folds_leave;
            arguments.extend(panics.then(|| Code::stable("fault".to_owned())));
        }
        self.panics |= panics;
        Ok(match generics.is_empty() {
            true => (format!("_team.{name}"), panics),
            false => (format!("_team.template {name}<{}>", generics.join(", ")), panics),
        })
    }
}
