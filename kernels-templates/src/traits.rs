//! What the runtime and the schedules must know of a kernel.

use kernsmith_abi::{Role, Traits};
use kernsmith_syntax::{Algorithm, Cost, Spec};

/// More operands than this fill the registers without unrolling.
const MAX_LIGHT_OPERANDS: usize = 12;
/// Twice as many would not fit the registers.
const MAX_CHEAP_OPERANDS: usize = 6;

/// The traits that mean the same for every kind.
pub(crate) fn common(spec: &Spec) -> Traits {
    let code = &spec.analysis;
    let has_raw = spec.has_raw();
    let operands = plain_operands(spec);
    // Other kinds would make hundreds of copies of each subscript, where an elementwise kernel makes
    // eight. The cost of a fold in Rust counts its subscripts, and leaves out those that follow the fold.
    let subscripts = match spec.algorithm {
        Algorithm::Elementwise { .. } => false,
        Algorithm::Fold(_) => has_raw && spec.translations.is_empty(),
        _ => has_raw,
    };
    let cheap = code.cost == Cost::Cheap && !subscripts && operands <= MAX_CHEAP_OPERANDS;
    Traits::default()
        .with(Traits::FAULTS, code.can_fault || has_raw && spec.checked)
        .with(Traits::CONSTANT_LOADS, code.constant_loads)
        .with(Traits::UPDATES_OUTPUTS, code.updates_outputs)
        .with(Traits::HEAVY, code.cost >= Cost::Looping || operands > MAX_LIGHT_OPERANDS)
        .with(Traits::CHEAP, cheap)
}

/// Whether the code is short enough for a copy in each elementwise schedule.
pub(crate) fn is_short(spec: &Spec) -> bool {
    spec.analysis.cost < Cost::Heavy && plain_operands(spec) <= MAX_LIGHT_OPERANDS
}

/// The number of parameters that the loop steps through.
pub(crate) fn plain_operands(spec: &Spec) -> usize {
    spec.count(Role::Input) + spec.count(Role::Output)
}
