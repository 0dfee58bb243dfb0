//! `cargo kernsmith`: checks a machine's set-up, shows what kernels compile to, and tends their cache.

mod artifacts;
mod cache;
mod doctor;
mod packages;
mod resources;
mod show;

use std::io::{self, Write};
use std::process::ExitCode;

use kernsmith_build::__private::Artifact;

const USAGE: &str = "\
Usage:
  cargo kernsmith doctor                      the driver, GPUs and compilers, and what to fix
  cargo kernsmith cache                       where compiled kernels are kept, and their size
  cargo kernsmith cache clear                 removes them
  cargo kernsmith show                        this package's kernels and their images
  cargo kernsmith show KERNEL                 each entry point's registers and memory
  cargo kernsmith show KERNEL --source        the CUDA C++ that nvcc compiled
  cargo kernsmith show KERNEL --host-source   the C++ that the host compiler compiled

Arguments after `--` go to `cargo check`, as in `show -- --example first`.";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
    let args: Vec<_> = args.iter().skip(1).map(String::as_str).collect();
    // Cargo passes on the subcommand's own name.
    let args = args.strip_prefix(&["kernsmith"]).unwrap_or(&args);
    match run(args, &mut io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&*error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str], out: &mut dyn Write) -> Result<()> {
    let mut halves = args.splitn(2, |&arg| arg == "--");
    let (own, for_cargo) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
    let named = |name| show::select(artifacts::of_package(for_cargo)?, name);
    match *own {
        [] | ["help" | "--help" | "-h"] => Ok(writeln!(out, "{USAGE}")?),
        ["doctor"] => doctor::report(out),
        ["cache"] => cache::show(out),
        ["cache", "clear" | "clean" | "--clear"] => cache::clear(out),
        ["show"] => show::summary(&artifacts::of_package(for_cargo)?, out),
        ["show", name] if !name.starts_with('-') => show::entry_points(&named(name)?, out),
        ["show", name, "--source"] => show::file(&named(name)?, Artifact::CUDA_SOURCE, out),
        ["show", name, "--host-source"] => show::file(&named(name)?, Artifact::HOST_SOURCE, out),
        _ => Err(format!("cannot make sense of `{}`\n\n{USAGE}", own.join(" ")).into()),
    }
}

fn is_broken_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
