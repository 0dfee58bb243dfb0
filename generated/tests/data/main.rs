//! Making, indexing, selecting, grouping and random numbers, against plain Rust.
//!
//! `scripts/agreement/numpy_kernels.py` replays the calls that `record!` notes.

/// Notes that NumPy's `$f`, given these arrays and keywords, should give `$results`.
macro_rules! record {
    ($f:ident($($input:expr),* $(; $($key:ident = $value:expr),*)?) => $($result:expr),+) => {{
        use kernsmith_tests::record::{Argument, save};
        save(&serde_json::json!({
            "kernel": stringify!($f),
            "arguments": [$(($input).describe()),*],
            "keywords": { $($(stringify!($key): $value),*)? },
            "result": [$(($result).describe()),+],
        }));
    }};
}

mod grouping;
mod indexing;
mod making;
mod random;
mod selecting;

use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Element, Result, Stream};
use kernsmith_tests::layouts::{Arranged, Arrangement};

/// Neither a power of two in size nor aligned for one.
#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Triple {
    halves: [u16; 3],
}

fn vector<T: Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

/// Values of `draw`, in a random layout.
fn arranged<T: Element + PartialEq + Debug>(
    rng: &mut Rng,
    shape: &[usize],
    draw: impl Fn(&mut Rng) -> T,
) -> Arranged<T> {
    Arranged::new(Arrangement::random(rng, shape), || draw(rng))
}

/// The message of a call's error.
fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("the call should fail").to_string()
}

/// The message of the fault that `call` meets, on a stream of its own.
fn fault<T: Element>(call: impl FnOnce() -> Result<Array<T>>) -> String {
    refusal(Stream::new().unwrap().scope(|| call().unwrap().to_vec()))
}
