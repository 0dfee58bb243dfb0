//! Joins a body with lanes to the templates: of lanes, or of a reduction or a scan.

use kernsmith_abi::Role;
use kernsmith_syntax::{
    Algorithm, Analysis, Fold, FoldKind, Lanes, Operand, ParamKind, RustKernel,
};
use proc_macro2::Span;

use super::{Element, Program, Written, constant};
use crate::error::Result;
use crate::kernel::Argument;
use crate::lanes::{Lowering, SingleFold, closure_instance};
use crate::tree::{Expr, Instance};

const REPORT: &str =
    "if (rs::unlikely(fault > 0)) ks::report(env.faults, ks::abi::FAULT_PANIC, 0, fault - 1);";

impl Program<'_> {
    /// A call from outside any body. The library's panics are reported at `span`.
    fn outer_call(&mut self, callee: &Written, own: &str, span: Span) -> String {
        let team = if callee.team.is_needed { ", _team" } else { "" };
        let site = match callee.relayed.is_empty() {
            true => String::new(),
            false => format!(", {}", self.sites(span, &callee.relayed)),
        };
        format!("{}({own}{team}{site}{})", callee.name, if callee.panics { ", fault" } else { "" })
    }

    /// What the fragments of a single fold name.
    pub(crate) fn algebra(
        &mut self,
        fold: &Instance,
        identity: Option<&Expr>,
        span: Span,
    ) -> Result<String> {
        let (ty, state) = (self.ty(&fold.args[0])?, self.ty(&fold.args[2])?);
        let op =
            self.function(&closure_instance(&fold.args[2]).expect("the library passes a closure"))?;
        let mut call = self.outer_call(&op, "&op, a, b", span);
        if fold.args[0].is_void() {
            call = format!("({call}, rs::Unit{{}})");
        }
        let (fault, report) = if op.panics {
            ("  int fault = 0;\n", format!("  {REPORT}\n"))
        } else {
            ("", String::new())
        };
        let mut text = format!(
            "\nusing _ks_Total = {ty};\n\nstatic KS_FN {ty} _ks_combine(rs::Context env, {ty} a, {ty} b) {{\n  {state} op{{}};\n\
             {fault}  const {ty} total = {call};\n{report}  return total;\n}}\n"
        );
        if let Some(value) = identity.and_then(constant) {
            text += &format!(
                "\nstatic KS_FN {ty} _ks_start() {{ return {}; }}\n",
                self.constant(&value, &fold.args[0])?
            );
        }
        Ok(text)
    }

    /// What the template of lanes names.
    pub(crate) fn accumulator_list(&self) -> String {
        format!("\nusing ks_accumulators = ::ks::Types<{}>;\n", self.accumulators.join(", "))
    }
}

impl Element<'_> {
    /// The statements that follow the body's call. After a panic, the returned lanes are zeros.
    pub(super) fn store_lanes(
        &self,
        program: &mut Program,
        instance: &Instance,
        body: &Written,
    ) -> Result<Vec<String>> {
        let mut lines = Vec::from_iter(body.panics.then(|| REPORT.to_owned()));
        let (output, mut stores, mut panics) =
            (program.cx.instance(instance)?.output.clone(), Vec::new(), false);
        for ((&operand, name), slot) in self.operands.iter().zip(self.names).zip(self.slots) {
            let (Operand::Result(at), true) = (operand, self.kernel.is_lane(operand)) else {
                continue;
            };
            let (lane, place) = match self.kernel.returns_tuple {
                true => (&output.args()[at], format!("&_result.v{at}")),
                false => (&output, "&_result".to_owned()),
            };
            let element = program
                .function(&Instance::new(program.cx.lane_method("here"), lane.args().to_vec()))?;
            let mut value = program.outer_call(&element, &place, instance.def.span);
            if body.panics {
                value = format!("_failed ? {}{{}} : {value}", program.ty(&slot.ty)?);
            }
            panics |= element.panics;
            stores.push(format!(
                "  _out[{name}] = rs::bit_cast<{}>({value});",
                slot.element.cpp_name()
            ));
        }
        if stores.is_empty() {
            return Ok(lines);
        }
        match body.panics {
            true => lines.extend(["const bool _failed = fault;", "fault = 0;"].map(str::to_owned)),
            false => lines.extend(panics.then(|| "int fault = 0;".to_owned())),
        }
        lines.push("_team.store([&](const auto& _team, auto& _out) KS_INLINE {".to_owned());
        lines.extend(stores);
        lines.push(if panics { "}, fault);" } else { "});" }.to_owned());
        lines.extend(panics.then(|| REPORT.to_owned()));
        Ok(lines)
    }
}

