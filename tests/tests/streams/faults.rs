//! How a bad subscript is reported and follows the data, across streams, memory and graphs.

use kernsmith::{
    Array, Element, Error, Graph, InPlace, PinnedBuffer, Result, Stream, elementwise, s,
};

use crate::kernels::{add, gather, mix, scatter, sum};
use crate::support::{Gate, turn};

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

#[test]
fn a_fault_follows_whatever_is_computed_from_its_output() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let (first, second) = (Stream::new()?, Stream::new()?);
    let mut y = first.scope(|| gather(&table, &indices))?;
    let _guard = second.enter();
    let (total, copy) = (sum(&y, ..)?, y.slice(s![..;-1])?.to_owned()?);
    let (checked, unrelated) = (gather(&y, 0)?, gather(&table, 0)?);
    let mut buffer = PinnedBuffer::zeros(2)?;
    y.copy_to_pinned(&mut buffer)?;
    let round_trip = Array::from_pinned(&buffer, [2])?;

    y.fill(3)?;
    assert_eq!((y.to_vec()?, unrelated.item()?), (vec![3, 3], 10));
    assert_eq!(total.item(), Err(FAULT));
    assert_eq!(checked.item(), Err(FAULT));
    assert_eq!(round_trip.to_vec(), Err(FAULT));
    assert_eq!(second.synchronize(), Ok(()));
    assert_eq!(first.synchronize(), Err(FAULT));
    drop((first, y));
    assert_eq!(add(&unrelated, &copy)?.to_vec(), Err(FAULT));
    Ok(())
}

#[test]
fn a_later_fault_does_not_reach_what_was_computed_before_it() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut y = gather(&table, &Array::from_slice(&[0, 2], [2])?)?;
    let before = sum(&y, ..)?;
    gather::into(&table, &indices, &mut y)?;
    assert_eq!((before.item(), y.to_vec()), (Ok(22), Err(FAULT)));
    Ok(())
}

#[test]
fn a_call_that_builds_on_an_output_keeps_its_fault() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    type Call = fn(&mut Array<u32>) -> Result<()>;
    let calls: [Call; 4] = [
        |y| add::into(InPlace, 1, y),
        |y| mix::into(1, 2, y),
        |y| scatter::over([1], 0, y),
        |y| y.device_ptr_mut().map(drop),
    ];
    for (number, call) in calls.into_iter().enumerate() {
        let mut y = gather(&table, &indices)?;
        call(&mut y)?;
        assert_eq!(y.to_vec(), Err(FAULT), "call {number}");
        Graph::capture(|| call(&mut y))?.0.launch()?;
        assert_eq!(y.to_vec(), Err(FAULT), "call {number} in a graph");
        add::into(1, 2, &mut y)?;
        assert_eq!(y.to_vec()?, [3, 3]);
    }
    Ok(())
}

#[test]
fn overwriting_the_part_at_fault_is_enough() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut out = Array::zeros([2, 3])?;
    gather::into(&table, 0, out.slice_mut(s![.., 0])?)?;
    gather::into(&table, &indices, out.slice_mut(s![.., 1])?)?;
    gather::into(&table, 2, out.slice_mut(s![.., 2])?)?;
    assert_eq!(out.to_vec(), Err(FAULT));
    out.slice_mut(s![..;-1, 1])?.copy_from_slice(&[1, 2])?;
    assert_eq!(out.to_vec()?, [10, 2, 12, 10, 1, 12]);
    Ok(())
}

#[test]
fn one_bad_row_among_many_is_not_forgotten() -> Result<()> {
    let _turn = turn()?;
    let (table, _) = table_and_bad_indices()?;
    let stream = Stream::new()?;
    let (_guard, gate) = (stream.enter(), Gate::close(&stream)?);
    let mut out = Array::zeros([100])?;
    for row in 0..100 {
        gather::into(&table, if row == 3 { 7 } else { 0 }, out.slice_mut(s![row])?)?;
    }
    gate.open();
    assert_eq!(out.to_vec(), Err(FAULT));
    Ok(())
}

#[test]
fn a_fault_survives_a_long_loop_that_never_waits() -> Result<()> {
    let _turn = turn()?;
    let (table, _) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let (mut total, mut clean) = (Array::<u32>::zeros([])?, Array::<u32>::zeros([])?);
    for round in 0..20_000 {
        add::into(InPlace, &gather(&table, if round == 5 { 7 } else { 0 })?, &mut total)?;
        add::into(InPlace, &gather(&table, 1)?, &mut clean)?;
    }
    assert_eq!(Stream::new()?.scope(|| total.item()), Err(FAULT));
    assert_eq!(clean.item()?, 220_000);
    Ok(())
}

#[test]
fn a_graph_carries_faults_from_its_inputs_to_their_results_alone() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut x = Array::<u32>::zeros([2])?;
    let (graph, (total, other)) =
        Graph::capture(|| Ok((sum(&add(&x, 1)?, ..)?, gather(&table, 1)?)))?;
    gather::into(&table, &indices, &mut x)?;
    graph.launch()?;
    assert_eq!((total.item(), other.item()), (Err(FAULT), Ok(11)));
    x.fill(4)?;
    graph.launch()?;
    assert_eq!(total.item()?, 10);
    Ok(())
}

#[test]
fn a_graph_with_a_checked_call_keeps_the_fault_of_another_part() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut out = Array::zeros([4])?;
    gather::into(&table, &indices, out.slice_mut(s![..2])?)?;
    Graph::capture(|| gather::into(&table, 0, out.slice_mut(s![2..])?))?.0.launch()?;
    assert_eq!(out.to_vec(), Err(FAULT));
    Ok(())
}

#[test]
fn what_was_computed_from_one_launch_has_that_launchs_verdict() -> Result<()> {
    let _turn = turn()?;
    let (table, _) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut index = Array::<i32>::zeros([])?;
    // More checked calls than one page of records holds, and only the last can fault.
    let (graph, (first, last)) = Graph::capture(|| {
        let all = (0..300).map(|_| gather(&table, 2)).collect::<Result<Vec<_>>>()?;
        Ok((all, gather(&table, &index)?))
    })?;
    let mut copies = Vec::new();
    for value in [0, 7, 1, 7] {
        index.fill(value)?;
        graph.launch()?;
        copies.push(last.to_owned()?);
    }
    let items: Vec<_> = copies.iter().map(Array::item).collect();
    assert_eq!(items, [Ok(10), Err(FAULT), Ok(11), Err(FAULT)]);
    assert!(first.iter().all(|array| array.item() == Ok(12)));
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Triple {
    words: [u32; 3],
}

#[elementwise(
    "u32 x -> Triple y",
    "y = Triple{{x, x, x}}",
    preamble = "struct Triple { unsigned words[3]; };"
)]
fn spread();

#[test]
fn filling_elements_of_several_words_overwrites_their_fault() -> Result<()> {
    let _turn = turn()?;
    let (table, indices) = table_and_bad_indices()?;
    let _guard = Stream::new()?.enter();
    let mut y = spread(&gather(&table, &indices)?)?;
    assert_eq!(y.to_owned()?.to_vec(), Err(FAULT));
    let value = Triple { words: [1, 2, 3] };
    y.fill(value)?;
    assert_eq!(y.to_vec()?, [value; 2]);
    Ok(())
}
