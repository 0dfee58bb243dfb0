//! All that differs between the kinds of generated kernel.

use kernsmith_abi::reduce::{MAX_CONTRACTED_INPUTS, MAX_PAIRED_INPUTS};
use kernsmith_abi::tile::MAX_TILED_OPERANDS;
use kernsmith_abi::{Entry, EntrySet, Role, Traits};
use kernsmith_syntax::{Algorithm, Builtin, Fold, FoldKind, Lanes, Product, Spec, Type};

use crate::traits::{self, plain_operands};

/// What one kernel's kind makes of it.
pub(crate) struct Kind {
    /// The template that wraps the user's fragments in functions.
    pub(crate) code: &'static str,
    /// The template that presents those functions to the schedules.
    pub(crate) interface: &'static str,
    /// The header that the two need.
    pub(crate) header: &'static str,
    /// What a raw array's constructor takes after its slot, its sink and its position.
    pub(crate) raw_arguments: &'static str,
    /// The C++ class template whose `Acc` the schedules store, if there is an accumulator.
    pub(crate) algebra: Option<&'static str>,
    /// The C++ function template that runs it on the host, and its header.
    pub(crate) host: (&'static str, &'static str),
    /// Its GPU entry points. Each costs build time, so each must be able to pay off.
    pub(crate) entries: EntrySet,
    pub(crate) traits: Traits,
}

impl Kind {
    pub(crate) fn of(spec: &Spec) -> Self {
        match &spec.algorithm {
            Algorithm::Elementwise { .. } => elementwise(spec),
            Algorithm::Stencil(_) => stencil(spec),
            Algorithm::Filter { .. } => filter(spec),
            Algorithm::Lanes(body) => lanes(spec, body),
            Algorithm::Fold(fold) => match fold.kind {
                FoldKind::Reduction => reduction(spec, fold),
                FoldKind::Scan => scan(spec, fold),
                FoldKind::Segmented => segmented(spec, fold),
            },
        }
    }
}

/// The entry points of the variant for `types`, and why it just misses the tensor cores, if so.
pub(crate) fn entries_for(spec: &Spec, kind: &Kind, types: &[Type]) -> (EntrySet, &'static str) {
    match spec.analysis.product.factor(&spec.params, types) {
        Ok(factor) => {
            // The large tile is the slowest to compile, and only Turing would still use it.
            let others = kind.entries.iter().filter(|&entry| entry != Entry::ContractLarge);
            let hopper = (factor != Builtin::F64).then_some(Entry::TensorHopper);
            (others.chain([Entry::Tensor]).chain(hopper).collect(), "")
        }
        Err(near_miss) => (kind.entries, near_miss),
    }
}

/// The fragments that the templates place, by key, in the variant for `types`.
pub(crate) fn fragments<'a>(spec: &'a Spec, types: &'a [Type]) -> Vec<(&'static str, &'a str)> {
    match &spec.algorithm {
        Algorithm::Elementwise { body, loop_prep } => {
            vec![("body", body), ("loop_prep", loop_prep)]
        }
        Algorithm::Stencil(stencil) => vec![("body", &stencil.body), ("loop_prep", "")],
        Algorithm::Filter { body, .. } => vec![("body", body), ("loop_prep", "")],
        Algorithm::Lanes(lanes) => vec![("body", &lanes.body)],
        Algorithm::Fold(fold) => vec![
            ("map", &fold.map),
            ("reduce", &fold.reduce),
            ("post", &fold.post),
            ("identity", fold.identity.as_deref().unwrap_or_default()),
            ("reduce_type", accumulator(spec, fold, types)),
        ],
    }
}

