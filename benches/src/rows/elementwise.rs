//! `z = x + y` over narrow types, misaligned starts, broadcasts and a transpose.

use super::Row;
use crate::target::{Measure, Target};
use crate::workload::{Operand, Type, Workload};

const SIDE: usize = 16384;

pub fn rows() -> Vec<Row> {
    let of = Operand::contiguous;
    let flat = || Workload::add(of(&[1 << 28]), of(&[1 << 28]));
    let square_plus = |y| Workload::add(of(&[SIDE, SIDE]), y);
    let shifted = || of(&[1 << 28]).starting_at(1);
    let misaligned = Workload { output_offset: 1, ..Workload::add(shifted(), shifted()) };
    [
        Row::of("f32", "2^28", flat()),
        Row::of("f16", "2^28 f16", flat().of(Type::F16)),
        Row::of("u8", "2^28 u8", flat().of(Type::U8)),
        Row::of("misaligned", "2^28, all from element 1", misaligned),
        Row::of("row", "16384² + a row", square_plus(of(&[1, SIDE]))),
        Row::of("column", "16384² + a column", square_plus(of(&[SIDE, 1]))),
        Row::of(
            "transposed",
            "16384² + a transpose",
            square_plus(Operand::permuted(&[SIDE; 2], &[1, 0])),
        ),
        Row::of("triples", "(2^26, 3) + (3)", Workload::add(of(&[1 << 26, 3]), of(&[1, 3]))),
    ]
    .map(|row| {
        row.target(Target::of_copy().must(0.90).goal(0.98))
            .target(Target::from(Measure::SpeedOfBest).goal(1.0))
    })
    .into()
}
