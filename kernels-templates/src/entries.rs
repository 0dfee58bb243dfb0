//! Chooses the entry points to compile. Each costs build time, so each must be able to pay off.

use kernsmith_abi::reduce::MAX_CONTRACTED_INPUTS;
use kernsmith_abi::tile::MAX_TILED_OPERANDS;
use kernsmith_abi::{Entry, EntrySet, Role, Traits};
use kernsmith_syntax::{Algorithm, FoldKind, Spec};

use crate::traits::plain_operands;

/// The C++ function template that runs a kernel on the host, and its header.
pub(crate) fn host(spec: &Spec) -> (&'static str, &'static str) {
    match &spec.algorithm {
        Algorithm::Elementwise { .. } => ("host::elementwise", "ks/host/elementwise.cuh"),
        Algorithm::Fold(fold) => match fold.kind {
            FoldKind::Reduction => ("host::reduce", "ks/host/reduce.cuh"),
            FoldKind::Scan => ("host::scan", "ks/host/scan.cuh"),
            FoldKind::Segmented => ("host::segmented", "ks/host/segmented.cuh"),
        },
    }
}

pub(crate) fn gpu(spec: &Spec, traits: Traits) -> EntrySet {
    let count = |role| spec.params.iter().filter(|param| param.role == role).count();
    let inputs = count(Role::Input);
    let light = !traits.has(Traits::HEAVY);
    let tiles = light && inputs > 0 && plain_operands(spec) <= MAX_TILED_OPERANDS;
    let any_order = !traits.has(Traits::KEEPS_ORDER);

    let candidates: &[(Entry, bool)] = match &spec.algorithm {
        Algorithm::Elementwise { .. } => {
            let has_raw = count(Role::RawInput) + count(Role::RawOutput) > 0;
            // Neighbouring threads must have neighbouring `i` for subscripts to coalesce.
            let packs = light && !has_raw && count(Role::Output) > 0;
            &[
                (Entry::Flat, packs),
                (Entry::Wide, packs),
                (Entry::Tiled, packs && tiles && any_order),
                (Entry::Dense, has_raw),
                (Entry::Strided, true),
            ]
        }
        Algorithm::Fold(fold) => match fold.kind {
            FoldKind::Reduction => {
                let contracts = (2..=MAX_CONTRACTED_INPUTS).contains(&inputs);
                let unrolls = contracts && traits.has(Traits::CHEAP);
                &[
                    (Entry::ReduceRows, light && any_order),
                    (Entry::ReduceColumns, light && any_order),
                    (Entry::ReduceTiled, tiles),
                    (Entry::ReduceShort, tiles),
                    (Entry::ReduceStrided, true),
                    (Entry::ContractSmall, contracts),
                    (Entry::ContractLarge, unrolls),
                    (Entry::ContractLast, unrolls && inputs > 2),
                ]
            }
            FoldKind::Scan => &[(Entry::Scan, true)],
            FoldKind::Segmented => &[(Entry::Segmented, true)],
        },
    };
    candidates.iter().filter(|(_, wanted)| *wanted).map(|(entry, _)| *entry).collect()
}
