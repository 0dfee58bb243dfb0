//! Where dropped things wait for the work that still uses them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Mutex;

use smallvec::SmallVec;

use crate::process::lock;

/// A piece of work on some timeline, where work finishes in order.
pub(crate) trait Work: Clone {
    fn place(&self) -> Place;

    /// Asks, and does not wait.
    fn has_finished(&self) -> bool;
}

/// A timeline, and a number on it.
type Place = (u64, u64);

type Waiter<W, T> = (SmallVec<[W; 1]>, T);

/// Things to drop once their uses have finished. No thread watches them: later calls sweep.
pub(crate) struct Limbo<W, T> {
    /// Apart from the rest, since a sweep calls the driver and `admit` must never wait for that.
    arrivals: Mutex<Vec<Waiter<W, T>>>,
    /// By the place of the last of their uses, so that a sweep meets one busy use on each timeline.
    waiting: Mutex<BTreeMap<Place, Vec<Waiter<W, T>>>>,
}

impl<W, T> Default for Limbo<W, T> {
    fn default() -> Self {
        Self { arrivals: Mutex::default(), waiting: Mutex::default() }
    }
}

impl<W: Work, T> Limbo<W, T> {
    /// Makes no driver call, so a host function may do this.
    pub fn admit(&self, uses: SmallVec<[W; 1]>, thing: T) {
        lock(&self.arrivals).push((uses, thing));
    }

    /// Drops whatever is no longer in use, without waiting. One thread sweeps at a time.
    pub fn sweep(&self) {
        let Ok(mut waiting) = self.waiting.try_lock() else { return };
        let mut released = Vec::new();
        let mut moving = mem::take(&mut *lock(&self.arrivals));
        loop {
            for (uses, thing) in moving.drain(..) {
                match uses.last().map(Work::place) {
                    Some(place) => waiting.entry(place).or_default().push((uses, thing)),
                    None => released.push(thing),
                }
            }
            let mut from = (0, 0);
            while let Some((&place, waiters)) = waiting.range(from..).next() {
                if waiters[0].0.last().is_some_and(Work::has_finished) {
                    moving.extend(waiting.remove(&place).into_iter().flatten());
                } else {
                    from = (place.0 + 1, 0);
                }
            }
            if moving.is_empty() {
                break;
            }
            moving.iter_mut().for_each(|(uses, _)| drop(uses.pop()));
        }
        drop(waiting);
        drop(released);
    }

    /// All the uses that something is waiting for.
    pub fn uses(&self) -> Vec<W> {
        let (waiting, arrivals) = (lock(&self.waiting), lock(&self.arrivals));
        waiting.values().flatten().chain(&*arrivals).flat_map(|(uses, _)| uses.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use smallvec::smallvec;

    use super::*;

    #[derive(Default)]
    struct Timelines {
        finished: [Cell<u64>; 2],
        questions: Cell<u64>,
    }

    #[derive(Clone)]
    struct Counted<'a>(&'a Timelines, u64, u64);

    impl Work for Counted<'_> {
        fn place(&self) -> (u64, u64) {
            self.0.questions.set(self.0.questions.get() + 1);
            (self.1, self.2)
        }

        fn has_finished(&self) -> bool {
            let (timeline, number) = self.place();
            number <= self.0.finished[timeline as usize].get()
        }
    }

    #[test]
    fn sweeping_behind_a_backlog_is_linear_and_frees_only_what_is_unused() {
        const THINGS: u64 = 20_000;
        let (lines, thing, limbo) = (Timelines::default(), Rc::new(()), Limbo::default());
        let waiting = || Rc::strong_count(&thing) as u64 - 1;
        for number in 1..=THINGS {
            let uses = smallvec![Counted(&lines, 0, number), Counted(&lines, 1, number)];
            limbo.admit(uses, Rc::clone(&thing));
            limbo.sweep();
        }
        for (finished, left) in [([0, 500], THINGS), ([900, 500], THINGS - 500), ([THINGS; 2], 0)] {
            lines.finished.iter().zip(finished).for_each(|(line, number)| line.set(number));
            limbo.sweep();
            assert_eq!(waiting(), left);
        }
        assert!(lines.questions.get() < 10 * THINGS, "{}", lines.questions.get());
    }
}
