//! The templates' fragments for a body without lanes. They hand everything to `fn_element`.

use kernsmith_abi::Role;
use kernsmith_syntax::{Algorithm, Analysis, Param, RustKernel, Stencil};

use super::Slot;

/// Each of `variants` has a slot for each of `params`.
pub(crate) fn algorithm(
    kernel: &RustKernel,
    params: &[Param],
    variants: &[Vec<Slot>],
    analysis: &mut Analysis,
) -> Algorithm {
    let reaches = || variants[0].iter().filter_map(|slot| slot.reach);
    let dims = reaches().map(|reach| reach.dims).max();
    // A block's shared memory holds either windows or tables.
    let gathered: Vec<_> = (0..params.len())
        .filter(|_| dims.is_none())
        .filter_map(|at| Some((at, gathered_update(variants, at)?)))
        .collect();
    analysis.gathers = !gathered.is_empty();

    let (mut operands, mut inputs, mut windows) = (Vec::new(), 0, 0);
    for (at, param) in params.iter().enumerate() {
        operands.push(match param.role {
            _ if variants[0][at].reach.is_some() => {
                windows |= 1 << inputs;
                format!("_ks_windows[{inputs}]")
            }
            _ if gathered.iter().any(|(other, _)| *other == at) => format!("_ks_table{at}.cells()"),
            Role::RawOutput => format!("rs::Cells{{_ks_call._ks_slot{at}, nullptr}}"),
            Role::RawInput => format!("_ks_call._ks_slot{at}"),
            _ => param.name.clone(),
        });
        inputs += usize::from(param.role == Role::Input);
    }
    let position = if analysis.reads_position { "i" } else { "0" };
    let shape = if analysis.reads_coordinates { "&_ks_call._ks_shape" } else { "nullptr" };
    let sink = if analysis.can_fault { "_ks_call._ks_faults.sink()" } else { "nullptr" };
    let panics = if analysis.can_fault { "&_ks_panics" } else { "nullptr" };
    let body = format!(
        "fn_element(rs::Context{{{{u64({position}), u64(_ks_call.head.size), {shape}, {sink}, {{_ks_site.coordinates}}}}, _ks_dense, {sink}, {panics}}}, {});",
        operands.join(", ")
    );

    let count = gathered.len();
    let tables = gathered.iter().enumerate().map(|(number, (at, update))| {
        format!("rs::Gathering<_ks_type{at}, rs::{update}, {number}, {count}, _ks_dense> _ks_table{at}{{_ks_call._ks_slot{at}}};\n")
    });
    match dims {
        Some(dims) => Algorithm::Stencil(Stencil { body, windows, dims }),
        None if kernel.is_filter => Algorithm::Filter { body, results: kernel.results.len() - 1 },
        None => Algorithm::Elementwise { body, loop_prep: tables.collect() },
    }
}

/// The C++ name of the one kind of update that the operand at `at` gets, if those can be combined.
fn gathered_update(variants: &[Vec<Slot>], at: usize) -> Option<&'static str> {
    let update = &variants[0][at].sole_update;
    match update.as_deref().filter(|_| variants.iter().all(|it| it[at].sole_update == *update))? {
        "atomic_add" => Some("Add"),
        "atomic_min" => Some("Min"),
        "atomic_max" => Some("Max"),
        _ => None,
    }
}