/// Writes the templates' fragments, which hand everything to [`Element::function`]. Each argument
/// is `p` and its position.
pub(crate) struct Fragments<'a> {
    pub(crate) kernel: &'a RustKernel,
    pub(crate) arguments: &'a [Argument],
    pub(crate) analysis: &'a Analysis,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Whole,
    Map,
    Post,
}

impl Fragments<'_> {
    pub(crate) fn algorithm(&self, lowering: &Lowering, scans: u8) -> Algorithm {
        if let Some(single) = &lowering.single {
            return Algorithm::Fold(self.fold(single));
        }
        let tags: Vec<_> = self.lanes().map(|at| format!("decltype(p{at})")).collect();
        Algorithm::Lanes(Lanes {
            body: format!(
                "{};",
                self.call(&format!("rs::member<{}>(_ks_team)", tags.join(", ")), Stage::Whole)
            ),
            lanes: self.lanes().fold(0, |mask, at| mask | 1 << at),
            segmented: self.kernel.is_segmented,
            scans,
            subscripts: lowering.subscripts,
        })
    }

    fn fold(&self, &SingleFold { kind, is_ordered, is_dot, .. }: &SingleFold) -> Fold {
        let inputs = self.lanes().filter(|&at| self.arguments[at].role == Role::Input);
        let elements: String = inputs.map(|at| format!(", p{at}")).collect();
        let index = if self.analysis.reads_index { "_index" } else { "0" };
        let (early_len, late_len) = match kind {
            FoldKind::Reduction => ("_ks_call.head.size / _ks_call.head.results", "_count"),
            FoldKind::Segmented => ("0", "_count"),
            FoldKind::Scan => ("0", "0"),
        };
        let (map, post) =
            (self.call("_team", Stage::Map), format!("rs::Total<_ks_Total>{{a, u64({late_len})}}"));
        Fold {
            kind,
            map: match is_dot {
                true => format!("rs::product<_ks_Total>({})", elements.trim_start_matches(", ")),
                false => format!(
                    "rs::one_element<_ks_Total>([&](const auto& _team) KS_INLINE {{ {map}; }}, {index}, {early_len}{elements})"
                ),
            },
            reduce: format!("_ks_combine({}, a, b)", self.context(None)),
            post: self.call(&post, Stage::Post),
            identity: (kind != FoldKind::Scan).then(|| "_ks_start()".to_owned()),
            reduce_type: Some("_ks_Total".to_owned()),
            ordered: is_ordered,
            per_result: (0..self.arguments.len())
                .filter(|&at| self.arguments[at].is_per_result)
                .fold(0, |mask, at| mask | 1 << at),
            invariant: self.lanes().fold(u64::MAX, |mask, at| mask & !(1 << at)),
        }
    }

    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(|&at| self.kernel.is_lane(self.arguments[at].operand))
    }

    fn context(&self, stage: Option<Stage>) -> String {
        let (position, known) = match stage.filter(|_| self.analysis.reads_position) {
            Some(Stage::Whole) => ("_ks_position", ""),
            Some(Stage::Map) => ("_i", ""),
            Some(Stage::Post) => ("_i", ", _ks_place.known"),
            None => ("0", ""),
        };
        let shape = if self.analysis.reads_coordinates { "&_ks_call._ks_shape" } else { "nullptr" };
        let sink = if self.analysis.can_fault { "_ks_call._ks_faults.sink()" } else { "nullptr" };
        format!(
            "rs::Context{{{{u64({position}), u64(_ks_call.head.results), {shape}, {sink}{known}}}, false, {sink}}}"
        )
    }

    fn call(&self, team: &str, stage: Stage) -> String {
        let mut passed = vec![self.context(Some(stage)), team.to_owned()];
        for operand in self.kernel.operands() {
            let kind = if let Operand::Param(at) = operand {
                Some(self.kernel.params[at].kind)
            } else {
                None
            };
            let is_here = |argument: &Argument| {
                argument.operand == operand
                    && (kind != Some(ParamKind::Element)
                        || argument.is_per_result == (stage == Stage::Post))
            };
            passed.push(
                match self.arguments.iter().enumerate().find(|(_, argument)| is_here(argument)) {
                    _ if kind == Some(ParamKind::Lane) => continue,
                    None => "{}".to_owned(),
                    Some((at, argument)) if argument.role.is_raw() && !argument.is_per_result => {
                        format!("_ks_call._ks_slot{at}")
                    }
                    Some((at, argument)) if argument.role.is_output() && stage == Stage::Map => {
                        format!("rs::discarded(_ks_type{at}{{}})")
                    }
                    Some((at, _)) => format!("p{at}"),
                },
            );
        }
        format!("fn_element({})", passed.join(", "))
    }
}
