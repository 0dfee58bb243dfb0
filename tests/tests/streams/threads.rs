//! Streams and arrays shared between threads.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use kernsmith::{Array, Graph, InPlace, Result, Stream, s};

use crate::kernels::{add, sum};
use crate::support::{assert_all, delay, turn};

/// Runs `f(0)` to `f(count - 1)`, each on a thread of its own.
fn on_threads(count: u32, f: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let f = &f;
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || f(index))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn a_stream_lives_while_any_thread_has_it_entered() -> Result<()> {
    let _turn = turn()?;
    let stream = Stream::new()?;
    let handles_gone = Barrier::new(3);
    thread::scope(|scope| {
        let threads = [1u32, 2].map(|value| {
            let (stream, handles_gone) = (stream.clone(), &handles_gone);
            scope.spawn(move || {
                let _guard = stream.enter();
                drop(stream);
                handles_gone.wait();
                delay(&Stream::current()?)?;
                sum(&Array::full([50_000], value)?, ..)
            })
        });
        drop(stream);
        handles_gone.wait();
        for (thread, expected) in threads.into_iter().zip([50_000, 100_000]) {
            assert_all(&thread.join().unwrap()?, expected);
        }
        Ok(())
    })
}

#[test]
fn many_small_copies_all_land_before_another_thread_reads() -> Result<()> {
    let _turn = turn()?;
    let loader = thread::spawn(|| -> Result<_> {
        let stream = Stream::new()?;
        let _guard = stream.enter();
        let mut x = Array::<u32>::zeros([500, 2])?;
        for row in 0..500u32 {
            x.slice_mut(s![row as usize, ..])?.copy_from_slice(&[2 * row, 2 * row + 1])?;
        }
        stream.synchronize().map(|()| x)
    });
    assert_eq!(loader.join().unwrap()?.to_vec()?, Vec::from_iter(0..1000));
    Ok(())
}

#[test]
fn a_thread_that_never_touched_the_device_can_use_and_drop_an_array() -> Result<()> {
    let _turn = turn()?;
    delay(&Stream::current()?)?;
    // The first is too large for a stream's cache, so its drop reaches the pool.
    let (dropped, used) = (Array::<u8>::zeros([65 << 20])?, Array::full([100], 2u32)?);
    thread::spawn(move || drop(dropped)).join().unwrap();
    assert_eq!(thread::spawn(move || sum(&used, ..)?.item()).join().unwrap()?, 200);
    Ok(())
}

#[test]
fn threads_share_kernels_inputs_and_even_a_streams_scratch() -> Result<()> {
    let _turn = turn()?;
    const LEN: u32 = 40_000;
    let x = Array::full([LEN as usize], 1u32)?;
    let shared = Stream::new()?;
    on_threads(8, |index| {
        let _guard = (index % 2 == 0).then(|| shared.enter());
        let totals: Result<Vec<_>> = (0..10).map(|_| sum(&add(&x, index)?, ..)).collect();
        totals?.iter().for_each(|total| assert_all(total, LEN * (1 + index)));
        Ok(())
    })
}

#[test]
fn stress_graph_launches_never_tear_what_other_threads_read() -> Result<()> {
    let _turn = turn()?;
    const LAUNCHES: u32 = 100;
    let (mut up, mut down) = (Array::<u32>::zeros([4096])?, Array::<u32>::zeros([4096])?);
    let (graph, ()) = Graph::capture(|| {
        add::into(InPlace, 1, &mut up)?;
        add::into(InPlace, u32::MAX, &mut down)
    })?;
    let launching = AtomicBool::new(true);
    on_threads(5, |index| {
        if index < 2 {
            let launched = (0..LAUNCHES).try_for_each(|_| graph.launch());
            launching.store(false, Ordering::Relaxed);
            return launched;
        }
        let (first, second) = if index % 2 == 0 { (&up, &down) } else { (&down, &up) };
        while launching.load(Ordering::Relaxed) {
            assert_all(&add(first, second)?, 0);
        }
        Ok(())
    })?;
    assert_all(&up, 2 * LAUNCHES);
    Ok(())
}

#[test]
fn rayon_tasks_may_upload_and_download() -> Result<()> {
    use rayon::prelude::*;
    let _turn = turn()?;
    (0..24u32).into_par_iter().with_max_len(1).try_for_each(|batch| {
        // Large enough for the host device to copy it in parallel.
        let data = vec![batch; 3 << 19];
        assert!(Array::from_slice(&data, [data.len()])?.to_vec()? == data);
        Ok(())
    })
}
