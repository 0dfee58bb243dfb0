//! A panic ends its element, and is reported with its place and its message.

use kernsmith::{Array, Element, Error, Graph, Result, Scatter, Stream, device, kernel};
use kernsmith_tests::samples::vector;

use crate::support::{assert_same, listed};

mod elsewhere;

#[device]
fn positive(x: i32) -> Option<i32> {
    (x > 0).then_some(x)
}

/// Each case panics for zero alone.
#[kernel]
fn fragile(case: u32, x: i32, table: &[i32]) -> i32 {
    let beyond = if x == 0 { 3 } else { 0 };
    match case {
        0 => assert!(x != 0),
        1 => assert!(x != 0, "say \"{{no}}\" to 100% of zéros\\"),
        2 => assert_ne!(x, 0, "two zeros"),
        3 if x == 0 => panic!("on purpose"),
        4 if x == 0 => unreachable!(),
        5 if x == 0 => todo!(),
        6 => return positive(x).unwrap(),
        7 => return positive(x).expect("a positive number"),
        8 => return table[beyond],
        9 => return [1, 2, 3][beyond],
        10 => return table[beyond + 1..].len() as i32,
        11 => return 1 / x,
        12 => return 1 % x,
        13 => return i32::MIN / (2 * x - 1),
        14 => return 1.clamp(1, x),
        15 => return (0..4).step_by(x as usize).sum(),
        16 if x == 0 => panic!("{x} is too small"),
        17 => return (0..2).map(|k| 6 / (x + k)).sum(),
        18 => _ = table[beyond],
        19 => return elsewhere::reciprocal(x),
        _ => {}
    }
    x
}

const MESSAGES: [&str; 19] = [
    "assertion failed: x != 0",
    "say \"{no}\" to 100% of zéros\\",
    "two zeros",
    "on purpose",
    "entered unreachable code",
    "not yet implemented",
    "`None`",
    "a positive number",
    "out of bounds",
    "out of bounds",
    "out of bounds",
    "divide by zero",
    "divisor of zero",
    "overflow",
    "min",
    "step",
    "is too small",
    "divide by zero",
    "out of bounds",
];

/// The number of the first line of `source` that starts with `text`.
fn line_of(source: &str, text: &str) -> u32 {
    1 + source.lines().position(|line| line.trim_start().starts_with(text)).unwrap() as u32
}

#[test]
fn each_kind_of_panic_gives_its_file_line_and_message() -> Result<()> {
    let table = vector(&[7, 8, 9]);
    let first_line = line_of(include_str!("panics.rs"), "0 => assert!");
    for (case, expected) in (0..).zip(MESSAGES) {
        let error = fragile(case, &vector(&[1, 0, 1]), &table)?.to_vec().unwrap_err();
        let Error::KernelPanicked { operation, file, line, message } = error else {
            panic!("case {case}: {error}");
        };
        assert_eq!((operation, file, line), ("fragile", file!(), first_line + case), "{error}");
        assert!(message.contains(expected), "case {case}: {error}");
        assert_eq!(fragile(case, 1, &table)?.item()?, fragile::body(case, 1, &[7, 8, 9]));
    }
    Ok(())
}

#[test]
fn a_panic_in_a_device_function_is_placed_in_its_file() -> Result<()> {
    let error = fragile(19, 0, &vector(&[0]))?.item().unwrap_err();
    let line = line_of(include_str!("panics/elsewhere.rs"), "100 / x");
    let place = format!("{}:{line}", elsewhere::FILE);
    assert_eq!(
        error.to_string(),
        format!("fragile: panicked at {place}: attempt to divide by zero")
    );
    Ok(())
}

#[test]
fn a_panic_is_reported_once_by_its_stream_and_follows_the_data() -> Result<()> {
    let (stream, table) = (Stream::new()?, vector(&[0]));
    let _guard = stream.enter();
    let spoiled = fragile(3, &vector(&[0, 1]), &table)?;
    let derived = fragile(99, &spoiled, &table)?;
    let error = stream.synchronize().unwrap_err();
    assert_eq!(stream.synchronize(), Ok(()));
    assert_eq!(derived.to_vec(), Err(error));
    Ok(())
}

