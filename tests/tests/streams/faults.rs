//! How a bad subscript is reported across streams, reuse of memory and graph replays.

use kernsmith::{Array, Error, Graph, PinnedBuffer, Result, Stream, s};

use crate::kernels::gather;
use crate::support::turn;

const FAULT: Error =
    Error::SubscriptOutOfRange { operation: "gather", parameter: "table", subscript: 7 };

fn table_and_bad_indices() -> Result<(Array<u32>, Array<i32>)> {
    Ok((Array::from_slice(&[10, 11, 12], [3])?, Array::from_slice(&[1, 7], [2])?))
}

#[test]
fn a_fault_is_reported_once_by_its_stream_and_by_every_download_until_overwritten() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let stream = Stream::new()?;
    let mut out = stream.scope(|| gather(&table, &indices))?;

    assert_eq!(out.to_vec(), Err(FAULT));
    assert_eq!(Stream::current()?.synchronize(), Ok(()));
    assert_eq!(stream.synchronize(), Err(FAULT));
    assert_eq!(stream.synchronize(), Ok(()));
    assert_eq!(out.slice(s![..;-1])?.to_vec(), Err(FAULT));
    let mut buffer = PinnedBuffer::zeros(2)?;
    out.copy_to_pinned(&mut buffer)?;
    assert_eq!(buffer.as_slice(), Err(FAULT));

    gather::into(&table, 2, &mut out)?;
    assert_eq!(out.to_vec()?, [12, 12]);
    Ok(())
}

#[test]
fn a_write_to_another_part_of_an_array_keeps_its_fault() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut out = Array::zeros([4])?;
    gather::into(&table, &indices, out.slice_mut(s![..2])?)?;

    out.slice_mut(s![..;3])?.fill(1)?;
    assert_eq!(out.to_vec(), Err(FAULT));
    out.slice_mut(s![2..])?.fill(1)?;
    assert_eq!(out.to_vec(), Err(FAULT));
    Graph::capture(|| out.slice_mut(s![1..])?.fill(1))?.0.launch()?;
    assert_eq!(out.to_vec(), Err(FAULT));
    gather::into(&table, 2, out.slice_mut(s![2..])?)?;
    assert_eq!(out.to_vec(), Err(FAULT));

    let fills = || out.slice_mut(s![..;-1])?.fill(5).and(out.slice_mut(s![..1])?.fill(5));
    Graph::capture(fills)?.0.launch()?;
    assert_eq!(out.to_vec()?, [5; 4]);
    Ok(())
}

#[test]
fn reused_memory_does_not_inherit_a_fault() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let good = Array::from_slice(&[0, 2], [2])?;
    let _guard = Stream::new()?.enter();
    drop(gather(&table, &indices)?);
    assert_eq!(gather(&table, &good)?.to_vec()?, [10, 12]);
    Ok(())
}

#[test]
fn each_replay_of_a_graph_reports_only_its_own_fault() -> Result<()> {
    let _turn = turn()?;
    let (table, mut indices) = table_and_bad_indices()?;
    let (graph, out) = Graph::capture(|| gather(&table, &indices))?;
    let stream = Stream::new()?;
    let _guard = stream.enter();
    for _ in 0..2 {
        indices.copy_from_slice(&[1, 7])?;
        graph.launch()?;
        assert_eq!(out.to_vec(), Err(FAULT));
        assert_eq!(stream.synchronize(), Err(FAULT));

        indices.copy_from_slice(&[1, 0])?;
        graph.launch()?;
        assert_eq!(out.to_vec()?, [11, 10]);
        stream.synchronize()?;
    }
    Ok(())
}
