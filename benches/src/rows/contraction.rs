//! Matrix products and their kin, written as plain reductions over broadcast views.

use super::Row;
use crate::peers::cublas;
use crate::target::{Measure, Target};
use crate::workload::{Op, Operand, Workload};

/// How a matrix lies in memory, by BLAS's letters: row by row, or transposed.
#[derive(Clone, Copy, PartialEq)]
pub enum Lie {
    N,
    T,
}

use Lie::{N, T};

/// `(batch.., m, k, 1)` with `(batch.., 1, k, n)`, reduced along `k`.
pub fn product(op: Op, batch: &[usize], [m, k, n]: [usize; 3], lies: [Lie; 2]) -> Workload {
    let operand = |input: usize, matrix: [usize; 3]| {
        let shape = [batch, &matrix].concat();
        let mut order = Vec::from_iter(0..shape.len());
        if lies[input] == T {
            order.swap(batch.len() + input, batch.len() + input + 1);
        }
        Operand::permuted(&shape, &order)
    };
    Workload::new(op, [operand(0, [m, k, 1]), operand(1, [1, k, n])], &[batch.len() + 1])
}

pub fn matmul(sizes: [usize; 3]) -> Workload {
    product(Op::MulSum, &[], sizes, [N, N])
}

pub fn rows() -> Vec<Row> {
    let of_cublas = |must| Target::speed_of(cublas::NAME).must(must).goal(1.0);
    let of_best = || Target::from(Measure::SpeedOfBest).must(4.5).goal(7.0);
    let min_plus = product(Op::MinPlus, &[], [4096; 3], [N, N]);
    let distances = product(Op::L1Distance, &[], [8192, 128, 8192], [N, T]);
    vec![
        Row::of("matmul-4096", "matmul 4096³", matmul([4096; 3])).target(of_cublas(0.75)),
        Row::of("matmul-1024", "matmul 1024³", matmul([1024; 3])).target(of_cublas(0.5)),
        Row::of("min-plus", "min-plus 4096³", min_plus).target(of_best()),
        Row::of("l1", "L1 distances 8192 × 8192 × 128", distances).target(of_best()),
    ]
}

pub fn other_products() -> Vec<Row> {
    let untargeted = |name, batch: &[usize], sizes: [usize; 3], lies: [Lie; 2]| {
        let [m, k, n] = sizes;
        let [a, b] = lies.map(|lie| if lie == T { "ᵀ" } else { "" });
        let batches = batch.first().map_or(String::new(), |count| format!("{count} of "));
        let title = format!("{batches}({m}, {k}){a} × ({k}, {n}){b}");
        Row::native(name, &title, product(Op::MulSum, batch, sizes, lies))
    };
    let of_cublas = || Target::speed_of(cublas::NAME);
    let row = |name, batch, sizes, lies| untargeted(name, batch, sizes, lies).target(of_cublas());
    let skinny =
        |name, sizes| untargeted(name, &[], sizes, [N, N]).target(of_cublas().must(0.75).goal(1.0));
    vec![
        row("nt", &[], [4096; 3], [N, T]),
        row("tn", &[], [4096; 3], [T, N]),
        row("tt", &[], [4096; 3], [T, T]),
        row("ragged", &[], [4001, 3999, 4003], [N, N]),
        row("ragged-1000", &[], [1000, 1001, 999], [N, T]),
        row("2048", &[], [2048; 3], [N, N]),
        row("512", &[], [512; 3], [N, N]),
        row("256", &[], [256; 3], [N, N]),
        row("batch-512", &[64], [512; 3], [N, N]),
        row("batch-64", &[4096], [64; 3], [N, N]),
        row("batch-8", &[1 << 18], [8; 3], [N, N]),
        row("short-k", &[], [8192, 16, 8192], [N, N]),
        skinny("skinny-n", [16384, 8192, 16]),
        skinny("skinny-m", [8, 8192, 16384]),
        row("tall", &[], [1 << 20, 64, 64], [N, T]),
        row("vector", &[], [16384, 16384, 1], [N, N]),
        row("vector-t", &[], [16384, 16384, 1], [T, N]),
        row("long-k", &[], [64, 1 << 20, 64], [T, N]),
        row("long-k-few", &[], [8, 1 << 23, 8], [N, T]),
    ]
}