fn elementwise(spec: &Spec) -> Kind {
    let code = &spec.analysis;
    let keeps_order = code.reads_coordinates || code.reads_position;
    let traits = traits::common(spec)
        .with(Traits::COORDINATES, code.reads_coordinates)
        .with(Traits::KEEPS_ORDER, keeps_order);
    let has_raw = spec.has_raw();
    // Neighbouring threads must have neighbouring `i` for subscripts to coalesce.
    let packs = traits::is_short(spec) && !has_raw && spec.count(Role::Output) > 0;
    Kind {
        code: include_str!("../templates/elementwise/code.tera"),
        interface: include_str!("../templates/elementwise/interface.tera"),
        header: "ks/prelude/indexer.cuh",
        raw_arguments: ", _ks_dense",
        algebra: None,
        host: ("host::elementwise", "ks/host/elementwise.cuh"),
        entries: wanted(&[
            (Entry::Flat, packs && !code.reads_coordinates),
            (Entry::Wide, packs),
            (Entry::Tiled, packs && fits_tiles(spec) && !code.reads_coordinates),
            (Entry::Dense, has_raw && !code.gathers),
            (Entry::Gathered, code.gathers),
            (Entry::Strided, true),
        ]),
        traits,
    }
}

fn stencil(spec: &Spec) -> Kind {
    Kind {
        host: ("host::windows", "ks/host/stencil.cuh"),
        entries: wanted(&[(Entry::Stencil, true)]),
        ..elementwise(spec)
    }
}

/// The inputs that are windows, as a mask of operands, and the most axes that one spans.
pub(crate) fn windows(spec: &Spec) -> (u64, usize) {
    match &spec.algorithm {
        Algorithm::Stencil(stencil) => (stencil.windows, stencil.dims),
        _ => (0, 0),
    }
}

fn reduction(spec: &Spec, fold: &Fold) -> Kind {
    let kind = any_fold(spec, fold, "Fold", ("host::reduce", "ks/host/reduce.cuh"));
    let inputs = spec.count(Role::Input);
    let reorders = !kind.traits.has(Traits::HEAVY) && !fold.ordered;
    let tiles = !kind.traits.has(Traits::HEAVY) && fits_tiles(spec);
    let contracts = (2..=MAX_CONTRACTED_INPUTS).contains(&inputs);
    let is_product = matches!(spec.analysis.product, Product::Plain { .. });
    let unrolls = contracts && kind.traits.has(Traits::CHEAP);
    let entries = wanted(&[
        (Entry::ReduceRows, reorders),
        (Entry::ReduceColumns, reorders),
        (Entry::ReduceTiled, tiles),
        (Entry::ReduceShort, tiles),
        (Entry::ReduceStrided, true),
        (Entry::ReducePairs, (2..=MAX_PAIRED_INPUTS).contains(&inputs) && !is_product),
        (Entry::ContractSmall, contracts),
        (Entry::ContractLarge, unrolls),
        (Entry::ContractLast, unrolls && inputs > 2),
    ]);
    let is_costly = spec.analysis.has_costly_epilogue || !kind.traits.has(Traits::CHEAP);
    Kind { entries, traits: kind.traits.with(Traits::COSTLY_EPILOGUE, is_costly), ..kind }
}

fn filter(spec: &Spec) -> Kind {
    Kind {
        interface: include_str!("../templates/filter/interface.tera"),
        host: ("host::filter", "ks/host/filter.cuh"),
        entries: wanted(&[(Entry::Filter, true)]),
        ..elementwise(spec)
    }
}

fn scan(spec: &Spec, fold: &Fold) -> Kind {
    let kind = any_fold(spec, fold, "Semigroup", ("host::scan", "ks/host/scan.cuh"));
    Kind { entries: wanted(&[(Entry::Scan, true)]), ..kind }
}

fn segmented(spec: &Spec, fold: &Fold) -> Kind {
    let kind = any_fold(spec, fold, "Semigroup", ("host::segmented", "ks/host/segmented.cuh"));
    // Its offsets are checked.
    let traits = kind.traits.with(Traits::FAULTS, true);
    Kind { entries: wanted(&[(Entry::Segmented, true)]), traits, ..kind }
}

