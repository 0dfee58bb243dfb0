//! Which GPUs to compile for, and in how few passes.

use std::collections::BTreeMap;
use std::process::Command;

use kernsmith_abi::{Entry, EntrySet};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::passes::{MILESTONES, Passes};
use crate::settings::variable;
use crate::tool;

/// Tegra's generation, which only sits beside Arm processors.
const ARM_ONLY_MAJOR: u32 = 11;
/// The oldest architecture with the atomics and half-precision instructions that kernels use.
pub(super) const OLDEST_DEFAULT: u32 = 70;
const HOPPER: u32 = 90;

/// The contents of a fatbin.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Archs {
    /// The architectures that get machine code, ascending. Never empty.
    pub cubins: Vec<u32>,
    /// The architecture that also gets PTX.
    pub ptx: Option<u32>,
    /// The `a` or `f` of those that may use instructions which later GPUs lack.
    suffixes: BTreeMap<u32, char>,
}

impl Archs {
    /// Follows `KERNSMITH_ARCHS`, or else takes one architecture of each generation.
    pub(super) fn choose(known: &[u32], release: (u32, u32), arm: bool) -> Result<Self> {
        let value = variable("KERNSMITH_ARCHS").unwrap_or("all-major".to_owned());
        Self::parse(&value, known, arm).map_err(|problem| {
            let known: Vec<_> = known.iter().map(u32::to_string).collect();
            let (major, minor) = release;
            let problem = format!("{problem}; nvcc {major}.{minor} has {}", known.join(", "));
            Error::Setting { variable: "KERNSMITH_ARCHS", value, problem }
        })
    }

    fn parse(list: &str, known: &[u32], arm: bool) -> std::result::Result<Self, String> {
        let wanted = |arch: &u32| *arch >= OLDEST_DEFAULT && (arm || arch / 10 != ARM_ONLY_MAJOR);
        let all: Vec<_> = known.iter().copied().filter(wanted).collect();
        let mut archs = Self::default();
        let list = list.to_lowercase();
        let entries = list.split(|next: char| next.is_whitespace() || ",;\"'[]".contains(next));
        for entry in entries.filter(|entry| !entry.is_empty()) {
            let (name, with_ptx) =
                entry.strip_suffix("+ptx").map_or((entry, false), |name| (name, true));
            let named = match name {
                "native" => native()?,
                "all" => all.clone(),
                // A cubin runs on the later GPUs of its generation, so the lowest covers them all.
                "all-major" => all.chunk_by(|a, b| a / 10 == b / 10).map(|same| same[0]).collect(),
                _ => vec![archs.parse_one(name)?],
            };
            if let Some(arch) = named.iter().find(|arch| !known.contains(arch)) {
                return Err(format!("this toolkit cannot compile for {arch}"));
            }
            if let Some(&newest) = named.iter().max().filter(|_| with_ptx)
                && archs.ptx.replace(newest).is_some_and(|other| other != newest)
            {
                return Err("only one architecture can have `+ptx`".to_owned());
            }
            archs.cubins.extend(named);
        }
        if let Some(arch) = archs.ptx.filter(|arch| archs.suffixes.contains_key(arch)) {
            let name = archs.name(arch);
            return Err(format!("no later GPU can use the PTX of {name}: write `{arch}+ptx`"));
        }
        archs.cubins.sort_unstable();
        archs.cubins.dedup();
        if archs.cubins.is_empty() { Err("the list is empty".to_owned()) } else { Ok(archs) }
    }

    /// Parses one architecture as nvcc, CMake or PyTorch spells it, and notes its suffix.
    fn parse_one(&mut self, name: &str) -> std::result::Result<u32, String> {
        let bare = name.trim_start_matches("compute").trim_end_matches("-real");
        let suffix = bare.chars().last().filter(|last| matches!(last, 'a' | 'f'));
        let arch = number(&bare[..bare.len() - suffix.map_or(0, char::len_utf8)]);
        let oldest = suffix.map_or(0, |suffix| if suffix == 'a' { 90 } else { 100 });
        let arch = arch.filter(|&arch| arch >= oldest).ok_or_else(|| {
            format!(
                "`{name}` is not an architecture: write `90`, `80,90`, `90+ptx`, `native` or `all`"
            )
        })?;
        self.suffixes.extend(suffix.map(|suffix| (arch, suffix)));
        Ok(arch)
    }

    /// The same for a unit with these entry points. `wgmma` needs `sm_90a`, which every GPU that
    /// `sm_90` serves can run.
    pub(crate) fn for_entries(&self, entries: EntrySet) -> Self {
        let mut archs = self.clone();
        archs.suffixes.extend(entries.contains(Entry::TensorHopper).then_some((HOPPER, 'a')));
        archs
    }

    /// What nvcc calls `arch`, after `sm_` or `compute_`.
    pub(crate) fn name(&self, arch: u32) -> String {
        self.suffixes.get(&arch).map_or(arch.to_string(), |suffix| format!("{arch}{suffix}"))
    }

    /// The architectures of each pass of the front end, which compiles for the first of them.
    pub(crate) fn groups(&self, passes: &Passes) -> Vec<&[u32]> {
        let share = |&a: &u32, &b: &u32| {
            // PTX that is kept must come straight from the front end.
            let keeps_ptx = self.ptx.is_some_and(|ptx| ptx == b || !is_one_era(a, b));
            let is_specific = [a, b].iter().any(|arch| self.suffixes.contains_key(arch));
            passes.share(a, b) && !keeps_ptx && !is_specific
        };
        self.cubins.chunk_by(share).collect()
    }

