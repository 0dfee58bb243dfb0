//! The driver's device-to-device copy: the roof for whatever is bound by memory.

use anyhow::Result;
use cudarc::driver::result::memcpy_dtod_async;
use kernsmith::Array;

use super::{address, stream};
use crate::bench::Settings;
use crate::data::Random;
use crate::timing::{Method, Sampler, median};

/// Bytes read plus bytes written in a microsecond, or `None` without a GPU.
pub fn bandwidth(settings: &Settings) -> Result<Option<f64>> {
    let Ok(stream) = stream() else { return Ok(None) };
    let len = if settings.small { 1 << 16 } else { 1 << 28 };
    let (source, destination) = (f32::random(0, len)?, Array::<f32>::zeros([len])?);
    let (from, to) = (address(source.view())?, address(destination.view())?);
    let bytes = len * size_of::<f32>();

    // SAFETY: both arrays have `bytes` bytes, and are freed in the order of this stream.
    let mut copy = || Ok(unsafe { memcpy_dtod_async(to, from, bytes, stream) }?);
    let mut sampler = Sampler::new(Method::Throughput);
    // This is the run's first work, so it is long enough for an idle card's clocks to rise.
    let samples = (0..if settings.small { 1 } else { 101 }).map(|_| sampler.sample(&mut copy));
    Ok(Some(2.0 * bytes as f64 / median(samples.collect::<Result<_>>()?)))
}
