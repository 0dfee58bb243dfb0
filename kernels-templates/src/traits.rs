//! What the runtime and the schedules must know of a kernel.

use kernsmith_abi::{Role, Traits};
use kernsmith_syntax::{Algorithm, Cost, FoldKind, Spec};

/// More operands than this fill the registers without unrolling.
const MAX_LIGHT_OPERANDS: usize = 12;
/// Twice as many would not fit the registers.
const MAX_CHEAP_OPERANDS: usize = 6;

pub(crate) fn of(spec: &Spec) -> Traits {
    let code = &spec.analysis;
    let has_raw = spec.params.iter().any(|param| param.role.is_raw());
    let operands = plain_operands(spec);
    let cheap = code.cost == Cost::Cheap && !has_raw && operands <= MAX_CHEAP_OPERANDS;
    let traits = Traits::default()
        .with(Traits::FAULTS, code.can_fault || has_raw && spec.checked)
        .with(Traits::CONSTANT_LOADS, code.constant_loads)
        .with(Traits::UPDATES_OUTPUTS, code.updates_outputs)
        .with(Traits::HEAVY, code.cost == Cost::Heavy || operands > MAX_LIGHT_OPERANDS)
        .with(Traits::CHEAP, cheap);
    match &spec.algorithm {
        Algorithm::Elementwise { .. } => traits
            .with(Traits::COORDINATES, code.reads_coordinates)
            .with(Traits::KEEPS_ORDER, code.reads_coordinates || code.reads_position),
        Algorithm::Fold(fold) => traits
            .with(Traits::FAULTS, fold.kind == FoldKind::Segmented)
            .with(Traits::KEEPS_ORDER, fold.ordered)
            .with(Traits::IDENTITY, fold.identity.is_some())
            .with(Traits::INDEX, code.reads_index)
            .with(Traits::RESULT_INDEX, code.reads_result_index),
    }
}

/// The number of parameters that the loop steps through.
pub(crate) fn plain_operands(spec: &Spec) -> usize {
    spec.params.iter().filter(|param| matches!(param.role, Role::Input | Role::Output)).count()
}
