//! Uploads from a slice and downloads to a `Vec`. `peers/pair_rows.py` has PyTorch's twins.

use std::hint::black_box;

use anyhow::{Result, ensure};
use kernsmith::{Array, PinnedBuffer};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::{OURS, PythonMethod};
use crate::target::Target;
use crate::timing::Method;

const PINNED: &str = "a pinned copy";

pub fn rows() -> Vec<Row> {
    let row = |name: &str, title: &str, race: fn(&mut Bench, &[f32]) -> Result<()>| {
        Row::new(name, title, move |bench| {
            bench.record.python = (!bench.settings.small).then_some(PythonMethod::Named);
            let len = bench.size(1 << 26, 1 << 13);
            race(bench, &Vec::from_iter((0..len).map(|at| f32::at(0, at))))
        })
        .target(Target::speed_of("PyTorch").must(1.5))
        .target(Target::speed_of(PINNED).goal(0.8))
    };
    vec![
        row("upload", "256 MiB up from a slice", race_upload),
        row("download", "256 MiB down to a `Vec`", race_download),
    ]
}

fn holds(array: &Array<f32>, data: &[f32]) -> Result<()> {
    ensure!(array.to_vec()? == data, "the elements have changed");
    Ok(())
}

fn race_upload(bench: &mut Bench, data: &[f32]) -> Result<()> {
    let buffer = PinnedBuffer::from_slice(data)?;
    let ours = Contender::ours(|x: &mut Array<f32>| x.copy_from_slice(data));
    let pinned = Contender::ours(|x: &mut Array<f32>| x.copy_from_pinned(&buffer));
    let all = vec![ours, Contender { name: PINNED, ..pinned }];
    bench.race(Method::Wall, &mut Array::zeros([data.len()])?, |x| holds(x, data), all);
    Ok(())
}

/// Ours allocates its vector and frees it, as PyTorch's `cpu()` does its tensor.
fn race_download(bench: &mut Bench, data: &[f32]) -> Result<()> {
    let x = &f32::random(0, data.len())?;
    holds(x, data)?;
    let ours = Contender::apart(OURS, || Ok(|| Ok(black_box(x.to_vec()).map(drop)?)));
    let pinned = Contender::apart(PINNED, || {
        let mut buffer = PinnedBuffer::zeros(data.len())?;
        x.copy_to_pinned(&mut buffer)?;
        ensure!(buffer.as_slice()? == data, "the elements have changed");
        Ok(move || Ok(x.copy_to_pinned(&mut buffer)?))
    });
    bench.race(Method::Wall, &mut Array::<f32>::zeros([])?, |_| Ok(()), vec![ours, pinned]);
    Ok(())
}
