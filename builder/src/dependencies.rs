//! Settles which files a unit includes, before anything is looked up under their hash.
//!
//! Only a compiler knows: a macro may name a header. Its answer is cached with the state of the
//! files that it lists, and holds for as long as they stay the same.

use std::hash::Hash;

use kernsmith_syntax::Unit;

use crate::cache::Entry;
use crate::config::{Config, Cuda};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::includes::{Includes, Reads};
use crate::preprocess::Listed;
use crate::settings::variable;
use crate::source::Source;
use crate::{options, prebuilt};

/// The variables that add to a preprocessor's search path.
pub(crate) const VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// How often to ask a compiler whose list keeps changing. It grows where a file that it found needs
/// one of kernsmith's headers, which is only then put in its way.
const ROUNDS: usize = 8;

/// The files that `unit` includes on any device.
pub(crate) fn find(config: &Config, unit: &Unit) -> Result<Includes> {
    let named = Includes::read(unit, &config.root, Reads::default());
    let includes_files =
        unit.analysis(&[]).includes_files || !options::folders(unit.options()).is_empty();

    let mut reads = Reads::default();
    let host = &config.host;
    if matches!(unit, Unit::Generated(_)) && (includes_files || adds_files(&host.flags())) {
        reads.extend(ask(config, unit, &named, host, |source| host.list_files(source))?);
    }
    match &config.cuda {
        Cuda::Toolkit { nvcc, archs, .. } if includes_files || adds_files(nvcc.flags()) => {
            let list = |source: &Source| nvcc.list_files(archs, source);
            reads.extend(ask(config, unit, &named, &(nvcc, archs), list)?);
        }
        Cuda::Prebuilt { images, .. } => reads.own.extend(prebuilt::files(images, unit, &named)),
        _ => {}
    }
    Ok(Includes::read(unit, &config.root, reads))
}

/// Whether flags from the environment have every unit include something.
fn adds_files(flags: &str) -> bool {
    flags.contains("-include") || flags.contains("-imacros")
}

fn ask(
    config: &Config,
    unit: &Unit,
    named: &Includes,
    compiler: &impl Hash,
    list: impl Fn(&Source) -> Result<Listed>,
) -> Result<Reads> {
    let read = |reads: &Reads| Includes::read(unit, &config.root, reads.clone());
    // The source is not in the key, as rendering it would slow every expansion.
    let key = digest(&(&config.version, compiler, VARIABLES.map(variable), unit, named));
    if let Some(Entry { report: (reads, state), .. }) = config.cache.get::<(Reads, String)>(&key)
        && digest(&read(&reads)) == state
    {
        return Ok(reads);
    }

    let mut known = named.clone();
    for _ in 0..ROUNDS {
        // What cannot be rendered is reported when it is to be compiled.
        let Ok(source) = Source::render(unit, known) else { return Ok(Reads::default()) };
        let Listed { reads, is_complete } = list(&source)?;
        known = read(&reads);
        if known.own == source.includes.own {
            if is_complete {
                let report = (reads.clone(), digest(&known));
                config.cache.put(&key, &Entry { report, bytes: Vec::new() })?;
            }
            return Ok(reads);
        }
    }
    Err(Error::Edited { kernel: unit.name().to_owned() })
}
