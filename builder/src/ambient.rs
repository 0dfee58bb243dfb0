//! Flags from the environment, such as `CXXFLAGS`, are meant for every C++ file on the machine.
//! Those that would change a kernel's results, its types or its diagnostics are left out.

/// The starts of such flags of GCC and Clang.
const HOST: &[&str] = &[
    "-O",
    "-fapprox-func",
    "-fassociative-math",
    "-fdenormal-fp-math",
    "-fexcess-precision",
    "-ffast-math",
    "-ffinite-math-only",
    "-ffp-model",
    "-fno-honor-",
    "-fno-signed-",
    "-fpack-struct",
    "-freciprocal-math",
    "-fshort-enums",
    "-fsingle-precision-constant",
    "-ftrapv",
    "-funsafe-math-optimizations",
    "-funsigned-char",
    "-mdaz-ftz",
    "-mfpmath=387",
    "-mrecip",
    "-pedantic",
];

/// Such options of nvcc, without their dashes, and whether each takes a value.
const NVCC: &[(&str, bool)] = &[
    ("use_fast_math", false),
    ("use-fast-math", false),
    ("ftz", true),
    ("prec-div", true),
    ("prec-sqrt", true),
    ("fmad", true),
    ("Werror", true),
];

pub(crate) fn suits_host(flag: &str) -> bool {
    let is_passed_on = ["-Wa,", "-Wl,", "-Wp,"].iter().any(|start| flag.starts_with(start));
    let is_warning = flag == "-w" || flag.starts_with("-W") && !is_passed_on;
    !is_warning && !HOST.iter().any(|start| flag.starts_with(start))
}

/// What remains of `NVCC_PREPEND_FLAGS` or `NVCC_APPEND_FLAGS`.
pub(crate) fn for_nvcc(flags: &str) -> String {
    let (mut kept, mut words) = (Vec::new(), flags.split_whitespace());
    while let Some(word) = words.next() {
        let name = word.trim_start_matches('-').split('=').next().unwrap_or_default();
        match NVCC.iter().find(|(known, _)| word.starts_with('-') && *known == name) {
            Some((_, true)) if !word.contains('=') => drop(words.next()),
            Some(_) => {}
            None => kept.push(word),
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_that_change_results_are_left_out() {
        let flags = "-Ofast -march=x86-64-v3 -ffast-math -Werror -Wp,-DA -fno-honor-nans -g";
        let kept: Vec<_> = flags.split(' ').filter(|flag| suits_host(flag)).collect();
        assert_eq!(kept, ["-march=x86-64-v3", "-Wp,-DA", "-g"]);
        let flags = "--use_fast_math -ccbin g++ -ftz true --prec-div=false -lineinfo";
        assert_eq!(for_nvcc(flags), "-ccbin g++ -lineinfo");
    }
}
