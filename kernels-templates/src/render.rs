//! Spec to source.

use std::collections::BTreeSet;
use std::fmt;

use kernsmith_abi::{Entry, EntrySet, Traits};
use kernsmith_syntax::Spec;
use serde::Serialize;
use tera::{Context, Tera};

use crate::context::{Flags, Namespace};
use crate::kind::{self, Kind};
use crate::scope::{self, MacroScope};
use crate::{Header, headers_for, prelude};

/// A kernel's C++, with every variant in each translation unit.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The translation unit for nvcc.
    pub cuda: String,
    /// The translation unit for the host compiler, which must define `KS_HOST_SYMBOL(name)`.
    pub host: String,
    /// The headers that they include.
    pub headers: Vec<Header>,
    /// What each of the spec's combinations defines.
    pub variants: Vec<Symbols>,
    /// The GPU entry points that any variant has.
    pub entries: EntrySet,
    /// What the runtime must know of the code.
    pub traits: Traits,
}

/// The names that a variant defines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Symbols {
    /// The start of its GPU entry points' names, which profilers show.
    pub gpu: String,
    /// The argument of `KS_HOST_SYMBOL` that names its host entry point.
    pub host: String,
    /// With `KS_PROBE` defined, an array of as many bytes as the accumulator has.
    pub accumulator_probe: Option<String>,
    /// The bits of the [`EntrySet`] of its GPU entry points.
    pub entries: u32,
    /// Why it just misses the tensor cores; else empty.
    pub near_miss: &'static str,
}

/// A fault in a template. No declaration can cause one.
#[derive(Debug)]
pub struct RenderError(pub(crate) tera::Error);

impl fmt::Display for RenderError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "kernsmith could not render a template: {}", self.0)
    }
}

impl std::error::Error for RenderError {}

#[derive(Clone, Default, Serialize)]
struct EntryPoint {
    name: &'static str,
    schedule: &'static str,
    /// Whether the schedule calls `await_earlier_kernels`, so that it can get ready first.
    waits_itself: bool,
    /// Whether the tensor cores take its work from Ampere on, so that it is left empty there.
    only_before_ampere: bool,
}

/// Writes the C++ for `spec`.
pub fn render(spec: &Spec) -> Result<Sources, RenderError> {
    let kind = Kind::of(spec);
    let traits = kind.traits;
    let symbols: Vec<_> = (0..spec.combinations.len()).map(|k| symbols(spec, &kind, k)).collect();
    let entries = EntrySet(symbols.iter().fold(0, |all, variant| all | variant.entries));
    let macros = MacroScope::new(&spec.options);
    // What a translated body uses is known, and not guessed.
    let is_guessed = spec.translations.is_empty();
    let (withhold, give_back) =
        if is_guessed { scope::withhold(&spec.analysis) } else { Default::default() };
    let variant = |(k, names): (usize, &Symbols)| Namespace::new(spec, k, names.clone(), &macros);
    let variants: Vec<_> = symbols.iter().enumerate().map(variant).collect();

    let roles: Vec<_> = spec.params.iter().map(|param| param.role).collect();
    let args = kernsmith_abi::args::define(&roles, traits);

    let mut tera = Tera::new();
    tera.add_raw_templates([
        ("unit", include_str!("../templates/unit.tera")),
        ("parameters", include_str!("../templates/parameters.tera")),
        ("code", kind.code),
        ("interface", kind.interface),
    ])
    .map_err(RenderError)?;
    let unit = |target: &str,
                entry_points: &[Vec<EntryPoint>],
                schedule_headers: BTreeSet<&str>| {
        let mut context = Context::new();
        context.insert("target", target);
        context.insert("kind_header", kind.header);
        context.insert("raw_arguments", kind.raw_arguments);
        context.insert("algebra", &kind.algebra);
        context.insert("flags", &Flags::new(spec, traits));
        context.insert("args", &args);
        context.insert("variants", &variants);
        context.insert("macros", &macros);
        context.insert("withhold", &withhold);
        context.insert("give_back", &give_back);
        context.insert("entry_points", entry_points);
        let headers: Vec<_> = prelude::includes(spec).into_iter().chain(schedule_headers).collect();
        context.insert("headers", &headers);
        tera.render("unit", &context).map_err(RenderError)
    };

    let on_gpu = |entry: Entry, all: EntrySet| EntryPoint {
        name: entry.name(),
        schedule: entry.schedule().0,
        waits_itself: entry == Entry::TensorHopper,
        only_before_ampere: entry == Entry::ContractSmall && all.contains(Entry::Tensor),
    };
    let of_variant = |variant: &Symbols| {
        let all = EntrySet(variant.entries);
        all.iter().map(|entry| on_gpu(entry, all)).collect()
    };
    let entry_points: Vec<_> = symbols.iter().map(of_variant).collect();
    let cuda =
        unit("gpu", &entry_points, entries.iter().map(|entry| entry.schedule().1).collect())?;
    let (schedule, header) = kind.host;
    let on_host = EntryPoint { name: "host", schedule, ..EntryPoint::default() };
    let entry_points = vec![vec![on_host]; symbols.len()];
    let host = unit("host", &entry_points, [header].into())?;

    let headers = headers_for(&format!("{cuda}\n{host}"));
    Ok(Sources { cuda, host, headers, variants: symbols, entries, traits })
}

fn symbols(spec: &Spec, kind: &Kind, number: usize) -> Symbols {
    let types = spec.combinations[number].iter().map(|ty| ty.rust_name());
    let words: Vec<_> = [&*spec.name].into_iter().chain(types).collect();
    let ascii = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let readable: String = words.join("_").chars().filter(|&c| c != '>').map(ascii).collect();
    let (entries, near_miss) = kind::entries_for(spec, kind, &spec.combinations[number]);
    Symbols {
        entries: entries.0,
        near_miss,
        // Type names may hold underscores, so only the number is sure to tell variants apart.
        gpu: format!("{readable}_v{number}"),
        host: format!("v{number}"),
        accumulator_probe: kind.algebra.map(|_| format!("ks_accumulator_{number}")),
    }
}
