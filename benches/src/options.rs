//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lexopt::prelude::*;

use crate::bench::Settings;
use crate::peers::python;
use crate::rows::{self, Row};

pub const USAGE: &str = "\
Runs kernsmith beside its peers, checks every result, and reports the ratios.

usage: scripts/bench [OPTION...] [FILTER...]

A FILTER picks the row of that name, or else all whose names contain it. With none, all rows run.

  --skip FILTER   leave out the rows whose names contain this
  --peers LIST    any of native, cupy, torch, torch.compile, cuda.compute, python (those four),
                  all (the default) and none, joined by commas. The device copy always runs
  --out FOLDER    where bench.json, bench.md and bench.svg go (default: target/bench)
  --docs FOLDER   also rewrite the tables of performance.md, and the chart, in this folder
  --from FILE     measure nothing, and report this bench.json; rows of later files replace earlier
  --once          call kernsmith once for each row, and no peer: for a profiler
  --small         shrink every row: to try the harness, and not for its figures
  --list          print the names of the rows
  --verbose       print each row's name as it starts
";

pub enum Command {
    Measure,
    Report(Vec<PathBuf>),
    List,
    Help,
}

pub struct Options {
    pub command: Command,
    pub settings: Settings,
    pub python_peers: Vec<&'static str>,
    pub out: PathBuf,
    pub docs: Option<PathBuf>,
    pub verbose: bool,
    filters: Vec<String>,
    skips: Vec<String>,
}

impl Options {
    pub fn from_env() -> Result<Self> {
        Self::parse(std::env::args_os().skip(1))
    }

    pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Self> {
        let mut options = Self {
            command: Command::Measure,
            settings: Settings { native_peers: true, ..Settings::default() },
            python_peers: python::PEERS.map(|(flag, _)| flag).to_vec(),
            out: "target/bench".into(),
            docs: None,
            verbose: false,
            filters: Vec::new(),
            skips: Vec::new(),
        };
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(filter) => options.filters.push(filter.string()?),
                Long("skip") => options.skips.push(parser.value()?.string()?),
                Long("peers") => options.choose_peers(&parser.value()?.string()?)?,
                Long("out") => options.out = parser.value()?.into(),
                Long("docs") => options.docs = Some(parser.value()?.into()),
                Long("from") => match &mut options.command {
                    Command::Report(files) => files.push(parser.value()?.into()),
                    command => *command = Command::Report(vec![parser.value()?.into()]),
                },
                Long("once") => options.settings.once = true,
                Long("small") => options.settings.small = true,
                Long("list") => options.command = Command::List,
                Long("verbose") => options.verbose = true,
                Long("help") | Short('h') => options.command = Command::Help,
                _ => bail!("{}; --help lists the options", argument.unexpected()),
            }
        }
        Ok(options)
    }

    fn choose_peers(&mut self, list: &str) -> Result<()> {
        let words: Vec<_> = list.split(',').collect();
        let flags = python::PEERS.map(|(flag, _)| flag);
        for word in &words {
            let known = ["native", "python", "all", "none"].contains(word) || flags.contains(word);
            ensure!(known, "there is no peer `{word}`; --help lists them");
        }
        let any = |names: &[&str]| names.iter().any(|name| words.contains(name));
        self.settings.native_peers = any(&["native", "all"]);
        self.python_peers =
            flags.into_iter().filter(|flag| any(&[flag, "python", "all"])).collect();
        Ok(())
    }

    /// The rows that the filters pick, in the order of the tables.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = rows::all()?;
        let mut picked = vec![self.filters.is_empty(); rows.len()];
        for filter in &self.filters {
            let exact = rows.iter().any(|row| row.name == *filter);
            let picks =
                |row: &Row| if exact { row.name == *filter } else { row.name.contains(filter) };
            ensure!(rows.iter().any(picks), "no row matches `{filter}`; --list names them");
            picked.iter_mut().zip(&rows).for_each(|(picked, row)| *picked |= picks(row));
        }
        let mut picked = picked.into_iter();
        rows.retain(|row| {
            picked.next() == Some(true) && !self.skips.iter().any(|skip| row.name.contains(skip))
        });
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(arguments: &[&str]) -> Result<Vec<String>> {
        Ok(Options::parse(arguments)?.rows()?.into_iter().map(|row| row.name).collect())
    }

    #[test]
    fn a_whole_name_picks_only_its_row() {
        assert_eq!(names(&["call/sum"]).unwrap(), ["call/sum"]);
        assert_eq!(names(&["call/sum-", "--skip", "1e6"]).unwrap(), ["call/sum-1e5"]);
    }

    #[test]
    fn a_filter_or_a_peer_that_names_nothing_is_an_error() {
        assert!(names(&["call/", "nonesuch"]).unwrap_err().to_string().contains("`nonesuch`"));
        assert!(names(&["--peers", "native,jax"]).unwrap_err().to_string().contains("`jax`"));
    }
}
