//! Kernels that return an `Option`, against `filter_map`.

use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Element, Error, Graph, Position, Result, kernel, s};
use kernsmith_tests::forcing::force;
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates, ragged_shape};

#[kernel]
fn below(x: u32, limit: u32) -> Option<u32> {
    (x < limit).then_some(x)
}

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Triple {
    bytes: [u8; 3],
}

#[kernel]
fn look_up(key: u8, table: &[u16], visits: &mut u16, at: Position) -> Option<(Triple, i64)> {
    *visits += 1;
    let [low, high] = table.get(key as usize)?.to_le_bytes();
    Some((Triple { bytes: [key, low, high] }, at.linear() as i64))
}

#[kernel]
fn primes(at: Position) -> Option<u32> {
    let n = at.linear() as u32;
    (n > 1 && (2..n).take_while(|d| d * d <= n).all(|d| !n.is_multiple_of(d))).then_some(n)
}

#[kernel]
fn exact_share(total: u32, parts: u32) -> Option<u32> {
    let share = total / parts;
    if share * parts == total { Some(share) } else { None }
}

fn vector<T: Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

#[test]
fn any_layout_keeps_its_order_and_writes_only_what_fits() {
    force(Entry::Filter, 40, |rng| {
        let (rank, size) = (rng.usize(1..4), [40, 3000, 20_000][rng.usize(0..3)]);
        let shape = ragged_shape(rng, rank, size);
        let arrangement = match rng.bool() {
            true => Arrangement::dense(&shape, rng.usize(0..4)),
            false => Arrangement::random(rng, &shape),
        };
        let x = Arranged::new(arrangement, || rng.u32(0..100));
        let limit = [0, 1, 50, 99, 100][rng.usize(0..5)];
        let kept = Vec::from_iter(coordinates(&shape).map(|at| x.at(&at)).filter(|&v| v < limit));
        assert_eq!(below(x.view(), limit).unwrap().to_vec().unwrap(), kept);

        let room = rng.usize(1..2 * kept.len() + 2);
        let mut out = Arranged::new(Arrangement::random(rng, &[room]), || 777);
        let mut count = Array::from_slice(&[-1], []).unwrap();
        below::into(x.view(), limit, out.view_mut(), &mut count).unwrap();
        kept.iter().take(room).enumerate().for_each(|(at, &value)| out.expect(&[at], value));
        out.check(|| format!("{shape:?} under {limit}, into {room}"));
        assert_eq!(count.item().unwrap(), kept.len() as i64);
    });
}

#[test]
fn tuples_of_odd_sizes_stay_together_and_each_element_runs_once() {
    force(Entry::Filter, 16, |rng| {
        let shape = ragged_shape(rng, 2, 9000);
        let is_dense = rng.bool();
        let mut arrange = |shape: &[usize]| match is_dense {
            true => Arrangement::dense(shape, 1),
            false => Arrangement::random(rng, shape),
        };
        let (keys, visits, table) = (arrange(&shape), arrange(&shape), arrange(&[100]));
        let (keys, table) =
            (Arranged::new(keys, || rng.u8(..)), Arranged::new(table, || rng.u16(..)));
        let mut visits = Arranged::new(visits, || 5);
        let (triples, positions) = look_up(keys.view(), table.view(), visits.view_mut()).unwrap();

        let found = coordinates(&shape).zip(0..).filter_map(|(at, position)| {
            visits.expect(&at, 6);
            let key = keys.at(&at);
            let entry = (key < 100).then(|| table.at(&[key as usize]))?;
            Some((Triple { bytes: [key, entry as u8, (entry >> 8) as u8] }, position))
        });
        let expected: (Vec<_>, Vec<i64>) = found.unzip();
        assert_eq!((triples.to_vec().unwrap(), positions.to_vec().unwrap()), expected);
        visits.check(|| format!("{shape:?}"));
    });
}