#[test]
fn a_graph_panics_only_on_the_launches_that_do() -> Result<()> {
    let (mut x, table) = (vector(&[0, 1]), vector(&[0]));
    let (graph, y) = Graph::capture(|| fragile(11, &x, &table))?;
    graph.launch()?;
    assert!(matches!(y.to_vec(), Err(Error::KernelPanicked { .. })));
    x.fill(1)?;
    graph.launch()?;
    assert_same(&y, [1, 1]);
    Ok(())
}

#[device]
fn halve_until_odd(mut x: i32) -> i32 {
    while x & 1 == 0 {
        assert!(x != 0, "this would never end");
        x /= 2;
    }
    x
}

#[kernel]
fn in_stages(x: i32, stage: &mut i32, finished: &Scatter<u32>) -> i32 {
    *stage = 1;
    let odd = (0..1).map(|_| halve_until_odd(x)).sum();
    *stage = 2;
    finished.add(0, 1);
    odd
}

#[test]
fn a_panic_ends_its_own_element_and_no_other() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let (x, values) = listed((0..1000).map(|k| k % 10));
    let (mut stage, mut odd) = (Array::zeros([1000])?, Array::full([1000], -1)?);
    let mut finished = Array::zeros([1])?;
    in_stages::into(&x, &mut stage, &mut finished, &mut odd)?;
    assert!(stream.synchronize().is_err());

    assert_eq!(despite_faults(&finished)?, [900]);
    let stages = values.iter().map(|&x| if x == 0 { 1 } else { 2 });
    assert_eq!(despite_faults(&stage)?, Vec::from_iter(stages));
    let odds = values.iter().map(|&x| if x == 0 { 0 } else { halve_until_odd(x) });
    assert_eq!(despite_faults(&odd)?, Vec::from_iter(odds));
    Ok(())
}

/// What `array` holds, read as another library would, which a fault does not follow.
fn despite_faults<T: Element>(array: &Array<T>) -> Result<Vec<T>> {
    let pointer = array.device_ptr()?;
    // SAFETY: `array` outlives the alias, which is only read, on the stream that `pointer` follows.
    unsafe { Array::from_raw_parts(pointer.as_ptr().cast_mut(), array.shape(), &[1], ()) }?.to_vec()
}

#[kernel]
fn share(total: i32, at: u64, parts: &[i32], grid: &kernsmith::Raw<i32, 2>) -> i32 {
    let part = parts[1..][at as u32 as usize];
    let cell = grid[[0, (at >> 32) as usize]];
    total / (part * cell)
}

/// It would never end on the zero that stands for a bad element.
#[kernel]
fn halvings(at: u32, values: &[u32]) -> u32 {
    let (mut value, mut count) = (values[at as usize], 0);
    while value != 1 {
        (value, count) = (value / 2, count + 1);
    }
    count
}

#[test]
fn a_bad_index_is_reported_and_not_what_would_follow_from_it() {
    let line = |text| line_of(include_str!("panics.rs"), text);
    let panic_of = |outcome: Result<()>| match outcome {
        Err(Error::KernelPanicked { line, message, .. }) => (line, message),
        other => panic!("{other:?}"),
    };
    let (values, grid) = (vector(&[1, 2, 3, 4]), Array::full([1, 2], 1).unwrap());
    // Dense, strided and empty.
    for part in [kernsmith::s![..2], kernsmith::s![..;2], kernsmith::s![..1]] {
        let parts = values.slice(part).unwrap();
        let shares = |at: u64| share(6, &vector(&[at; 9]), parts, &grid)?.to_vec().map(drop);
        for at in [1, u32::MAX.into(), 1 | 2 << 32] {
            assert_eq!(panic_of(shares(at)), (line("let part ="), "index out of bounds"));
        }
        if parts.len() == 2 {
            assert_eq!(panic_of(shares(2 << 32)), (line("let cell ="), "index out of bounds"));
            shares(1 << 32).unwrap();
        }
    }
    let counts = halvings(&vector(&[0, 1]), &vector(&[8])).unwrap();
    assert_eq!(panic_of(counts.to_vec().map(drop)).0, line("let (mut value"));
    let _ = Stream::current().unwrap().synchronize();
}
