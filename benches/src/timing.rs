//! Clocks. Every time is in microseconds, for one call.

use std::time::{Duration, Instant};

use anyhow::Result;
use kernsmith::Stream;

/// The calls between two waits, where the cost of a call is what is measured.
pub const CALLS: usize = 200;

/// The device time between two events. Shorter calls are batched, so that the events cost under 1%.
const SAMPLE_MICROS: f64 = 1000.0;
const SHORT_BATCH: usize = 4;
const QUEUEING_ALLOWANCE: Duration = Duration::from_micros(30);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The device's time, between events, with the queue kept full.
    Throughput,
    /// The host's time for [`CALLS`] calls and one wait.
    CallCost,
    /// As `CallCost`, for calls that each replay [`CALLS`] kernels: the time of one kernel.
    Replay,
    /// The host's time for the first call and its wait.
    FirstCall,
    /// The host's time for one call and its wait.
    Wall,
}

impl Method {
    pub fn rounds(self) -> usize {
        match self {
            Self::FirstCall => 1,
            Self::Throughput | Self::Wall => 7,
            Self::CallCost | Self::Replay => 301,
        }
    }
}

/// Takes one contender's samples.
pub struct Sampler {
    method: Method,
    batch: Option<usize>,
}

impl Sampler {
    pub fn new(method: Method) -> Self {
        Self { method, batch: None }
    }

    pub fn sample(&mut self, call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        match self.method {
            Method::FirstCall | Method::Wall => wall(1, call),
            Method::CallCost => wall(CALLS, call),
            Method::Replay => Ok(wall(5, call)? / CALLS as f64),
            Method::Throughput => {
                let batch = match self.batch {
                    Some(batch) => batch,
                    None => (SAMPLE_MICROS / wall(1, call)?).ceil() as usize,
                };
                self.batch = Some(batch);
                between_events(batch, call)
            }
        }
    }
}

/// The host's time for `calls` calls and one wait, over `calls`.
pub fn wall(calls: usize, call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    let stream = Stream::current()?;
    stream.synchronize()?;
    let start = Instant::now();
    (0..calls).try_for_each(|_| call())?;
    stream.synchronize()?;
    Ok(micros_since(start) / calls as f64)
}

/// The host's time to queue a call, without the wait.
pub fn queueing(call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    Stream::current()?.synchronize()?;
    let start = Instant::now();
    (0..CALLS).try_for_each(|_| call())?;
    Ok(micros_since(start) / CALLS as f64)
}

pub fn micros_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

fn between_events(calls: usize, call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    let stream = Stream::current()?;
    // The device must never wait for us. A long call keeps it busy while the timed ones are queued;
    // short ones could run faster than a library queues them, so those are given a head start.
    if calls >= SHORT_BATCH {
        let head_start = QUEUEING_ALLOWANCE * calls as u32;
        stream.host_fn(move || std::thread::sleep(head_start))?;
    }
    call()?;
    let start = stream.record()?;
    (0..calls).try_for_each(|_| call())?;
    let end = stream.record()?;
    end.synchronize()?;
    Ok(end.duration_since(&start)?.as_secs_f64() * 1e6 / calls as f64)
}

/// The median of each contender's samples, taken in turns so that drift touches all alike.
///
/// A slow contender stops early, once it has had its share of the time.
pub fn in_turns(
    contenders: usize,
    rounds: usize,
    mut sample: impl FnMut(usize) -> Result<f64>,
) -> Vec<Result<f64>> {
    const SHARE_MICROS: f64 = 250e3;
    let mut taken: Vec<_> = (0..contenders).map(|_| (Ok(Vec::new()), 0.0)).collect();
    for round in 0..rounds {
        // Whoever goes first inherits the last one's caches and clocks, so the lead rotates.
        for k in (0..contenders).map(|k| (k + round) % contenders) {
            let (samples, spent) = &mut taken[k];
            if let Ok(so_far) = samples
                && *spent < SHARE_MICROS
            {
                let start = Instant::now();
                match sample(k) {
                    Ok(micros) => so_far.push(micros),
                    Err(error) => *samples = Err(error),
                }
                *spent += micros_since(start);
            }
        }
    }
    taken.into_iter().map(|(samples, _)| samples.map(median)).collect()
}

/// The middle value, or NaN of none.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
