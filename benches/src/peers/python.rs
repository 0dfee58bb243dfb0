//! CuPy, PyTorch and cuda.compute, through `peers/python_peers.py`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::record::{Outcome, Run};

/// Each peer's name on the command line, and in the tables.
pub const PEERS: [(&str, &str); 4] = [
    ("cupy", "CuPy"),
    ("torch", "PyTorch"),
    ("torch.compile", "torch.compile"),
    ("cuda.compute", "cuda.compute"),
];

/// A line of the script's output.
#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Result { row: String, peer: String, outcome: Outcome },
    Version { version: String },
}

/// Adds the peers' outcomes to the rows that have a workload for them.
pub fn measure(run: &mut Run, flags: &[&str]) {
    let peers = PEERS.iter().filter(|(flag, _)| flags.contains(flag)).map(|(_, name)| *name);
    let peers: Vec<_> = peers.collect();
    if run.records.iter().any(|record| record.python.is_some())
        && let Err(error) = run_script(run, &peers)
    {
        for record in run.records.iter_mut().filter(|record| record.python.is_some()) {
            for &peer in &peers {
                record
                    .outcomes
                    .entry(peer.into())
                    .or_insert(Outcome::Missing(format!("{error:#}")));
            }
        }
    }
}

fn run_script(run: &mut Run, peers: &[&str]) -> Result<()> {
    super::stream()?;
    let rows = run.records.iter().filter_map(|record| {
        Some(json!({ "name": record.name, "method": record.python?, "workload": record.workload }))
    });
    let request = json!({ "peers": peers, "rows": Vec::from_iter(rows) });

    let mut script = Command::new("python3")
        .arg(super::file("python_peers.py")?)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("starting python3")?;
    script.stdin.take().context("no pipe")?.write_all(request.to_string().as_bytes())?;
    for line in BufReader::new(script.stdout.take().context("no pipe")?).lines() {
        let line = line?;
        match serde_json::from_str(&line) {
            Ok(Line::Result { row, peer, outcome }) => {
                let record = run.records.iter_mut().find(|record| record.name == row);
                record.context("an unknown row")?.outcomes.insert(peer, outcome);
            }
            Ok(Line::Version { version }) => drop(run.versions.insert(version)),
            // A library had something to say.
            Err(_) => eprintln!("{line}"),
        }
    }
    let status = script.wait()?;
    ensure!(status.success(), "python_peers.py ended with {status}");
    Ok(())
}
