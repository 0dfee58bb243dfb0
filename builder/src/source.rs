//! A unit's C++, ready for the compilers.

use std::fs;
use std::path::{Path, PathBuf};

use kernsmith_abi::{EntrySet, Traits};
use kernsmith_syntax::{Analysis, RawSource, RawSpec, Spec, Type, Unit};
use kernsmith_templates::{Header, Symbols};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::cache::{Cache, Outcome};
use crate::digest::portable_digest;
use crate::error::{AtPath, Error, Result};
use crate::includes::Includes;
use crate::options;
use crate::passes::Passes;
use crate::probe::Probe;

pub(crate) struct Source<'a> {
    pub(crate) unit: &'a Unit,
    /// The user's files, as they were when they were hashed.
    pub(crate) includes: Includes,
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
    pub(crate) analysis: Analysis,
    pub(crate) probe: Probe,
}

impl<'a> Source<'a> {
    /// Renders `unit`, or says why it cannot be.
    pub(crate) fn render(unit: &'a Unit, includes: Includes) -> std::result::Result<Self, String> {
        options::check(unit.options())?;
        let files: Vec<_> = includes.own.iter().map(|file| (&*file.path, &*file.text)).collect();
        let analysis = unit.analysis(&files);
        let files: Vec<_> = files.into_iter().map(|(_, text)| text).collect();
        let mut source = match unit {
            Unit::Generated(spec) => {
                Self::generated(unit, spec, analysis, &includes, &files.join("\n"))?
            }
            Unit::Raw(spec) => Self::raw(unit, spec, analysis, &includes, &files.join("\n"))?,
        };
        let probe = source.probe.source();
        source.cuda += &probe;
        source.host.iter_mut().for_each(|host| *host += &probe);
        let headers = source.headers.iter().map(|header| header.text.as_str());
        source.included = portable_digest(headers.chain(files));
        Ok(source)
    }

    fn generated(
        unit: &'a Unit,
        spec: &Spec,
        analysis: Analysis,
        includes: &Includes,
        files: &str,
    ) -> std::result::Result<Self, String> {
        let sources = kernsmith_templates::render(spec).map_err(|error| error.to_string())?;
        let mut headers = sources.headers;
        for header in kernsmith_templates::headers_for(files) {
            if headers.iter().all(|known| known.path != header.path) {
                headers.push(header);
            }
        }
        let types = spec.combinations.iter().map(|types| {
            spec.params.iter().map(|param| param.ty.resolve(types)).collect::<Vec<_>>()
        });
        let sizes = sources.variants.iter().filter_map(|symbols| symbols.accumulator_probe.clone());
        Ok(Self {
            unit,
            includes: includes.clone(),
            cuda: sources.cuda,
            host: Some(sources.host),
            headers,
            included: String::new(),
            raw_functions: Vec::new(),
            variants: spec.combinations.len(),
            entries: sources.entries,
            traits: sources.traits,
            probe: Probe::new(sizes.collect(), structs(types), &analysis.member_names),
            analysis,
            symbols: sources.variants,
        })
    }

    fn raw(
        unit: &'a Unit,
        spec: &RawSpec,
        analysis: Analysis,
        includes: &Includes,
        files: &str,
    ) -> std::result::Result<Self, String> {
        if let (RawSource::File(path), []) = (&spec.source, &includes.own[..]) {
            return Err(format!("cannot read `{path}`: the path starts at the package's root"));
        }
        let cuda =
            kernsmith_templates::render_raw(spec, &analysis).map_err(|error| error.to_string())?;
        let types = spec.variants().map(|(kernel, types)| {
            kernel.params.iter().map(|param| param.ty.resolve(types)).collect()
        });
        let headers = kernsmith_templates::headers_for(&format!("{cuda}\n{files}"));
        // A struct may also be defined in a header of ours, as the sorts' are.
        let ours = Vec::from_iter(headers.iter().map(|one| (Path::new(&one.path), &*one.text)));
        let members = &analysis.member_names | &unit.analysis(&ours).member_names;
        Ok(Self {
            unit,
            includes: includes.clone(),
            headers,
            cuda,
            host: None,
            included: String::new(),
            symbols: Vec::new(),
            raw_functions: spec.variants().map(|(kernel, _)| kernel.fragment(None)).collect(),
            variants: spec.variants().count(),
            entries: EntrySet::default(),
            traits: Traits::default(),
            probe: Probe::new(Vec::new(), structs(types), &members),
            analysis,
        })
    }

    pub(crate) fn passes(&self) -> Passes {
        let files = self.includes.own.iter().map(|file| &file.text[..]);
        let code: Vec<_> = files.chain([&self.cuda[..]]).collect();
        Passes::of(&code, self.unit.options(), &self.analysis, &self.headers)
    }

    /// A guess at the time that nvcc takes, to start the longest first.
    pub(crate) fn weight(&self) -> usize {
        self.variants * self.entries.iter().count().max(1)
    }

    /// A flag for either compiler that skips what the unit cannot use.
    ///
    /// It is the include guard of libstdc++'s special functions, such as `std::beta`. With the
    /// headers that they bring in, they are a quarter of the time that an empty kernel takes.
    /// `ambient` has the flags that the compiler gets from the environment, which may ask for them.
    pub(crate) fn shortcut(&self, ambient: &str) -> Option<&'static str> {
        let wanted = self.analysis.uses_std || ambient.contains("__STDCPP_WANT_MATH_SPEC_FUNCS__");
        (!wanted).then_some("-D_GLIBCXX_BITS_SPECFUN_H")
    }

    /// Stands for the GPU code, whichever toolkit compiles it and wherever.
    pub(crate) fn cuda_digest(&self) -> String {
        let options = self.unit.options().iter().map(String::as_str);
        portable_digest([&self.cuda[..], &self.included].into_iter().chain(options))
    }

    /// The cache's entry under `key`, or else what `compile` makes of the files that were hashed.
    pub(crate) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        cache: &Cache,
        key: &str,
        compile: impl FnOnce() -> Result<Outcome<T>>,
    ) -> Result<Outcome<T>> {
        cache.get_or_make(key, || {
            let entry = compile()?;
            if !self.includes.are_current(self.unit) {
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
