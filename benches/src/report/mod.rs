//! Turns a run into tables and a chart.

mod chart;
mod table;

use std::fs;

use anyhow::{Context, Result};

use self::table::Readers;
use crate::options::Options;
use crate::record::{Run, write};

const BEGIN: &str = "<!-- begin: written by scripts/bench --docs -->\n";
const END: &str = "<!-- end: written by scripts/bench --docs -->";

pub fn publish(run: &Run, options: &Options) -> Result<()> {
    print!("{}", table::terminal(run));
    let (tables, chart) = (table::markdown(run, Readers::Tuners), chart::svg(run));
    run.save(&options.out)?;
    write(&options.out.join("bench.md"), &tables)?;
    write(&options.out.join("bench.svg"), &chart)?;
    println!("Tables, data and chart: {}/bench.{{md,json,svg}}", options.out.display());

    if let Some(docs) = &options.docs {
        let (page, tables) = (docs.join("performance.md"), table::markdown(run, Readers::Users));
        let rewrite = || {
            let text = fs::read_to_string(&page)?;
            let (before, rest) = text.split_once(BEGIN).with_context(|| format!("no {BEGIN}"))?;
            let (_, after) = rest.split_once(END).with_context(|| format!("no {END}"))?;
            write(&page, &format!("{before}{BEGIN}{tables}{END}{after}"))
        };
        rewrite().with_context(|| format!("rewriting {}", page.display()))?;
        write(&docs.join("performance.svg"), &chart)?;
    }
    Ok(())
}
