//! The tables: in Markdown for the docs, and shorter for a terminal.

use std::collections::{BTreeMap, BTreeSet};

use crate::record::{Outcome, Record, Run};
use crate::rows::GROUPS;
use crate::target::{MUST, Target};
use crate::verdict::Verdict;

struct Table<'a> {
    title: &'static str,
    preface: Option<String>,
    records: Vec<&'a Record>,
}

fn tables(run: &Run) -> impl Iterator<Item = Table<'_>> {
    GROUPS.iter().filter_map(|group| {
        let all = group.records(&run.records);
        let on_gpu = !all.is_empty() && run.copy_gb_per_second.is_some();
        let summary = group.summary.filter(|_| on_gpu).map(|summarise| summarise(&all));
        let (preface, records) = match summary {
            Some(summary) => (Some(summary.text), summary.shown.iter().map(|&k| all[k]).collect()),
            None => (None, all),
        };
        (!records.is_empty()).then_some(Table { title: group.title, preface, records })
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// They want figures alone.
    Users,
    /// They want each row's targets too.
    Tuners,
}

pub fn markdown(run: &Run, readers: Readers) -> String {
    let has_targets = readers == Readers::Tuners;
    let mut text = format!("{}\n", heading(run));
    for Table { title, preface, records } in tables(run) {
        text += &format!("\n### {title}\n\n");
        if let Some(preface) = preface {
            let lines = preface.lines().filter(|line| has_targets || !line.starts_with(MUST));
            text += &(Vec::from_iter(lines).join("\n") + "\n\n");
        }

        // A peer that is missing throughout is named below the tables.
        let present = |(_, outcome): &(&str, &Outcome)| !matches!(outcome, Outcome::Missing(_));
        let peers = records.iter().flat_map(|record| record.peers().filter(present));
        let peers: BTreeSet<_> = peers.map(|(name, _)| name).collect();
        let mut columns: Vec<(&str, Vec<String>)> = Vec::new();
        let mut column = |name, cell: &dyn Fn(&Record) -> String| {
            columns.push((name, records.iter().map(|record| cell(record)).collect()));
        };
        column("Case", &|record| record.title.clone());
        column("kernsmith", &|record| time(record.ours()));
        for peer in peers {
            column(peer, &|record| record.outcomes.get(peer).map(time).unwrap_or_default());
        }
        column("Ratio", &|record| match record.targets[..] {
            [] => ratio(&Target::of_copy(), record),
            _ => per_target(record, "<br>", |target| ratio(target, record)),
        });
        if has_targets {
            column("Must", &|record| {
                per_target(record, "<br>", |target| bound(target, target.must))
            });
            column("Goal", &|record| {
                per_target(record, "<br>", |target| bound(target, target.goal))
            });
            column("Result", &|record| verdict(record).into());
        }
        column("Schedule", &|record| record.schedule.clone());
        columns.retain(|(_, cells)| cells.iter().any(|cell| !cell.replace("<br>", "").is_empty()));

        let line = |cells: Vec<&str>| format!("| {} |\n", cells.join(" | "));
        text += &line(columns.iter().map(|(name, _)| *name).collect());
        let is_text = |name| ["Case", "Ratio", "Result", "Schedule"].contains(name);
        text += &line(
            columns.iter().map(|(name, _)| if is_text(name) { "---" } else { "--:" }).collect(),
        );
        for row in 0..records.len() {
            text += &line(columns.iter().map(|(_, cells)| cells[row].as_str()).collect());
        }
        text.extend(
            records.iter().filter_map(|record| parts(record)).map(|line| format!("\n{line}\n")),
        );
    }
    let notes: String = notes(run, readers).iter().map(|note| format!("- {note}\n")).collect();
    if notes.is_empty() { text } else { text + "\n### In all\n\n" + &notes }
}

pub fn terminal(run: &Run) -> String {
    let mut text = format!("{}\n", heading(run));
    for Table { title, preface, records } in tables(run) {
        text += &format!("\n{title}\n");
        let is_selection = preface.is_some();
        text.extend(preface.map(|preface| preface + "\n"));
        let width = records.iter().map(|record| record.name.len()).max().unwrap_or(0);
        for record in records {
            let ratios = per_target(record, " ", |target| {
                let value = target.value(record).map(|value| target.show(value));
                let must = target.must.map(|must| format!("/{}", target.show(must)));
                value.unwrap_or("-".into()) + &must.unwrap_or_default()
            });
            let peers =
                record.peers().filter(|(_, outcome)| !matches!(outcome, Outcome::Missing(_)));
            let peers = peers.map(|(name, outcome)| format!("{name} {}", time(outcome)));
            let mut rest = vec![record.schedule.clone()];
            rest.extend(peers.chain(is_selection.then(|| record.title.clone())));
            rest.retain(|part| !part.is_empty());
            let (name, ours, verdict) = (&record.name, time(record.ours()), verdict(record));
            text += &format!("{name:width$} {ours:>6} {verdict:4} {ratios}  {}\n", rest.join(", "));
            text.extend(parts(record).map(|line| format!("  {line}\n")));
        }
    }
    text + "\n" + &notes(run, Readers::Tuners).join("\n") + "\n"
}

fn heading(run: &Run) -> String {
    let mut sentences =
        vec![format!("Measured on {}, with {} host threads.", run.device, run.host_threads)];
    sentences.extend(run.copy_gb_per_second.map(|rate| format!("The copy moved {rate:.0} GB/s.")));
    if !run.versions.is_empty() {
        sentences.push(Vec::from_iter(run.versions.iter().map(String::as_str)).join(", ") + ".");
    }
    sentences.join(" ") + " Times are in µs."
}

/// The count of verdicts, the rows that miss or lose, and every contender that gave no time.
fn notes(run: &Run, readers: Readers) -> Vec<String> {
    let count = |verdict| run.records.iter().filter(|r| r.verdict() == Some(verdict)).count();
    let [goal, pass, miss, unknown] =
        [Verdict::Goal, Verdict::Pass, Verdict::Miss, Verdict::Unknown].map(count);
    let verdicts = format!(
        "Rows with a must: {} pass ({goal} at their goal), {miss} miss, {unknown} lack a figure.",
        goal + pass
    );
    let mut notes = Vec::from_iter((readers == Readers::Tuners).then_some(verdicts));

    let behind = run.records.iter().filter_map(|record| {
        let libraries = record.peers().filter(|(name, _)| !name.starts_with("bare "));
        let timed = libraries.filter_map(|(name, outcome)| Some((name, outcome.micros()?)));
        let (peer, micros) = timed.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let speed = micros / record.ours().micros()?;
        (speed < 0.98).then(|| format!("{} ({speed:.2} × {peer})", record.name))
    });
    let behind = Vec::from_iter(behind).join(", ");
    if readers == Readers::Tuners && !behind.is_empty() {
        notes.push(format!("More than 2% behind a library: {behind}."));
    }

    let mut problems = BTreeMap::<String, Vec<&str>>::new();
    for record in &run.records {
        for (name, outcome) in &record.outcomes {
            let problem = match outcome {
                Outcome::Micros(_) => continue,
                Outcome::Missing(reason) => format!("{name} is missing: {reason}"),
                Outcome::Failed(reason) => format!("{name} FAILED: {reason}"),
            };
            problems.entry(problem).or_default().push(&record.name);
        }
    }
    notes.extend(problems.iter().take(25).map(|(problem, rows)| match rows.len() {
        1 => format!("{problem} ({})", rows[0]),
        count => format!("{problem} ({} and {} more)", rows[0], count - 1),
    }));
    notes.extend((problems.len() > 25).then(|| "The data file has more such failures.".into()));
    notes
}

fn time(outcome: &Outcome) -> String {
    match *outcome {
        Outcome::Micros(micros) if micros < 10.0 => format!("{micros:.2}"),
        Outcome::Micros(micros) if micros < 100.0 => format!("{micros:.1}"),
        Outcome::Micros(micros) => format!("{micros:.0}"),
        Outcome::Missing(_) => "missing".into(),
        Outcome::Failed(_) => "FAILED".into(),
    }
}

fn per_target(record: &Record, separator: &str, cell: impl Fn(&Target) -> String) -> String {
    Vec::from_iter(record.targets.iter().map(cell)).join(separator)
}

fn ratio(target: &Target, record: &Record) -> String {
    let value = target.value(record);
    value.map(|value| format!("{} {}", target.show(value), target.unit())).unwrap_or_default()
}

fn bound(target: &Target, bound: Option<f64>) -> String {
    bound.map(|bound| target.show(bound)).unwrap_or_default()
}

fn verdict(record: &Record) -> &'static str {
    match record.verdict() {
        Some(Verdict::Miss) => "MISS",
        Some(Verdict::Unknown) => "?",
        Some(Verdict::Pass) => "pass",
        Some(Verdict::Goal) => "goal",
        None => "",
    }
}

fn parts(record: &Record) -> Option<String> {
    let parts = record.parts.iter().map(|(name, micros)| format!("{name} {micros:.2}"));
    let parts = Vec::from_iter(parts).join(", ");
    (!parts.is_empty()).then(|| format!("Time to queue \"{}\": {parts}.", record.title))
}
