//! `cargo kernsmith cache`.

use std::io::Write;

use bytesize::ByteSize;
use kernsmith_build::__private::{Cache, CacheFolder, Usage};

use crate::Result;
use crate::packages::Packages;

pub(crate) fn show(out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "{}", describe(&locate()?))?)
}

pub(crate) fn clear(out: &mut dyn Write) -> Result<()> {
    for (folder, usage) in in_use(&locate()?) {
        folder.clear()?;
        writeln!(out, "Removed {} from {}", amount(&usage), folder.0.display())?;
    }
    Ok(())
}

pub(crate) fn describe(cache: &Cache) -> String {
    let limit = ByteSize(cache.limit);
    let line = |(folder, usage): (CacheFolder, Usage)| {
        format!("{}: {}; the limit is {limit}", folder.0.display(), amount(&usage))
    };
    in_use(cache).map(line).collect::<Vec<_>>().join("\n")
}

fn locate() -> Result<Cache> {
    let mut cache = Cache::from_settings()?;
    cache.target = Packages::here().and_then(|packages| packages.target_folder());
    Ok(cache)
}

/// The first folder, and any that has stood in for it.
fn in_use(cache: &Cache) -> impl Iterator<Item = (CacheFolder, Usage)> {
    cache.folders().into_iter().enumerate().filter_map(|(index, folder)| {
        let usage = folder.usage();
        (index == 0 || usage.entries > 0).then_some((folder, usage))
    })
}

fn amount(usage: &Usage) -> String {
    let entries = if usage.entries == 1 { "entry" } else { "entries" };
    format!("{} in {} {entries}", ByteSize(usage.bytes), usage.entries)
}