    /// The flag that compiles one source or PTX for all of `group`.
    pub(crate) fn flag(&self, group: &[u32]) -> String {
        let first = format!("compute_{}", self.name(group[0]));
        let cubins = group.iter().map(|&arch| format!("sm_{}", self.name(arch)));
        let keeps_ptx = self.ptx == Some(group[0]) && !self.suffixes.contains_key(&group[0]);
        let code: Vec<_> = cubins.chain(keeps_ptx.then(|| first.clone())).collect();
        format!("--generate-code=arch={first},code=[{}]", code.join(","))
    }

    /// The flag for PTX that needs a pass of its own, since later GPUs could not use its cubin's.
    pub(super) fn portable_ptx_flag(&self) -> Option<String> {
        let arch = self.ptx.filter(|arch| self.suffixes.contains_key(arch))?;
        Some(format!("--generate-code=arch=compute_{arch},code=[compute_{arch}]"))
    }
}

/// Whether `ks/ptx.cuh` chooses alike for both.
pub(super) fn is_one_era(a: u32, b: u32) -> bool {
    MILESTONES.iter().all(|&milestone| (a >= milestone) == (b >= milestone))
}

/// Parses `90`, `sm_90`, `sm90` or `9.0`.
pub(super) fn number(name: &str) -> Option<u32> {
    name.trim().trim_start_matches("sm").trim_start_matches('_').replace('.', "").parse().ok()
}

fn native() -> std::result::Result<Vec<u32>, String> {
    let query = ["--query-gpu=compute_cap", "--format=csv,noheader"];
    let listed = tool::run(Command::new("nvidia-smi").args(query));
    let listed = listed.map_err(|error| format!("there is no GPU to ask, as {error}"))?;
    Ok(listed.lines().filter_map(number).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUDA_13: &[u32] = &[75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121];

    fn parse(list: &str) -> Archs {
        Archs::parse(list, CUDA_13, false).unwrap()
    }

    #[test]
    fn the_default_is_the_lowest_of_each_generation() {
        let default = |known, arm| Archs::parse("all-major", known, arm).unwrap().cubins;
        assert_eq!(default(CUDA_13, false), [75, 80, 90, 100, 120]);
        assert_eq!(default(CUDA_13, true), [75, 80, 90, 100, 110, 120]);
        assert_eq!(default(&[90, 130, 132, 140], false), [90, 130, 140]);
    }

    #[test]
    fn lists_take_the_spellings_of_nvcc_cmake_and_pytorch() {
        let archs = parse("sm_90+PTX, 8.6;80,80");
        assert_eq!((archs.cubins, archs.ptx), (vec![80, 86, 90], Some(90)));
        for hopper in ["90a", "SM_90A", "9.0a", "compute_90", "sm90", "90-real", "\"90\"\r"] {
            assert_eq!(parse(hopper).cubins, [90], "{hopper}");
        }
        assert_eq!(parse("ALL").cubins, [75, 80, 86, 87, 88, 89, 90, 100, 103, 120, 121]);
        assert_eq!(parse("all-major+ptx").ptx, Some(120));
        for bad in ["91", "hopper", ",", "80+ptx,90+ptx", "80a", "90f", "90a+ptx", "a", "é"] {
            assert!(Archs::parse(bad, CUDA_13, false).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_a_unit_with_wgmma_gets_sm_90a_and_its_ptx_stays_portable() {
        let archs = parse("80,90+ptx");
        assert_eq!(archs.for_entries(EntrySet::default().with(Entry::Tensor)), archs);
        assert_eq!(archs.portable_ptx_flag(), None);
        let archs = archs.for_entries(EntrySet::default().with(Entry::TensorHopper));
        assert!(archs.flag(&[90]).ends_with("=compute_90a,code=[sm_90a]"));
        assert!(archs.portable_ptx_flag().unwrap().ends_with("=compute_90,code=[compute_90]"));
    }

    #[test]
    fn architectures_share_passes_where_the_code_allows() {
        let flags = |list, passes| {
            let archs = parse(list);
            let flags: Vec<_> =
                archs.groups(&passes).iter().map(|group| archs.flag(group)).collect();
            flags.join(" ").replace("--generate-code=arch=", "")
        };
        let split_at = |archs: &[u32]| Passes::SplitAt(archs.iter().copied().collect());
        assert_eq!(flags("75,80,90", split_at(&[])), "compute_75,code=[sm_75,sm_80,sm_90]");
        assert_eq!(
            flags("75,86,90", split_at(&[80])),
            "compute_75,code=[sm_75] compute_86,code=[sm_86,sm_90]"
        );
        assert_eq!(
            flags("90,100", Passes::OnePerArch),
            "compute_90,code=[sm_90] compute_100,code=[sm_100]"
        );
        assert_eq!(
            flags("90a,100", split_at(&[])),
            "compute_90a,code=[sm_90a] compute_100,code=[sm_100]"
        );
        assert_eq!(
            flags("80,90,100+ptx", split_at(&[])),
            "compute_80,code=[sm_80] compute_90,code=[sm_90] compute_100,code=[sm_100,compute_100]"
        );
    }
}
