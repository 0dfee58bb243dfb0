//! Joins a translated body to the templates.

use kernsmith_abi::Role;
use kernsmith_abi::stencil::Reach;
use kernsmith_syntax::{Operand, ParamKind, RustKernel, Type};

use super::Program;
use crate::error::Result;
use crate::tree::Instance;
use crate::ty::Ty;

/// What one variant makes of an operand.
pub(crate) struct Slot {
    /// The type of its elements, in the body and in an array.
    pub(crate) ty: Ty,
    pub(crate) element: Type,
    pub(crate) rank: Option<usize>,
    pub(crate) reach: Option<Reach>,
    /// The one atomic intrinsic by which the body can update it, if it is a `Scatter` and has one.
    pub(crate) sole_update: Option<String>,
}

pub(crate) struct Element<'a> {
    pub(crate) kernel: &'a RustKernel,
    pub(crate) operands: &'a [Operand],
    pub(crate) names: &'a [String],
    pub(crate) slots: &'a [Slot],
}

impl Element<'_> {
    /// The function that converts the templates' operands and calls the body.
    pub(crate) fn function(&self, program: &mut Program, instance: &Instance) -> Result<String> {
        let body = program.function(instance)?;
        let mut params = vec!["rs::Context env".to_owned()];
        let (has_lanes, mut generics) =
            (self.kernel.has_lanes(), vec!["class _ks_Team".to_owned()]);
        params.extend(has_lanes.then(|| "const _ks_Team& _team".to_owned()));
        let mut arguments = vec!["env.position".to_owned(); self.kernel.params.len()];
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let is_indexed = |kind| matches!(kind, ParamKind::Slice | ParamKind::Raw);
        let is_lenient = body.panics
            && !has_lanes
            && self.kernel.params.iter().any(|param| is_indexed(param.kind))
            && program.survey.function(instance)?.can_go_on();
        before.extend(is_lenient.then(|| "int _bad_index = 0;".to_owned()));
        let leniency = if is_lenient { ", {&_bad_index}" } else { "" };
        for ((&operand, name), slot) in self.operands.iter().zip(self.names).zip(self.slots) {
            match operand {
                _ if !self.kernel.is_lane(operand) => {}
                Operand::Param(at) => {
                    let lane = program.cx.instance(instance)?.params[at].ty.args()[0].clone();
                    before.push(format!("{} _{at}{{}};", program.ty(&lane)?));
                    arguments[at] = format!("&_{at}");
                    continue;
                }
                Operand::Result(at) => {
                    generics.push(format!("class _ks_Lane{at}"));
                    params.push(format!("_ks_Lane{at}&& {name}"));
                    continue;
                }
            }
            let (stored, own) = (slot.element.cpp_name(), program.ty(&slot.ty)?);
            params.push(match self.kernel.role(operand) {
                _ if slot.reach.is_some() => format!("ks::stencil::View {name}"),
                Role::RawInput => format!("const ks::abi::RawSlot& {name}"),
                Role::RawOutput => format!("rs::Cells {name}"),
                Role::Output => format!("{stored}& {name}"),
                Role::Input | Role::Scalar => format!("{stored} {name}"),
            });
            let at = match operand {
                Operand::Param(at) => at,
                _ if self.kernel.is_count(operand) => {
                    after.push(format!("{name} = _result.tag;"));
                    continue;
                }
                Operand::Result(at) => {
                    let mut part = String::from(if self.kernel.is_filter { ".some_0" } else { "" });
                    part.extend(self.kernel.returns_tuple.then(|| format!(".v{at}")));
                    after.push(format!("{name} = rs::bit_cast<{stored}>(_result{part});"));
                    continue;
                }
            };
            let (local, kind) = (format!("_{at}"), self.kernel.params[at].kind);
            let value = match kind {
                ParamKind::Slice => format!("rs::slice<{own}>({name}, env.is_dense{leniency})"),
                ParamKind::Scatter => {
                    format!(
                        "rs::Scatter<{own}>{{rs::slice<{own}>({name}.slot, env.is_dense), {name}.table}}"
                    )
                }
                ParamKind::Window => format!("rs::Window<{own}>{{{name}}}"),
                ParamKind::Raw => format!("rs::Raw<{own}>{{&{name}, env.is_dense{leniency}}}"),
                _ => format!("rs::bit_cast<{own}>({name})"),
            };
            arguments[at] = if matches!(
                kind,
                ParamKind::Updated | ParamKind::Scatter | ParamKind::Raw | ParamKind::Window
            ) {
                before.push(format!("auto {local} = {value};"));
                format!("&{local}")
            } else {
                value
            };
            after.extend(
                (kind == ParamKind::Updated)
                    .then(|| format!("{name} = rs::bit_cast<{stored}>({local});")),
            );
        }
        arguments.extend(body.team.is_needed.then(|| "_team".to_owned()));
        if body.panics {
            before.push("int fault = 0;".to_owned());
            arguments.push("fault".to_owned());
        }
        if has_lanes {
            after.extend(self.store_lanes(program, instance, &body)?);
        } else if body.panics {
            after.push("env.panics->note(fault);".to_owned());
            after.extend(is_lenient.then(|| "env.panics->note(_bad_index);".to_owned()));
        }
        let result = match (self.kernel.results.is_empty(), has_lanes) {
            (true, _) => "",
            (false, true) => "auto _result = ",
            (false, false) => "const auto _result = ",
        };
        let first_slot = if body.team.scans > 0 { "<0>" } else { "" };
        before.push(format!("{result}{}{first_slot}({});", body.name, arguments.join(", ")));
        let template =
            if has_lanes { format!("template <{}>\n", generics.join(", ")) } else { String::new() };
        let lines: String = before.iter().chain(&after).map(|line| format!("  {line}\n")).collect();
        Ok(format!(
            "\n{template}static KS_FN void fn_element({}) {{\n{lines}}}\n",
            params.join(", ")
        ))
    }
}
