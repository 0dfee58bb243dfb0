//! A cloud of stars that falls in on itself. Every star pulls on every other, in one lane kernel.

use std::time::Instant;

use anyhow::ensure;
use kernsmith::{
    Array, Device, Element, Float, InPlace, Lane, Position, Rng, Stream, device, kernel,
};

/// Added to each squared distance, so that a close pass stays finite.
const SOFTENING: f32 = 0.01;
const TIME_STEP: f32 = 0.005;
/// The customary count for one pair.
const OPERATIONS_PER_PAIR: f64 = 20.0;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[device]
impl Vec3 {
    const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };

    fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }

    fn times(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    /// One over the softened length.
    fn nearness(self) -> f32 {
        (SOFTENING + self.x * self.x + self.y * self.y + self.z * self.z).rsqrt()
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Star {
    at: Vec3,
    mass: f32,
}

#[kernel]
fn scatter_stars(mass: f32, number: Position) -> Star {
    let mut rng = Rng::new(1, number.axis(0) as u64);
    Star { at: Vec3 { x: rng.normal(), y: rng.normal(), z: rng.normal() }, mass }
}

/// The velocity after `time` under the pull of all the stars.
#[kernel]
fn kick(velocity: Vec3, me: Star, all: &Lane<Star>, time: f32) -> Vec3 {
    let pulls = all.map(|other| {
        let apart = other.at.plus(me.at.times(-1.0));
        let nearness = apart.nearness();
        apart.times(other.mass * nearness * nearness * nearness)
    });
    velocity.plus(pulls.reduce(Vec3::ZERO, Vec3::plus).times(time))
}

#[kernel]
fn drift(me: Star, velocity: Vec3, time: f32) -> Star {
    Star { at: me.at.plus(velocity.times(time)), mass: me.mass }
}

/// A star's kinetic energy, and its half of the potential energy of its pairs.
#[kernel]
fn energies(velocity: Vec3, me: Star, all: &Lane<Star>) -> (f32, f32) {
    let depth = all.map(|other| other.mass * other.at.plus(me.at.times(-1.0)).nearness()).sum();
    let Vec3 { x, y, z } = velocity;
    (0.5 * me.mass * (x * x + y * y + z * z), -0.5 * me.mass * depth)
}

/// Nothing but multiplications and additions: 128 operations a round.
#[kernel]
fn churn(x: f32, rounds: u32) -> f32 {
    let mut chains = [x, x + 1.0, x + 2.0, x + 3.0];
    for _ in 0..rounds {
        for _ in 0..16 {
            chains = chains.map(|value| value * x + 0.5);
        }
    }
    chains.iter().sum()
}

fn seconds(work: impl FnOnce() -> kernsmith::Result<()>) -> kernsmith::Result<f64> {
    let stream = Stream::current()?;
    stream.synchronize()?;
    let start = Instant::now();
    work()?;
    stream.synchronize()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The kinetic and the potential energy of the cloud.
fn energy(velocities: &Array<Vec3>, stars: &Array<Star>) -> kernsmith::Result<[f64; 2]> {
    let total = |each: Array<f32>| each.to_vec().map(|each| each.into_iter().map(f64::from).sum());
    let (kinetic, potential) = energies(velocities, stars, stars, 0)?;
    Ok([total(kinetic)?, total(potential)?])
}

fn main() -> anyhow::Result<()> {
    let device = Device::current()?;
    let (count, steps) = (if device.is_cuda() { 1 << 16 } else { 1 << 9 }, 200);
    let mut stars = scatter_stars::over([count], 1.0 / count as f32)?;
    let mut velocities = Array::<Vec3>::zeros([count])?;
    let [_, before] = energy(&velocities, &stars)?;

    let time = seconds(|| {
        for _ in 0..steps {
            drift::into(InPlace, &velocities, TIME_STEP / 2.0, &mut stars)?;
            kick::into(InPlace, &stars, &stars, TIME_STEP, 0, &mut velocities)?;
            drift::into(InPlace, &velocities, TIME_STEP / 2.0, &mut stars)?;
        }
        Ok(())
    })?;
    let pairs = (steps * count * count) as f64 / time / 1e9;

    let (x, rounds) = (Array::full([64 * count], 0.5)?, 256);
    let mut churned = churn(&x, 0)?;
    let operations = (x.len() * 128 * rounds as usize) as f64;
    let limit = operations / seconds(|| churn::into(&x, rounds, &mut churned))? / 1e9;
    println!(
        "{steps} steps of {count} stars on {}: {pairs:.1} billion pairs a second, which is {:.0} \
         GFLOP/s, and bare arithmetic {limit:.0}",
        device.name(),
        OPERATIONS_PER_PAIR * pairs
    );

    let [kinetic, potential] = energy(&velocities, &stars)?;
    println!(
        "energy: {before:.5} at rest; now {kinetic:.5} of motion and {potential:.5} of position"
    );
    ensure!((kinetic + potential - before).abs() < 1e-4, "the energy was not conserved");
    Ok(())
}
