//! Prints what kernels compiled to.

use std::fs;
use std::io::Write;

use kernsmith_build::__private::{Artifact, Gpu, Host};

use crate::Result;
use crate::resources::{self, Resources};

/// The artifacts that hold a kernel called `name`; at least one.
pub(crate) fn select(artifacts: Vec<Artifact>, name: &str) -> Result<Vec<Artifact>> {
    let (named, others): (Vec<_>, Vec<_>) = artifacts
        .into_iter()
        .partition(|artifact| artifact.kernels.iter().any(|kernel| kernel == name));
    if named.is_empty() {
        let known: Vec<_> = others.into_iter().flat_map(|artifact| artifact.kernels).collect();
        return Err(format!("there is no kernel `{name}` among: {}", known.join(", ")).into());
    }
    Ok(named)
}

pub(crate) fn summary(artifacts: &[Artifact], out: &mut dyn Write) -> Result<()> {
    let row = |artifact: &Artifact| {
        let archs = match &artifact.gpu {
            Gpu::Image(image) => list(&image.archs),
            _ => "none".to_owned(),
        };
        let fatbin = fs::metadata(artifact.folder.join(Artifact::FATBIN));
        let registers = resources_of(artifact).iter().map(|entry| entry.registers).max();
        [
            artifact.kernels.join(", "),
            artifact.variants.len().to_string(),
            archs,
            fatbin.map_or(0, |file| file.len()).to_string(),
            registers.map_or("-".to_owned(), |most| most.to_string()),
            (if matches!(artifact.host, Host::Library(_)) { "yes" } else { "no" }).to_owned(),
        ]
    };
    let heading =
        ["kernel", "variants", "architectures", "image bytes", "most registers", "host code"];
    table(heading, artifacts.iter().map(row), out)
}

pub(crate) fn entry_points(artifacts: &[Artifact], out: &mut dyn Write) -> Result<()> {
    summary(artifacts, out)?;
    let row = |entry: Resources| {
        let Resources { symbol, arch, registers, stack_bytes, spilled_bytes, static_shared_bytes } =
            entry;
        let numbers = [arch, registers, stack_bytes, spilled_bytes, static_shared_bytes];
        let [arch, registers, stack, spilled, shared] = numbers.map(|number| number.to_string());
        [symbol, arch, registers, stack, spilled, shared]
    };
    writeln!(out)?;
    let heading = ["entry point", "architecture", "registers", "stack", "spilled", "static shared"];
    table(heading, artifacts.iter().flat_map(resources_of).map(row), out)
}

pub(crate) fn file(artifacts: &[Artifact], name: &str, out: &mut dyn Write) -> Result<()> {
    for artifact in artifacts {
        let text = fs::read(artifact.folder.join(name))
            .map_err(|error| format!("`{}` has no {name}: {error}", artifact.kernels[0]))?;
        out.write_all(&text)?;
    }
    Ok(())
}

pub(crate) fn list(archs: &[u32]) -> String {
    archs.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

fn resources_of(artifact: &Artifact) -> Vec<Resources> {
    resources::parse(
        &fs::read_to_string(artifact.folder.join(Artifact::RESOURCES)).unwrap_or_default(),
    )
}

/// The first column is set to the left, and the others to the right.
fn table<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> Result<()> {
    let rows: Vec<_> = [heading.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for row in &rows {
        write!(out, "{:1$}", row[0], widths[0])?;
        row.iter()
            .zip(widths)
            .skip(1)
            .try_for_each(|(cell, width)| write!(out, "  {cell:>width$}"))?;
        writeln!(out)?;
    }
    Ok(())
}