fn lanes(spec: &Spec, lanes: &Lanes) -> Kind {
    let code = &spec.analysis;
    let schedule = if lanes.segmented { "host::segments" } else { "host::lanes" };
    Kind {
        code: include_str!("../templates/lanes/code.tera"),
        interface: include_str!("../templates/lanes/interface.tera"),
        header: "ks/lane/body.cuh",
        raw_arguments: "",
        algebra: Some("lane::Widest"),
        host: (schedule, "ks/host/lanes.cuh"),
        entries: wanted(&[
            (Entry::LaneShort, !lanes.segmented),
            (Entry::LanePacked, !lanes.segmented),
            (Entry::LaneRagged, !lanes.segmented && !traits::common(spec).has(Traits::HEAVY)),
            (Entry::LaneWhole, !lanes.segmented && !traits::common(spec).has(Traits::HEAVY)),
            (Entry::LaneStrided, !lanes.segmented),
            (Entry::LaneSegments, lanes.segmented),
        ]),
        traits: traits::common(spec)
            .with(Traits::FAULTS, lanes.segmented)
            .with(Traits::COORDINATES, code.reads_coordinates)
            .with(Traits::RESULT_INDEX, code.reads_position || code.reads_coordinates)
            .with(Traits::SUBSCRIPTS_LANES, lanes.subscripts)
            .with_scans(lanes.scans),
    }
}

/// Whether the parameter at `position` is a lane that a team sweeps.
pub(crate) fn is_lane(spec: &Spec, position: usize) -> bool {
    matches!(&spec.algorithm, Algorithm::Lanes(body) if body.lanes >> position & 1 != 0)
}

/// Whether a fold's `post` is given one element of the parameter at `position`.
pub(crate) fn is_per_result(spec: &Spec, position: usize) -> bool {
    matches!(&spec.algorithm, Algorithm::Fold(fold) if fold.per_result >> position & 1 != 0)
}

/// Whether every call holds the input at `position` constant along the folded axes.
pub(crate) fn is_invariant(spec: &Spec, position: usize) -> bool {
    matches!(&spec.algorithm, Algorithm::Fold(fold) if fold.invariant >> position & 1 != 0)
}

fn any_fold(
    spec: &Spec,
    fold: &Fold,
    algebra: &'static str,
    host: (&'static str, &'static str),
) -> Kind {
    Kind {
        code: include_str!("../templates/fold/code.tera"),
        interface: include_str!("../templates/fold/interface.tera"),
        header: "ks/fold.cuh",
        raw_arguments: "",
        algebra: Some(algebra),
        host,
        entries: EntrySet::default(),
        traits: traits::common(spec)
            .with(Traits::KEEPS_ORDER, fold.ordered)
            .with(
                Traits::COORDINATES,
                spec.analysis.reads_coordinates && !spec.translations.is_empty(),
            )
            .with(Traits::IDENTITY, fold.identity.is_some())
            .with(Traits::INDEX, spec.analysis.reads_index)
            .with(Traits::RESULT_INDEX, spec.analysis.reads_result_index),
    }
}

/// `reduce_type`, or else the first output's type, widened if it is a half.
fn accumulator<'a>(spec: &'a Spec, fold: &'a Fold, types: &'a [Type]) -> &'a str {
    let first_output = spec.params.iter().find(|param| param.role.is_output());
    fold.reduce_type.as_deref().unwrap_or(match first_output.map(|param| param.ty.resolve(types)) {
        None | Some(Type::Builtin(Builtin::F16 | Builtin::Bf16)) => "float",
        Some(ty) => ty.cpp_name(),
    })
}

fn fits_tiles(spec: &Spec) -> bool {
    spec.count(Role::Input) > 0 && plain_operands(spec) <= MAX_TILED_OPERANDS
}

fn wanted(candidates: &[(Entry, bool)]) -> EntrySet {
    candidates.iter().filter(|(_, wanted)| *wanted).map(|(entry, _)| *entry).collect()
}
