//! Has a compiler's preprocessor say which files it reads.
//!
//! Its line markers do so even for code that it rejects, which a dependency file need not, and they
//! tell the system's headers from the user's.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::includes::Reads;
use crate::tool;

/// What a preprocessor read.
pub(crate) struct Listed {
    pub(crate) reads: Reads,
    /// It did not stop early for want of a file, or by an accident.
    pub(crate) is_complete: bool,
}

/// Runs `command` up to the end of preprocessing. The files under `staged` are kernsmith's own.
pub(crate) fn list(command: &mut Command, staged: &Path) -> Result<Listed> {
    let output = tool::output(command.arg("-E"))?;
    let errors = Diagnostic::parse(&String::from_utf8_lossy(&output.stderr));
    let is_rejected = !errors.is_empty() && !errors.iter().any(Diagnostic::is_missing_file);

    let mut reads = Reads::default();
    let mut toolkit = None;
    for (path, is_system) in String::from_utf8_lossy(&output.stdout).lines().filter_map(entered) {
        // nvcc includes this first. Its version stands for all of its headers.
        if toolkit.is_none() && path.is_absolute() && path.ends_with("cuda_runtime.h") {
            toolkit = path.parent().map(Path::to_owned).filter(|_| !is_system);
        }
        if path.is_relative() {
            reads.own.insert(path.components().filter(|&part| part != Component::CurDir).collect());
        } else if toolkit.as_ref().is_none_or(|folder| !path.starts_with(folder)) {
            // `#include "../name"` may lead out of the staged folder.
            let real = path.starts_with(staged).then(|| fs::canonicalize(&path).ok()).flatten();
            let is_ours =
                |real: &PathBuf| fs::canonicalize(staged).is_ok_and(|at| real.starts_with(at));
            if !real.as_ref().is_some_and(is_ours) {
                reads.outside.insert(real.unwrap_or(path), is_system);
            }
        }
    }
    Ok(Listed { reads, is_complete: output.status.success() || is_rejected })
}

/// The file that a line such as `# 1 "name.h" 1 3` enters, and whether it is a system header.
fn entered(line: &str) -> Option<(PathBuf, bool)> {
    let (quoted, flags) = line.strip_prefix("# 1 \"")?.rsplit_once("\" 1")?;
    let is_file = !quoted.starts_with('<') && flags.split(' ').all(|flag| flag.len() <= 1);
    is_file.then(|| (unescape(quoted).into(), flags.contains('3')))
}

/// GCC escapes quotes and backslashes. Clang also writes what is not ASCII in octal.
fn unescape(quoted: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, tail) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, tail)
            }
            [b'\\', b'n', tail @ ..] => (b'\n', tail),
            [b'\\', b't', tail @ ..] => (b'\t', tail),
            [b'\\', byte, tail @ ..] | [byte, tail @ ..] => (*byte, tail),
            [] => return String::from_utf8_lossy(&bytes).into(),
        };
        bytes.push(byte);
        rest = tail;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markers_that_enter_a_file_count() {
        assert_eq!(entered(r#"# 1 "/usr/a.h" 1 3 4"#), Some(("/usr/a.h".into(), true)));
        let odd = entered(r#"# 1 "cr\303\242te/a \"b\" 1\\.h" 1"#);
        assert_eq!(odd, Some(("crâte/a \"b\" 1\\.h".into(), false)));
        for line in [r#"# 1 "ks-user/0/body""#, r#"# 1 "a.h" 2"#, r#"# 1 "<built-in>" 1"#, "x"] {
            assert_eq!(entered(line), None, "{line}");
        }
    }
}
