//! Sorts run in stream order, never wait on the host, and replay in graphs.

use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use kernsmith::{Array, Error, Graph, Result, Stream};
use kernsmith_kernels::Order::Ascending;
use kernsmith_kernels::{segmented_argsort, segmented_sort, sort};

use crate::reference::*;

#[test]
fn a_captured_sort_of_501_segments_replays_on_new_keys_and_offsets() -> Result<()> {
    const LENGTH: usize = 25_000;
    let _current = Stream::new()?.enter();
    let (mut x, mut offsets) = (Array::<f32>::zeros([LENGTH])?, Array::<i32>::zeros([502])?);
    let (graph, (sorted, positions)) = Graph::capture(|| {
        Ok((segmented_sort(&x, &offsets, Ascending)?, segmented_argsort(&x, &offsets, Ascending)?))
    })?;

    let mut rng = Rng::with_seed(1);
    for spread in [LENGTH, 3000, 100] {
        offsets.copy_from_slice(&[-1; 502])?;
        graph.launch()?;
        assert!(matches!(sorted.to_vec(), Err(Error::InvalidOffsets { .. })));

        let keys = numbers(&mut rng, LENGTH);
        let mut bounds =
            Vec::from_iter((0..500).map(|_| rng.usize(..spread) as i32).chain([0, LENGTH as i32]));
        bounds.sort_unstable();
        x.copy_from_slice(&keys)?;
        offsets.copy_from_slice(&bounds)?;
        graph.launch()?;
        let sources = sources(&keys, &bounds, Ascending);
        assert_same("keys", sorted.to_vec()?, sources.iter().map(|&(from, _)| keys[from]));
        assert_same("positions", positions.to_vec()?, sources.iter().map(|&(_, from)| from));
    }
    Ok(())
}

#[test]
fn a_sort_never_waits_for_its_stream_and_sees_what_was_queued_before_it() -> Result<()> {
    const LENGTH: usize = 20_000;
    let stream = Stream::new()?;
    let _current = stream.enter();
    let (mut x, offsets) =
        (Array::<i32>::zeros([LENGTH])?, vector(&offsets_of([10, LENGTH - 10]))?);
    sort::preload()?;

    let ((open, gate), (report, opened)) = (mpsc::channel(), mpsc::channel());
    stream.host_fn(move || _ = report.send(gate.recv_timeout(Duration::from_secs(60))))?;
    x.fill(7)?;
    let results = [sort(&x, 0, Ascending)?, segmented_sort(&x, &offsets, Ascending)?];
    _ = open.send(());

    assert_eq!(opened.recv(), Ok(Ok(())), "a sort waited for its stream");
    for result in results {
        assert_same("keys", result.to_vec()?, vec![7; LENGTH]);
    }
    Ok(())
}
