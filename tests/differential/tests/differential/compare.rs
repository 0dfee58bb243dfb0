//! Runs each case of a kernel both ways.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic;
use std::sync::Once;

use kernsmith::{Array, Element, Error, Result};

use crate::inputs::{self, Input};

/// How many of the inputs that panic at one place are tried. Each needs a call of its own.
const PANICS_TRIED: usize = 24;

type Answer = (u64, f64, f64);
type Body = fn(usize, u64, u64, f64, f64, f64) -> Answer;
type Answers = (Array<u64>, Array<f64>, Array<f64>);
type Kernel = fn(usize, [&Array<u64>; 2], [&Array<f64>; 3]) -> Result<Answers>;
type Place = (String, u32);

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only some tables are approximate")]
pub enum Tolerance {
    Exact,
    /// Floats may differ by `share` of their size, or of `least` if that is greater.
    Near {
        share: f64,
        least: f64,
    },
}

impl Tolerance {
    fn accepts(self, found: Answer, expected: Answer) -> bool {
        let size = expected.1.abs().max(expected.2.abs());
        let agree = |a: f64, b: f64| match self {
            _ if a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() => true,
            Self::Near { share, least } => {
                b.is_finite() && (a - b).abs() <= share * size.max(least)
            }
            Self::Exact => false,
        };
        found.0 == expected.0 && agree(found.1, expected.1) && agree(found.2, expected.2)
    }
}

/// Checks every case, and reports all that fail. `file` is the one that holds the kernel.
pub fn compare(file: &str, cases: &[(&str, Tolerance)], body: Body, kernel: Kernel) {
    let inputs = inputs::all();
    let (mut failures, mut answered) = (String::new(), 0);
    for (case, &(name, tolerance)) in cases.iter().enumerate() {
        let (mut answers, mut panics) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for &input @ Input { words: [i, j], floats: [x, y, z] } in &inputs {
            match quietly(|| body(case, i, j, x, y, z)) {
                Ok(answer) => answers.push((input, answer)),
                Err(place) => panics.entry(place).or_default().push(input),
            }
        }
        answered += answers.len();
        let run = |inputs: &[Input]| run(kernel, case, inputs);
        let wrong =
            wrong_answer(&answers, tolerance, run).or_else(|| wrong_panic(&panics, file, run));
        failures.extend(wrong.map(|what| format!("{name}\n    {what}\n")));
    }
    assert!(failures.is_empty(), "in {file}:\n{failures}");
    assert!(answered > 0, "every input panics");
}

fn wrong_answer(
    expected: &[(Input, Answer)],
    tolerance: Tolerance,
    run: impl Fn(&[Input]) -> Result<Vec<Answer>>,
) -> Option<String> {
    let found = match run(&Vec::from_iter(expected.iter().map(|(input, _)| *input))) {
        Ok(found) => found,
        Err(error) => return Some(format!("only the kernel fails: {error}")),
    };
    assert_eq!(found.len(), expected.len());
    let mut wrong = found.iter().zip(expected).filter(|(a, (_, b))| !tolerance.accepts(**a, *b));
    let (found, (input, expected)) = wrong.next()?;
    Some(format!("{input:?} gives {found:?}, not {expected:?}; {} more are wrong", wrong.count()))
}

fn wrong_panic(
    expected: &BTreeMap<Place, Vec<Input>>,
    kernels_file: &str,
    run: impl Fn(&[Input]) -> Result<Vec<Answer>>,
) -> Option<String> {
    expected.iter().find_map(|((file, expected), inputs)| {
        let mut tried = inputs.iter().step_by(inputs.len().div_ceil(PANICS_TRIED));
        tried.find_map(|&input| match run(&[input]) {
            // Where `body` blames a line of the standard library, a kernel blames its caller.
            Err(Error::KernelPanicked { line, .. })
                if line == *expected || file != kernels_file =>
            {
                None
            }
            other => Some(format!("{input:?} gives {other:?}, not a panic at line {expected}")),
        })
    })
}

fn run(kernel: Kernel, case: usize, inputs: &[Input]) -> Result<Vec<Answer>> {
    fn column<T: Element>(inputs: &[Input], part: impl Fn(&Input) -> T) -> Array<T> {
        Array::from_slice(&Vec::from_iter(inputs.iter().map(part)), [inputs.len()]).unwrap()
    }
    let words = [0, 1].map(|k| column(inputs, |input| input.words[k]));
    let floats = [0, 1, 2].map(|k| column(inputs, |input| input.floats[k]));
    let (word, first, second) = kernel(case, words.each_ref(), floats.each_ref())?;
    let parts = word.to_vec()?.into_iter().zip(first.to_vec()?).zip(second.to_vec()?);
    Ok(parts.map(|((word, first), second)| (word, first, second)).collect())
}

/// Runs `body`. If that panics, gives the place and prints nothing.
pub fn quietly<T>(body: impl FnOnce() -> T) -> Result<T, Place> {
    thread_local! {
        static IS_QUIET: Cell<bool> = const { Cell::new(false) };
        static PLACE: RefCell<Place> = RefCell::default();
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(at) if IS_QUIET.get() => PLACE.set((at.file().into(), at.line())),
            _ => usual(info),
        }));
    });
    IS_QUIET.set(true);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(body));
    IS_QUIET.set(false);
    outcome.map_err(|_| PLACE.take())
}