#[test]
fn a_long_chain_of_tiles_adds_up() -> Result<()> {
    // Enough for more tiles than one look back covers, and on the host for several rounds.
    const LEN: usize = 70_000;
    let mut is_prime = vec![true; LEN];
    for n in 2..LEN {
        (2 * n..LEN).step_by(n).for_each(|multiple| is_prime[multiple] = false);
    }
    let sieved = Vec::from_iter((2..LEN as u32).filter(|&n| is_prime[n as usize]));
    assert_eq!(primes::over([LEN])?.to_vec()?, sieved);
    Ok(())
}

#[test]
fn nothing_one_value_and_broadcast_inputs_give_one_dimension() -> Result<()> {
    assert_eq!(below(&Array::zeros([3, 0])?, 1)?.shape(), [0]);
    assert_eq!(below(3, 4)?.to_vec()?, [3]);
    assert_eq!(below(&vector(&[1, 2, 3]), vector(&[3, 2]).insert_axis(1)?)?.to_vec()?, [1, 2, 1]);

    let (mut none, mut count) = (Array::zeros([0])?, Array::full([], -1)?);
    below::into(&vector(&[1, 9, 2]), 5, &mut none, &mut count)?;
    assert_eq!(count.item()?, 2);
    below::into(&Array::zeros([0])?, 5, &mut none, &mut count)?;
    assert_eq!(count.item()?, 0);
    assert!(below::explain(&vector(&[1]), 5)?.schedule().ends_with("filter"));
    Ok(())
}

#[test]
fn a_graph_filters_whatever_the_data_is_at_each_launch() -> Result<()> {
    const LEN: usize = 10_000;
    let (mut x, mut out, mut count) =
        (Array::zeros([LEN])?, Array::zeros([LEN])?, Array::zeros([])?);
    let (graph, ()) = Graph::capture(|| below::into(&x, 10, &mut out, &mut count))?;
    for period in [11, 1000, 3] {
        let data = Vec::from_iter((0..LEN as u32).map(|at| at % period));
        x.copy_from_slice(&data)?;
        graph.launch()?;
        let kept = Vec::from_iter(data.into_iter().filter(|&value| value < 10));
        assert_eq!(out.slice(s![..count.item()? as usize])?.to_vec()?, kept);
    }
    let waits = Graph::capture(|| below(&x, 10)).map(drop);
    assert!(matches!(waits, Err(Error::InCapture { operation: "below", .. })), "{waits:?}");
    Ok(())
}

#[test]
fn a_panic_is_reported_and_the_next_call_is_clean() -> Result<()> {
    let stream = kernsmith::Stream::new()?;
    let _entered = stream.enter();
    let parts = vector(&[2, 0, 5, 3]);
    assert!(matches!(exact_share(6, &parts), Err(Error::KernelPanicked { .. })));

    let (mut out, mut count) = (Array::zeros([4])?, Array::zeros([])?);
    exact_share::into(6, &parts, &mut out, &mut count)?;
    out.slice_mut(s![..1])?.fill(0)?;
    assert!(out.to_vec().is_err() && count.item().is_err());
    exact_share::into(6, parts.slice(s![2..])?, &mut out, &mut count)?;
    assert_eq!((out.to_vec()?[0], count.item()?), (2, 1));
    Ok(())
}

#[test]
fn outputs_of_the_wrong_shape_are_named() -> Result<()> {
    let message = |result: Result<()>| result.unwrap_err().to_string();
    let x = vector(&[1, 2]);
    assert_eq!(
        message(below::into(&x, 5, &mut Array::zeros([1, 2])?, &mut Array::zeros([])?)),
        "below: `result` takes an array of rank 1, not of rank 2"
    );
    assert_eq!(
        message(below::into(&x, 5, &mut Array::zeros([2])?, &mut Array::zeros([1])?)),
        "below: `count` takes an array of rank 0, not of rank 1"
    );
    let mut triples = vector(&[Triple { bytes: [0; 3] }; 2]);
    let (mut visits, mut positions) = (Array::zeros([])?, Array::zeros([3])?);
    let (table, mut count) = (vector(&[1]), Array::zeros([])?);
    assert_eq!(
        message(look_up::into(0, &table, &mut visits, &mut triples, &mut positions, &mut count)),
        "look_up: output `result1` has shape [3], but the result has [2]"
    );
    Ok(())
}
