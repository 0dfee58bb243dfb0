//! Runs kernsmith beside its peers, checks every result, and reports the ratios.

mod bench;
mod contender;
mod data;
mod kernels;
mod options;
mod peers;
mod problem;
mod record;
mod report;
mod rows;
mod target;
mod timing;
mod verdict;
mod workload;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use kernsmith::Device;

use options::{Command, Options};
use record::Run;

fn main() -> ExitCode {
    match Options::from_env().and_then(|options| execute(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(options: &Options) -> Result<()> {
    match &options.command {
        Command::Help => print!("{}", options::USAGE),
        Command::List => options.rows()?.iter().for_each(|row| println!("{}", row.name)),
        Command::Report(files) => report::publish(&Run::load(files)?, options)?,
        Command::Measure => {
            let run = measure(options)?;
            report::publish(&run, options)?;
            let wrong = run.records.iter().filter(|record| record.ours().is_failure()).count();
            ensure!(wrong == 0, "kernsmith failed on {wrong} of {} rows", run.records.len());
        }
    }
    Ok(())
}

fn measure(options: &Options) -> Result<Run> {
    let rows = options.rows()?;
    let start = Instant::now();
    let device = Device::current()?;
    let mut settings = options.settings;
    if !settings.once {
        settings.copy_bytes_per_micro = peers::copy::bandwidth(&settings)?;
    }

    let mut run = Run::new(device.name().into(), settings.copy_bytes_per_micro);
    for row in &rows {
        if options.verbose {
            eprintln!("{:6.2} s  {}", start.elapsed().as_secs_f64(), row.name);
        }
        run.records.push(row.measure(settings));
    }
    eprintln!("{} rows in {:.1} s", rows.len(), start.elapsed().as_secs_f64());

    if !options.python_peers.is_empty() && !settings.once {
        // The slow part comes next; what is known already survives its interruption.
        run.save(&options.out)?;
        let start = Instant::now();
        device.trim_memory()?;
        peers::python::measure(&mut run, &options.python_peers);
        eprintln!("Python peers in {:.1} s", start.elapsed().as_secs_f64());
    }
    Ok(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_right_at_small_sizes() {
        let options = Options::parse(["--small", "--once"]).unwrap();
        let run = measure(&options).unwrap();
        let failed: Vec<_> = run
            .records
            .iter()
            .filter(|record| record.ours().micros().is_none())
            .map(|record| (&record.name, record.ours()))
            .collect();
        assert!(failed.is_empty(), "{failed:#?}");
    }
}
