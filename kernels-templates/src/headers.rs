//! The headers that a source needs. A kernel is rebuilt only when one of its own changes.

use std::collections::BTreeMap;

/// Each header's path and text.
const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// A header, to be written under a folder on the include path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The path that includes it.
    pub path: String,
    /// Its text.
    pub text: String,
}

/// Every header of ours that `source` includes, directly or not, sorted by path.
pub fn headers_for(source: &str) -> Vec<Header> {
    let mut found = BTreeMap::new();
    collect(source, &mut found);
    found.into_iter().map(|(path, text)| Header { path, text }).collect()
}

fn collect(source: &str, found: &mut BTreeMap<String, String>) {
    for path in ours_in(source) {
        if !found.contains_key(path)
            && let Some(text) = text_of(path)
        {
            found.insert(path.to_owned(), text.clone());
            collect(&text, found);
        }
    }
}

/// The paths under `ks/` that `source` includes, which we always write on a line of their own.
fn ours_in(source: &str) -> impl Iterator<Item = &str> {
    let paths =
        source.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next());
    paths.filter(|path| path.starts_with("ks/"))
}

fn text_of(path: &str) -> Option<String> {
    let written = EMBEDDED.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).into());
    written.or_else(|| {
        kernsmith_abi::HEADERS.iter().find(|header| header.path == path).map(|header| header.text())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_include_of_ours_resolves() {
        for (name, text) in EMBEDDED {
            for path in kernsmith_syntax::cpp::includes(text).filter(|p| p.starts_with("ks/")) {
                let is_found = ours_in(text).any(|found| found == path);
                assert!(is_found && text_of(path).is_some(), "{name} includes {path}");
            }
        }
    }

    #[test]
    fn only_what_is_included_is_listed() {
        let headers = headers_for("#include <math.h>\n#include \"ks/faults.cuh\"\n");
        let paths: Vec<_> = headers.iter().map(|header| &header.path).collect();
        assert_eq!(paths, ["ks/abi/call.cuh", "ks/base.cuh", "ks/faults.cuh"]);
    }
}
