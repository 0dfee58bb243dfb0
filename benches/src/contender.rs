//! One way of computing a row's result: ours, or a peer's.

use anyhow::Result;
use kernsmith::{Array, Element};

use crate::record::OURS;

/// Queues the work on the current stream. It writes the array that it is given, or returns another.
pub type Call<'a, U> = Box<dyn FnMut(&mut Array<U>) -> Result<Option<Array<U>>> + 'a>;

type Prepare<'a, U> = Box<dyn FnOnce(&mut Array<U>) -> Result<Call<'a, U>> + 'a>;

pub struct Contender<'a, U: Element> {
    pub name: &'static str,
    /// Does what is not to be timed, such as loading a library, and only if the contender is wanted.
    pub prepare: Prepare<'a, U>,
    pub writes_output: bool,
}

impl<'a, U: Element> Contender<'a, U> {
    /// A contender with something to prepare. Every call is given the array that `prepare` was.
    pub fn prepared<F>(
        name: &'static str,
        prepare: impl FnOnce(&mut Array<U>) -> Result<F> + 'a,
    ) -> Self
    where
        F: FnMut() -> Result<()> + 'a,
    {
        let prepare = |out: &mut Array<U>| -> Result<Call<'a, U>> {
            let mut call = prepare(out)?;
            Ok(Box::new(move |_| call().map(|()| None)))
        };
        Self { name, prepare: Box::new(prepare), writes_output: true }
    }

    /// A contender with arrays of its own, whose `prepare` checks its result.
    pub fn apart<F>(name: &'static str, prepare: impl FnOnce() -> Result<F> + 'a) -> Self
    where
        F: FnMut() -> Result<()> + 'a,
    {
        Self { writes_output: false, ..Self::prepared(name, |_| prepare()) }
    }

    /// kernsmith, writing into an array.
    pub fn ours(mut call: impl FnMut(&mut Array<U>) -> kernsmith::Result<()> + 'a) -> Self {
        Self::ready(Box::new(move |out| Ok(call(out).map(|()| None)?)))
    }

    /// kernsmith, allocating its result.
    pub fn allocating(mut call: impl FnMut() -> kernsmith::Result<Array<U>> + 'a) -> Self {
        Self::ready(Box::new(move |_| Ok(Some(call()?))))
    }

    fn ready(call: Call<'a, U>) -> Self {
        Self { name: OURS, prepare: Box::new(|_| Ok(call)), writes_output: true }
    }
}
