//! Runs a compiler, and tells its verdict on the code from a failure of its own.

use std::ffi::OsStr;
use std::process::{Command, ExitStatus, Output, Stdio};

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};

/// Signs that a compiler failed for a reason that the next run may not share.
const ACCIDENTS: &[&str] = &[
    "died with status",
    "signal terminated program",
    "due to signal",
    "internal compiler error",
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Permission denied",
    "Too many open files",
    "out of memory",
    "memory exhausted",
    "Cannot allocate memory",
    "Memory allocation failure",
    "Could not open output file",
];

/// A program with the arguments and variables that every run of it takes.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Tool {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Tool {
    pub(crate) fn new(command: &Command) -> Self {
        let text = |text: &OsStr| text.to_string_lossy().into_owned();
        // `cc` copies in the whole environment, which must neither be saved nor enter a key.
        let variables = command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .filter(|&(name, value)| std::env::var_os(name).as_deref() != Some(value));
        Self {
            program: text(command.get_program()),
            args: command.get_args().map(text).collect(),
            variables: variables.map(|(name, value)| (text(name), text(value))).collect(),
        }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(self.variables.iter().cloned());
        command
    }
}

/// What a compiler printed, and whether it accepted the code.
pub(crate) type Verdict = std::result::Result<String, String>;

/// Runs a compiler.
pub(crate) fn judge(command: &mut Command) -> Result<Verdict> {
    let (status, log) = capture(command)?;
    if status.success() {
        return Ok(Ok(log));
    }
    // A shell reports a child's signal as a status above 128; ptxas exits with 255 on any error.
    let signalled = status.code().is_none_or(|code| (129..255).contains(&code));
    // Indented lines quote the source, which may hold any words.
    let mut messages = log.lines().filter(|line| !line.starts_with(' '));
    let accident = messages.any(|line| ACCIDENTS.iter().any(|sign| line.contains(sign)));
    if signalled || accident || Diagnostic::parse(&log).is_empty() {
        return Err(failure(command, format!("failed ({status}):\n{}", log.trim_end())));
    }
    Ok(Err(log))
}

/// Runs a program that has no reason to fail, and returns what it printed.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    match capture(command)? {
        (status, log) if status.success() => Ok(log),
        (status, log) => Err(failure(command, format!("failed ({status}):\n{}", log.trim_end()))),
    }
}

/// Runs a program, whatever becomes of it.
pub(crate) fn output(command: &mut Command) -> Result<Output> {
    // Diagnostics are parsed, so they must be in English.
    let output = command.env("LC_ALL", "C").stdin(Stdio::null()).output();
    output.map_err(|error| failure(command, format!("cannot be run: {error}")))
}

fn capture(command: &mut Command) -> Result<(ExitStatus, String)> {
    let Output { status, stdout, stderr } = output(command)?;
    Ok((status, String::from_utf8_lossy(&[stdout, stderr].concat()).into()))
}

pub(crate) fn failure(command: &Command, problem: String) -> Error {
    Error::Tool { program: command.get_program().to_string_lossy().into_owned(), problem }
}
