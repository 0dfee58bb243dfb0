//! Every way to split 2^24 elements between two axes, summed on each: none should be slow.

use super::{Row, Summary};
use crate::record::Record;
use crate::target::Target;
use crate::workload::Workload;

const BITS: usize = 24;

fn name(axis: usize, k: usize) -> String {
    format!("axis{axis}-{k:02}")
}

pub fn rows() -> Vec<Row> {
    let row = |axis: usize, k: usize| {
        let title = format!("(2^{k}, 2^{}), axis {axis}", BITS - k);
        let workload = Workload::sum(&[1 << k, 1 << (BITS - k)], &[axis]);
        Row::native(&name(axis, k), &title, workload).target(Target::of_copy())
    };
    (0..2).flat_map(|axis| (0..=BITS).map(move |k| row(axis, k))).collect()
}

pub fn summary(records: &[&Record]) -> Summary {
    let line = |head: &str, cell: &dyn Fn(usize) -> String| {
        format!("|{head}|{}|\n", Vec::from_iter((0..=BITS).map(cell)).join("|"))
    };
    let percent = |axis, k| {
        let record = records.iter().find(|record| record.name.ends_with(&name(axis, k)));
        let ratio = record.and_then(|record| record.of_copy());
        ratio.map_or("   ".into(), |ratio| format!("{:3.0}", 100.0 * ratio))
    };
    let text = "Percent of copy:\n\n".to_string()
        + &line("k     ", &|k| format!("{k:3}"))
        + &line("------", &|_| "--:".into())
        + &line("axis 0", &|k| percent(0, k))
        + &line("axis 1", &|k| percent(1, k));
    Summary::with_slowest(text, records, 4)
}
