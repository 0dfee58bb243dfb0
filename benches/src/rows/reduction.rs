//! Sums over long and short, inner, outer and scattered axes.

use super::Row;
use crate::target::{Measure, Target};
use crate::workload::{Op, Operand, Type, Workload};

pub fn rows() -> Vec<Row> {
    let flat = || Operand::contiguous(&[1 << 28]);
    let sum = |name, title, shape: &[usize], axes: &[usize]| {
        Row::of(name, title, Workload::sum(shape, axes))
    };
    [
        sum("f32", "2^28", &[1 << 28], &[0]),
        Row::of("f16", "2^28 f16", Workload::sum(&[1 << 28], &[0]).of(Type::F16)),
        Row::of("dot", "x·y, 2^28", Workload::new(Op::MulSum, [flat(), flat()], &[0])),
        Row::of("argmax", "argmax, 2^28", Workload::new(Op::Argmax, [flat()], &[0])),
        sum("square-1", "16384², axis 1", &[16384, 16384], &[1]),
        sum("square-0", "16384², axis 0", &[16384, 16384], &[0]),
        sum("tall4-1", "(2^26, 4), axis 1", &[1 << 26, 4], &[1]),
        sum("tall4-0", "(2^26, 4), axis 0", &[1 << 26, 4], &[0]),
        sum("tall3-1", "(2^26, 3), axis 1", &[1 << 26, 3], &[1]),
        sum("wide4-1", "(4, 2^26), axis 1", &[4, 1 << 26], &[1]),
        sum("wide4-0", "(4, 2^26), axis 0", &[4, 1 << 26], &[0]),
        sum("tall100-1", "(2^21, 100), axis 1", &[1 << 21, 100], &[1]),
        sum("middle", "(256, 1024, 1024), axis 1", &[256, 1024, 1024], &[1]),
        sum("scattered", "(256, 256, 64, 64), axes 0, 2, 3", &[256, 256, 64, 64], &[0, 2, 3]),
    ]
    .map(|row| {
        row.target(Target::of_copy().must(0.85).goal(0.98))
            .target(Target::from(Measure::SpeedOfBest).goal(1.0))
    })
    .into()
}
