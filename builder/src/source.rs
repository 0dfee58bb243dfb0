//! A unit's C++, ready for the compilers.

use std::fs;
use std::path::{Path, PathBuf};

use kernsmith_abi::{EntrySet, Traits};
use kernsmith_syntax::{Algorithm, RawSource, RawSpec, Spec, Type, Unit, cpp};
use kernsmith_templates::{Header, Symbols};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::cache::{Judged, portable_digest};
use crate::config::Config;
use crate::error::{AtPath, Error, Result};
use crate::includes::{self, Include};
use crate::nvcc::{Passes, options};
use crate::probe::Probe;
use crate::reach::Reach;

pub(crate) struct Source<'a> {
    pub(crate) unit: &'a Unit,
    /// The user's files, as they were when they were hashed.
    pub(crate) includes: Vec<Include>,
    pub(crate) cuda: String,
    /// `None` for raw kernels.
    pub(crate) host: Option<String>,
    headers: Vec<Header>,
    /// A hash of the headers and of the user's files.
    pub(crate) included: String,
    /// Empty for raw kernels, whose symbols the compiler chooses.
    pub(crate) symbols: Vec<Symbols>,
    /// For raw kernels, the fragment that names each variant's function.
    pub(crate) raw_functions: Vec<String>,
    pub(crate) variants: usize,
    pub(crate) entries: EntrySet,
    pub(crate) traits: Traits,
    pub(crate) passes: Passes,
    pub(crate) reach: Reach,
    pub(crate) probe: Probe,
}

impl<'a> Source<'a> {
    /// Renders `unit`, or says why it cannot be.
    pub(crate) fn render(
        unit: &'a Unit,
        includes: Vec<Include>,
    ) -> std::result::Result<Self, String> {
        options::check(unit.options())?;
        let files: Vec<_> = includes.iter().map(|include| include.text.as_str()).collect();
        let mut source = match unit {
            Unit::Generated(spec) => Self::generated(unit, spec, &files.join("\n"))?,
            Unit::Raw(spec) => Self::raw(unit, spec, &includes, &files.join("\n"))?,
        };
        let probe = source.probe.source();
        source.cuda += &probe;
        source.host.iter_mut().for_each(|host| *host += &probe);
        let headers = source.headers.iter().map(|header| header.text.as_str());
        source.included = portable_digest(headers.chain(files));
        source.includes = includes;
        Ok(source)
    }

    fn generated(unit: &'a Unit, spec: &Spec, files: &str) -> std::result::Result<Self, String> {
        let sources = kernsmith_templates::render(spec).map_err(|error| error.to_string())?;
        let mut headers = sources.headers;
        for header in kernsmith_templates::headers_for(files) {
            if headers.iter().all(|known| known.path != header.path) {
                headers.push(header);
            }
        }
        let definitions = format!("{}\n{files}", spec.preamble);
        let code = match &spec.algorithm {
            Algorithm::Elementwise { body, loop_prep } => [body, loop_prep, &definitions].to_vec(),
            Algorithm::Fold(fold) => [&fold.map, &fold.reduce, &fold.post, &definitions].to_vec(),
        };
        let types = spec.combinations.iter().map(|types| {
            spec.params.iter().map(|param| param.ty.resolve(types)).collect::<Vec<_>>()
        });
        let facts = sources.variants.iter().filter_map(|symbols| symbols.accumulator_fact.clone());
        Ok(Self {
            unit,
            includes: Vec::new(),
            cuda: sources.cuda,
            host: Some(sources.host),
            headers,
            included: String::new(),
            raw_functions: Vec::new(),
            variants: spec.combinations.len(),
            entries: sources.entries,
            traits: sources.traits,
            passes: passes(&code, sources.arch_specific),
            reach: Reach::of(&[spec.fragments(), vec![files]].concat(), &spec.options),
            probe: Probe::new(facts.collect(), structs(types), &definitions),
            symbols: sources.variants,
        })
    }

