//! The reductions, contractions and scans again, each as a `Lane` beside its string kernel.

use super::{Row, contraction, reduction, scan};
use crate::record::STRING;
use crate::target::Target;

pub fn rows() -> Vec<Row> {
    let tables =
        [("fold", reduction::rows()), ("product", contraction::rows()), ("prefix", scan::rows())];
    let twin = |table: &str, Row { name, title, run, .. }| {
        Row::new(&format!("{table}-{name}"), &format!("{table}: {title}"), move |bench| {
            bench.in_lanes = true;
            let outcome = run(bench);
            bench.record.python = None;
            outcome
        })
        .target(Target::speed_of(STRING).must(0.97))
    };
    let rows =
        tables.into_iter().flat_map(|(table, rows)| rows.into_iter().map(move |row| (table, row)));
    rows.map(|(table, row)| twin(table, row)).collect()
}
