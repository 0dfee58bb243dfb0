//! Which GPUs to compile for, and in how few passes.

use std::process::Command;

use serde::{Deserialize, Serialize};

use super::Nvcc;
use crate::config::variable;
use crate::error::{Error, Result};
use crate::tool;

/// Tegra's generation, which only sits beside Arm processors.
const ARM_ONLY_MAJOR: u32 = 11;
/// The oldest architecture with the atomics and half-precision instructions that kernels use.
pub(super) const OLDEST_DEFAULT: u32 = 70;

/// The contents of a fatbin.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Archs {
    /// The architectures that get machine code, ascending. Never empty.
    pub cubins: Vec<u32>,
    /// The architecture that also gets PTX.
    pub ptx: Option<u32>,
}

/// How far architectures may share one pass of nvcc's front end, which is half of its time.
#[derive(Clone, Copy)]
pub(crate) enum Passes {
    /// One before Hopper, and one from it on.
    Fewest,
    /// Also one for Ampere, where bfloat16 became native.
    SplitAtAmpere,
    /// For code that compares `__CUDA_ARCH__` with a number.
    OnePerArch,
}

impl Archs {
    /// Follows `KERNSMITH_ARCHS`, or else takes one architecture of each generation.
    pub fn choose(nvcc: &Nvcc, arm: bool) -> Result<Self> {
        let Some(value) = variable("KERNSMITH_ARCHS") else {
            return Ok(Self::generations(&nvcc.archs, arm));
        };
        Self::parse(&value, &nvcc.archs).map_err(|problem| {
            let known: Vec<_> = nvcc.archs.iter().map(u32::to_string).collect();
            let (major, minor) = nvcc.release;
            let problem = format!("{problem}; nvcc {major}.{minor} has {}", known.join(", "));
            Error::Setting { variable: "KERNSMITH_ARCHS", value, problem }
        })
    }

    /// A cubin runs on the later GPUs of its generation, so the lowest of each covers them all.
    fn generations(known: &[u32], arm: bool) -> Self {
        let wanted = |arch: &u32| *arch >= OLDEST_DEFAULT && (arm || arch / 10 != ARM_ONLY_MAJOR);
        let mut cubins: Vec<_> = known.iter().copied().filter(wanted).collect();
        cubins.dedup_by_key(|arch| *arch / 10);
        Self { cubins, ptx: None }
    }

    fn parse(list: &str, known: &[u32]) -> std::result::Result<Self, String> {
        let mut archs = Self { cubins: Vec::new(), ptx: None };
        for entry in list.split([',', ';', ' ']).filter(|entry| !entry.is_empty()) {
            let entry = entry.to_lowercase();
            let (name, with_ptx) =
                entry.strip_suffix("+ptx").map_or((&entry[..], false), |name| (name, true));
            let named = match name {
                "native" => native()?,
                _ => vec![number(name).ok_or_else(|| {
                    format!(
                        "`{name}` is not an architecture: write `90`, `80,90`, `90+ptx` or `native`"
                    )
                })?],
            };
            for arch in named {
                if !known.contains(&arch) {
                    return Err(format!("this toolkit cannot compile for {arch}"));
                }
                if with_ptx && archs.ptx.replace(arch).is_some_and(|other| other != arch) {
                    return Err("only one architecture can have `+ptx`".to_owned());
                }
                archs.cubins.push(arch);
            }
        }
        archs.cubins.sort_unstable();
        archs.cubins.dedup();
        if archs.cubins.is_empty() { Err("the list is empty".to_owned()) } else { Ok(archs) }
    }

    /// The architectures of each pass of the front end, which compiles for the first of them.
    pub(crate) fn groups(&self, passes: Passes) -> impl Iterator<Item = &[u32]> {
        let pass = move |arch: u32| match passes {
            Passes::OnePerArch => arch,
            _ if arch >= 90 => 90,
            Passes::SplitAtAmpere if arch >= 80 => 80,
            _ => 0,
        };
        self.cubins.chunk_by(move |&a, &b| pass(a) == pass(b) && Some(b) != self.ptx)
    }

    pub(crate) fn flags(&self, passes: Passes) -> Vec<String> {
        let flag = |group: &[u32]| {
            let ptx =
                self.ptx.filter(|&arch| arch == group[0]).map(|arch| format!("compute_{arch}"));
            let code: Vec<_> = group.iter().map(|arch| format!("sm_{arch}")).chain(ptx).collect();
            format!("--generate-code=arch=compute_{},code=[{}]", group[0], code.join(","))
        };
        self.groups(passes).map(flag).collect()
    }
}

/// Parses `90`, `sm_90` or `9.0`.
pub(super) fn number(name: &str) -> Option<u32> {
    name.trim().trim_start_matches("sm_").replace('.', "").parse().ok()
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

    #[test]
    fn the_default_is_the_lowest_of_each_generation() {
        assert_eq!(Archs::generations(CUDA_13, false).cubins, [75, 80, 90, 100, 120]);
        assert_eq!(Archs::generations(CUDA_13, true).cubins, [75, 80, 90, 100, 110, 120]);
        assert_eq!(Archs::generations(&[90, 130, 132, 140], false).cubins, [90, 130, 140]);
    }

    #[test]
    fn lists_take_several_spellings() {
        let archs = Archs::parse("sm_90+PTX, 8.6;80,80", CUDA_13);
        assert_eq!(archs, Ok(Archs { cubins: vec![80, 86, 90], ptx: Some(90) }));
        for bad in ["91", "hopper", ",", "80+ptx,90+ptx"] {
            assert!(Archs::parse(bad, CUDA_13).is_err(), "{bad}");
        }
    }

    #[test]
    fn architectures_share_passes_where_the_code_allows() {
        let flags = |list, passes| {
            let flags = Archs::parse(list, CUDA_13).unwrap().flags(passes);
            flags.join(" ").replace("--generate-code=arch=", "")
        };
        assert_eq!(
            flags("75,80,90,100", Passes::Fewest),
            "compute_75,code=[sm_75,sm_80] compute_90,code=[sm_90,sm_100]"
        );
        assert_eq!(
            flags("75,80,86", Passes::SplitAtAmpere),
            "compute_75,code=[sm_75] compute_80,code=[sm_80,sm_86]"
        );
        assert_eq!(
            flags("90,100", Passes::OnePerArch),
            "compute_90,code=[sm_90] compute_100,code=[sm_100]"
        );
        assert_eq!(
            flags("90,100+ptx", Passes::Fewest),
            "compute_90,code=[sm_90] compute_100,code=[sm_100,compute_100]"
        );
    }
}