    fn raw(
        unit: &'a Unit,
        spec: &RawSpec,
        includes: &[Include],
        files: &str,
    ) -> std::result::Result<Self, String> {
        let code = match &spec.source {
            RawSource::Inline(source) => format!("{source}\n{files}"),
            RawSource::File(path) if includes.is_empty() => {
                return Err(format!("cannot read `{path}`: the path starts at the package's root"));
            }
            RawSource::File(_) => files.to_owned(),
        };
        let cuda =
            kernsmith_templates::render_raw(spec, &code).map_err(|error| error.to_string())?;
        let names = spec.kernels.iter().map(|kernel| &kernel.cpp_name[..]).collect();
        let types = spec.variants().map(|(kernel, types)| {
            kernel.params.iter().map(|param| param.ty.resolve(types)).collect()
        });
        Ok(Self {
            unit,
            includes: Vec::new(),
            headers: kernsmith_templates::headers_for(&format!("{cuda}\n{files}")),
            cuda,
            host: None,
            included: String::new(),
            symbols: Vec::new(),
            raw_functions: spec.variants().map(|(kernel, _)| kernel.fragment(None)).collect(),
            variants: spec.variants().count(),
            entries: EntrySet::default(),
            traits: Traits::default(),
            passes: passes(&[&code], true),
            reach: Reach::of(&[vec![&code[..]], names].concat(), &spec.options),
            probe: Probe::new(Vec::new(), structs(types), &code),
        })
    }

    /// Stands for the GPU code, whichever toolkit compiles it and wherever.
    pub(crate) fn cuda_digest(&self) -> String {
        let options = self.unit.options().iter().map(String::as_str);
        portable_digest([&self.cuda[..], &self.included].into_iter().chain(options))
    }

    /// The cache's entry under `key`, or else what `compile` makes of the files that were hashed.
    pub(crate) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        config: &Config,
        key: &str,
        compile: impl FnOnce() -> Result<Judged<T>>,
    ) -> Result<Judged<T>> {
        config.cache.get_or_make(key, || {
            let entry = compile()?;
            if includes::closure(self.unit, &config.root) != self.includes {
                return Err(Error::Edited { kernel: self.unit.name().to_owned() });
            }
            Ok(entry)
        })
    }

    /// Writes `text` in a new folder, with the headers under `include`.
    pub(crate) fn stage(&self, extension: &str, text: &str) -> Result<(TempDir, PathBuf)> {
        let folder = TempDir::with_prefix("kernsmith-").at(&std::env::temp_dir())?;
        let write = |path: &Path, text: &str| {
            fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| fs::write(path, text))
                .at(path)
        };
        for header in &self.headers {
            write(&folder.path().join("include").join(&header.path), &header.text)?;
        }
        // A compiler looks for a quoted include beside this file first, so its name is no user's.
        let path = folder.path().join(format!("ks-staged-kernel.{extension}"));
        write(&path, text)?;
        Ok((folder, path))
    }
}

fn structs<'a>(variants: impl Iterator<Item = Vec<&'a Type>>) -> Vec<(usize, String)> {
    let mut structs = Vec::new();
    for (variant, types) in variants.enumerate() {
        for ty in types {
            if let Type::Struct(name) = ty
                && !structs.contains(&(variant, name.clone()))
            {
                structs.push((variant, name.clone()));
            }
        }
    }
    structs
}

fn passes(code: &[&String], arch_specific: bool) -> Passes {
    let compares_arch = |code: &&String| {
        cpp::tokens(code)
            .windows(2)
            .any(|pair| matches!(pair, ["__CUDA_ARCH__", "<" | ">" | "=" | "!"]))
    };
    match (code.iter().any(compares_arch), arch_specific) {
        (true, _) => Passes::OnePerArch,
        (false, true) => Passes::SplitAtAmpere,
        (false, false) => Passes::Fewest,
    }
}
