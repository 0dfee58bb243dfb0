//! A list of closures stored end to end, so that queueing one allocates nothing.

use std::mem::MaybeUninit;

/// Runs the closure at the pointer, and returns its size.
type Run = unsafe fn(*const MaybeUninit<u8>) -> usize;

/// Each job is a [`Run`] followed by its closure, both unaligned. Jobs that never run are leaked.
#[derive(Default)]
pub(super) struct Jobs {
    bytes: Vec<MaybeUninit<u8>>,
}

impl Jobs {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn push<F: FnOnce() + Send + 'static>(&mut self, job: F) {
        unsafe fn run<F: FnOnce()>(closure: *const MaybeUninit<u8>) -> usize {
            // SAFETY: `push` stored an `F` here, and `drain` comes by only once.
            let job = unsafe { closure.cast::<F>().read_unaligned() };
            // Unwinding out of here would strand everyone who waits for this stream.
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)).is_err() {
                std::process::abort();
            }
            size_of::<F>()
        }
        self.append::<Run>(run::<F>);
        self.append(job);
    }

    /// Runs every job in order, calling `after_each` as it goes, and keeps the capacity.
    pub fn drain(&mut self, mut after_each: impl FnMut()) {
        let mut bytes = std::mem::take(&mut self.bytes);
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (run, closure) = rest.split_at(size_of::<Run>());
            // SAFETY: `rest` starts at a job, laid out by `push`.
            let size = unsafe { run.as_ptr().cast::<Run>().read_unaligned()(closure.as_ptr()) };
            rest = &closure[size..];
            after_each();
        }
        bytes.clear();
        self.bytes = bytes;
    }

    fn append<T>(&mut self, value: T) {
        self.bytes.reserve(size_of::<T>());
        // SAFETY: the room was just reserved, and `MaybeUninit` may hold padding.
        unsafe {
            self.bytes.spare_capacity_mut().as_mut_ptr().cast::<T>().write_unaligned(value);
            self.bytes.set_len(self.bytes.len() + size_of::<T>());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn jobs_of_any_size_and_alignment_run_once_in_order() {
        #[repr(align(64))]
        struct Aligned(u32);

        let (sender, receiver) = mpsc::channel();
        let mut jobs = Jobs::default();
        for round in 0..100 {
            let (small, large) = (sender.clone(), sender.clone());
            let aligned = Aligned(2 * round + 1);
            jobs.push(move || small.send(2 * round).unwrap());
            jobs.push(|| ());
            jobs.push(move || large.send({ aligned }.0).unwrap());
        }
        drop(sender);

        let mut ran = 0;
        jobs.drain(|| ran += 1);
        assert_eq!(ran, 300);
        assert!(jobs.is_empty());
        assert!(receiver.iter().eq(0..200));
    }
}
