//! The price of a call option by Monte Carlo, as one kernel that stores no samples.

use std::time::Instant;

use anyhow::ensure;
use kernsmith::{Device, Element, Float, Lane, Rng, device, kernel};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Call {
    spot: f32,
    strike: f32,
    years: f32,
    rate: f32,
    volatility: f32,
}

#[device]
impl Call {
    /// The deviation of the logarithm of the final price.
    fn spread(self) -> f32 {
        self.volatility * self.years.sqrt()
    }

    /// The strike, in today's money.
    fn present_strike(self) -> f32 {
        self.strike * (-self.rate * self.years).exp()
    }

    /// What it pays in today's money, where the price ends `z` deviations from its median.
    fn payoff(self, z: f32) -> f32 {
        let growth = (self.spread() * (z - 0.5 * self.spread())).exp();
        (self.spot * growth - self.present_strike()).max(0.0)
    }

    /// The formula of Black and Scholes.
    fn exact_price(self) -> f32 {
        let below = |z: f32| 0.5 * Float::erfc(-z * std::f32::consts::FRAC_1_SQRT_2);
        let d = (self.spot / self.present_strike()).ln() / self.spread() + 0.5 * self.spread();
        self.spot * below(d) - self.present_strike() * below(d - self.spread())
    }
}

/// The mean payoff, and its standard error. Each element of the lane is the mean of four paths,
/// which is what one block of random words pays for.
#[kernel]
fn price(call: Call, seed: &Lane<u64>) -> (f32, f32) {
    let samples = seed.enumerate().map(|(stream, seed)| {
        let mut rng = Rng::new(seed, stream as u64);
        let ((a, b), (c, d)) = (rng.normal_pair(), rng.normal_pair());
        let mean = (call.payoff(a) + call.payoff(b) + call.payoff(c) + call.payoff(d)) / 4.0;
        (mean, mean * mean)
    });
    let (sum, squares) = samples.reduce((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let count = seed.len() as f32;
    let mean = sum / count;
    (mean, ((squares / count - mean * mean) / count).sqrt())
}

fn main() -> anyhow::Result<()> {
    let device = Device::current()?;
    let paths = if device.is_cuda() { 1 << 30 } else { 1 << 22 };
    let call = Call { spot: 100.0, strike: 105.0, years: 1.0, rate: 0.05, volatility: 0.2 };
    price::preload()?;

    let start = Instant::now();
    let (mean, error) = price::over([paths / 4], call, 2026, 0)?;
    let (mean, error, exact) = (mean.item()?, error.item()?, call.exact_price());
    println!("{paths} paths on {} in {:.1?}", device.name(), start.elapsed());
    println!("price {mean:.4} ± {error:.4}; by the formula, {exact:.4}");
    ensure!((mean - exact).abs() < 5.0 * error, "the price is too far from the formula's");
    Ok(())
}
