//! Capture and replay.

use std::{panic, thread};

use kernsmith::{Array, Error, Graph, InPlace, Result, Stream};

use crate::kernels::{add, sum};
use crate::support::{Gate, assert_all, delay, turn};

#[test]
fn a_capture_runs_nothing_and_each_launch_sees_the_current_data() -> Result<()> {
    let _turn = turn()?;
    let mut x = Array::full([100], 1u32)?;
    // Leaves a dirty block of the size that the capture allocates.
    drop(Array::full([100], 9u32)?);
    let (graph, y) = Graph::capture(|| {
        add::into(InPlace, 1, &mut x)?;
        add(&add(&x, &Array::zeros([100])?)?, 10)
    })?;
    assert_all(&x, 1);
    assert_all(&y, 0);

    graph.launch()?;
    assert_all(&y, 12);
    x.fill(5)?;
    graph.launch()?;
    graph.launch()?;
    assert_all(&y, 17);
    Ok(())
}

#[test]
fn a_launch_is_ordered_as_a_reader_and_a_writer() -> Result<()> {
    let _turn = turn()?;
    let (other, launcher) = (Stream::new()?, Stream::new()?);
    let mut x = Array::full([100], 1u32)?;
    let (graph, y) = Graph::capture(|| add(&x, 1))?;

    delay(&launcher)?;
    launcher.scope(|| graph.launch())?;
    x.fill(2)?;
    assert_all(&y, 2);

    delay(&other)?;
    let y_before = other.scope(|| y.to_owned())?;
    launcher.scope(|| graph.launch())?;
    assert_all(&y, 3);
    assert_all(&y_before, 2);
    Ok(())
}

#[test]
fn a_graph_keeps_its_scratch_after_its_thread_has_gone() -> Result<()> {
    let _turn = turn()?;
    const LEN: usize = 300_000;
    let capturer = thread::spawn(|| -> Result<_> {
        let (x, larger) = (Array::full([LEN], 1u32)?, Array::full([4, LEN], 1u32)?);
        let captured = Graph::capture(|| sum(&x, ..))?;
        assert_all(&sum(&larger, 1)?, LEN as u32);
        Ok(captured)
    });
    let (graph, mut total) = capturer.join().unwrap()?;
    let canaries: Vec<_> = (6..20).map(|k| Array::full([1 << k], 77u32)).collect::<Result<_>>()?;
    for _ in 0..2 {
        total.fill(0)?;
        graph.launch()?;
        assert_eq!(total.item()?, LEN as u32);
    }
    canaries.iter().for_each(|canary| assert_all(canary, 77));
    Ok(())
}

#[test]
fn arrays_and_graphs_can_be_dropped_at_any_point() -> Result<()> {
    let _turn = turn()?;
    let (unrelated, input) = (Array::<u8>::zeros([65 << 20])?, Array::full([100], 3u32)?);
    let (graph, y) = Graph::capture(move || {
        drop(unrelated);
        add(&input, 1)
    })?;
    let canary = Array::full([100], 77u32)?;

    let gate = Gate::close(&Stream::current()?)?;
    graph.launch()?;
    drop(graph);
    gate.open();
    assert_all(&y, 4);
    drop(y);
    assert_all(&add(&canary, 0)?, 77);
    Stream::current()?.synchronize()
}

#[test]
fn what_cannot_be_recorded_is_an_error_that_spoils_nothing() -> Result<()> {
    let _turn = turn()?;
    let (outer, mut x) = (Stream::current()?, Array::full([4], 1u32)?);
    let (empty, ()) = Graph::capture(|| Ok(()))?;
    let (graph, y) = Graph::capture(|| {
        let entered = {
            let _guard = outer.enter();
            add(&x, 1).err()
        };
        let errors = [
            x.to_vec().err(),
            x.copy_from_slice(&[0; 4]).err(),
            Array::from_slice(&[1u32], [1]).err(),
            outer.synchronize().err(),
            Stream::current()?.synchronize().err(),
            Stream::current()?.host_fn(|| ()).err(),
            outer.scope(|| Ok(())).err(),
            entered,
            Graph::capture(|| Ok(())).err(),
            empty.launch().err(),
        ];
        for (index, error) in errors.iter().enumerate() {
            assert!(matches!(error, Some(Error::InCapture { .. })), "call {index} gave {error:?}");
        }
        add(&x, 1)
    })?;
    empty.launch()?;
    graph.launch()?;
    assert_all(&y, 2);
    Ok(())
}

#[test]
fn an_error_or_a_panic_abandons_the_capture() -> Result<()> {
    let _turn = turn()?;
    let (own, mut x) = (Stream::current()?, Array::full([4], 1u32)?);
    let error = Graph::capture(|| x.fill(2).and_then(|()| x.to_vec())).unwrap_err();
    assert_eq!(error.to_string(), "to_vec: waiting is not allowed while a graph is being captured");
    let unwinds =
        || Graph::capture::<()>(|| add(&x, 1).map(|_| panic::resume_unwind(Box::new(()))));
    assert!(panic::catch_unwind(unwinds).is_err());

    assert_eq!(Stream::current()?, own);
    assert_all(&add(&x, 1)?, 2);
    Ok(())
}

#[test]
fn other_threads_carry_on_during_a_capture() -> Result<()> {
    let _turn = turn()?;
    let x = Array::full([100], 1u32)?;
    let bystander = || -> Result<()> {
        let (graph, total) = Graph::capture(|| sum(&x, ..))?;
        graph.launch()?;
        assert_eq!(total.item()?, 100);
        drop(Array::<u8>::zeros([65 << 20])?);
        Stream::current()?.synchronize()?;
        x.device().trim_memory()
    };
    let (graph, y) = Graph::capture(|| {
        let y = add(&x, 1)?;
        thread::scope(|scope| scope.spawn(bystander).join().unwrap())?;
        add(&y, 1)
    })?;
    graph.launch()?;
    assert_all(&y, 3);
    Ok(())
}
