//! Reads the options that a declaration gives to nvcc.

pub(crate) use kernsmith_syntax::options::pre_included;
use kernsmith_syntax::options::{for_nvcc, values};

const FOLDERS: &[&str] = &["-I", "--include-path", "-isystem", "--system-include"];
const FOR_HOST_COMPILER: &[&str] = &["-Xcompiler", "--compiler-options"];

/// The starts of options that stand for any others.
const OPAQUE: &[&str] = &["-optf", "--options-file", "-forward-unknown", "--forward-unknown"];
/// The starts of the host compiler's options that can lead it to a header.
const HOST_SEARCHES: &[&str] = &["-I", "-i", "--include", "--imacros", "-Xpreprocessor", "@"];

/// The folders in which both compilers look for headers.
pub(crate) fn folders(options: &[String]) -> Vec<&str> {
    values(options, FOLDERS)
}

/// Whether a multiply and an add may be fused, which the host follows too. The last word stands.
pub(crate) fn fuses(options: &[String]) -> bool {
    values(options, &["-fmad", "--fmad"]).last() != Some(&"false")
}

/// Whether all are known to mean the same where nvcc first writes PTX, and then assembles it.
pub(crate) fn suit_ptx(options: &[String]) -> bool {
    let starts = ["-D", "-U", "-I", "--use_fast_math", "-use_fast_math", "--fmad=", "-fmad="];
    for_nvcc(options).iter().all(|option| starts.iter().any(|start| option.starts_with(start)))
}

/// Refuses an option that could bring in a file which no edit would rebuild.
pub(crate) fn check(options: &[String]) -> Result<(), String> {
    let starts =
        |option: &str, starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
    let opaque = options.iter().map(String::as_str).find(|option| starts(option, OPAQUE));
    let mut passed_on = values(options, FOR_HOST_COMPILER).into_iter();
    match opaque
        .or_else(|| passed_on.find(|&option| option == "-Wp" || starts(option, HOST_SEARCHES)))
    {
        Some(option) => Err(format!(
            "`{option}` in `options` hides which files the kernel reads: name folders with nvcc's \
             own `-I` or `-isystem`, and headers with `--pre-include`"
        )),
        None => Ok(()),
    }
}

/// The user's options with one `-std`: theirs if it is newer than the headers need.
pub(crate) fn with_standard(options: &[String]) -> Vec<String> {
    let mut standard = "c++17";
    let mut kept = Vec::new();
    let options = for_nvcc(options);
    let mut options = options.iter();
    while let Some(option) = options.next() {
        let value = match option.trim_start_matches('-').strip_prefix("std") {
            Some("") => options.next().map(String::as_str),
            joined => joined.and_then(|rest| rest.strip_prefix('=')),
        };
        match value {
            Some(newer) if newer.starts_with("c++2") => standard = newer,
            Some(_) => {}
            None => kept.push(option.clone()),
        }
    }
    kept.push(format!("-std={standard}"));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(options: &str) -> Vec<String> {
        options.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn folders_and_headers_are_found_in_every_spelling() {
        let options = split(
            "-Ia,b -I c -I=d --include-path=e -isystem f,g --system-include=\"h\" -DN=1 \
             -include x.h --pre-include=y.h,z.h -I",
        );
        assert_eq!(folders(&options), ["a", "b", "c", "d", "e", "f", "g", "h"]);
        assert_eq!(pre_included(&options), ["x.h", "y.h", "z.h"]);
        assert_eq!(check(&options), Ok(()));
    }

    #[test]
    fn fusing_is_forbidden_in_every_spelling() {
        for options in ["--fmad=false", "-fmad=false", "--use_fast_math --fmad false"] {
            assert!(!fuses(&split(options)), "{options}");
        }
        assert!(fuses(&split("-fmad=false -fmad=true")) && fuses(&[]));
    }

    #[test]
    fn options_that_hide_files_are_refused() {
        for options in [
            "-optf more",
            "-Xcompiler -Ia",
            "-Xcompiler -Wp,-MD",
            "--compiler-options=-O2,-include,x.h",
        ] {
            assert!(check(&split(options)).is_err(), "{options}");
        }
        assert_eq!(check(&split("-Xcompiler -O2,-Wpedantic -Ia")), Ok(()));
    }
}
