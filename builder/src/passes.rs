//! How far architectures may share one pass of nvcc's front end, which is most of its time.

use std::collections::BTreeSet;

use kernsmith_syntax::Analysis;
use kernsmith_templates::Header;

use crate::options;

/// The architectures at which `KS_PTX_SINCE` can choose, and at which CUDA's headers gain most.
pub(crate) const MILESTONES: [u32; 2] = [80, 90];

const MACRO: &str = "__CUDA_ARCH__";
/// CUDA's headers whose code depends on the architecture, of those that the analysis lets pass.
const HALF_HEADERS: [&str; 2] = ["cuda_fp16.h", "cuda_bf16.h"];

#[derive(Clone)]
pub(crate) enum Passes {
    /// A new pass begins at each of these architectures.
    SplitAt(BTreeSet<u32>),
    /// For code that may tell any two apart.
    OnePerArch,
}

impl Passes {
    /// `code` is the unit's source, and the user's files that it includes.
    pub(crate) fn of(
        code: &[&str],
        options: &[String],
        analysis: &Analysis,
        headers: &[Header],
    ) -> Self {
        // The tests of this one do not apply to a shared pass.
        let headers = headers.iter().filter(|header| header.path != "ks/ptx.cuh");
        let headers: Vec<_> = headers.map(|header| header.text.as_str()).collect();
        let lines =
            headers.iter().filter(|text| text.contains(MACRO)).flat_map(|text| text.lines());
        let splits = lines.flat_map(splits).collect::<Option<BTreeSet<_>>>();
        let Some(mut splits) = splits.filter(|_| !analysis.reads_architecture) else {
            return Self::OnePerArch;
        };
        let names_halves = |text: &&str| HALF_HEADERS.iter().any(|name| text.contains(name));
        if code.iter().chain(&headers).any(names_halves) || !options::suit_ptx(options) {
            splits.extend(MILESTONES);
        }
        Self::SplitAt(splits)
    }

    /// Whether a pass for `first` also serves `later`.
    pub(crate) fn share(&self, first: u32, later: u32) -> bool {
        matches!(self, Self::SplitAt(splits) if splits.range(first + 1..=later).next().is_none())
    }
}

/// Where a line of kernsmith's headers tells architectures apart; `None` if that cannot be said.
fn splits(line: &str) -> impl Iterator<Item = Option<u32>> {
    let code = line.split("//").next().unwrap_or_default();
    let uses = code.match_indices(MACRO).filter(|&(at, _)| {
        let before = code[..at].trim_end_matches([' ', '(']);
        !["defined", "ifdef", "ifndef"].iter().any(|word| before.ends_with(word))
    });
    uses.map(|(at, _)| {
        let rest = code[at + MACRO.len()..].trim_start();
        let number = rest.strip_prefix(">=").or(rest.strip_prefix('<'))?.trim_start();
        let digits = number.split(|next: char| !next.is_ascii_digit()).next()?;
        digits.parse::<u32>().ok().map(|number| number.div_ceil(10))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_splits_passes_where_it_compares_the_architecture() {
        let splits = |line| splits(line).collect::<Vec<_>>();
        assert_eq!(splits("#ifdef __CUDA_ARCH__ // not __CUDA_ARCH__ == 800"), []);
        assert_eq!(splits("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900"), [Some(90)]);
        assert_eq!(
            splits("#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000"),
            [Some(80), Some(100)]
        );
        for line in ["#if __CUDA_ARCH__ == 900", "#if 900 <= __CUDA_ARCH__", "f(__CUDA_ARCH__)"] {
            assert_eq!(splits(line), [None], "{line}");
        }
    }
}
