//! Each kernel in Rust, and then as a string.

use kernsmith::{Array, Element, Position, Result, elementwise, f16, kernel};

use crate::data::{Random, Value};

#[kernel]
pub fn saxpy(a: f32, x: f32, y: f32) -> f32 {
    a * x + y
}

#[elementwise("f32 a, f32 x, f32 y -> f32 z", "z = a * x + y")]
pub fn saxpy_string();

#[kernel]
pub fn gelu(x: f16, bias: f16) -> f16 {
    let v = x.to_f32() + bias.to_f32();
    f16::from_f32(0.5 * v * (1.0 + (0.797_884_6 * (v + 0.044_715 * v * v * v)).tanh()))
}

#[elementwise(
    "f16 x, f16 bias -> f16 z",
    "const float v = float(x) + float(bias);
     z = float16(0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v))));"
)]
pub fn gelu_string();

#[kernel]
pub fn adam(weight: f32, grad: f32, rate: f32, mean: &mut f32, square: &mut f32) -> f32 {
    *mean += 0.1 * (grad - *mean);
    *square += 0.001 * (grad * grad - *square);
    weight - rate * *mean / (square.sqrt() + 1e-8)
}

#[elementwise(
    "f32 weight, f32 grad, f32 rate -> f32 mean, f32 square, f32 z",
    "mean += 0.1f * (grad - mean);
     square += 0.001f * (grad * grad - square);
     z = weight - rate * mean / (sqrtf(square) + 1e-8f);"
)]
pub fn adam_string();

#[kernel]
pub fn mandelbrot(re: f32, im: f32, limit: i32) -> i32 {
    let (mut x, mut y, mut turns) = (0.0, 0.0, 0);
    while turns < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        turns += 1;
    }
    turns
}

#[elementwise(
    "f32 re, f32 im, i32 limit -> i32 z",
    "float x = 0, y = 0;
     int turns = 0;
     while (turns < limit && x * x + y * y <= 4.0f) {
         const float next = x * x - y * y + re;
         y = 2.0f * x * y + im;
         x = next;
         ++turns;
     }
     z = turns;"
)]
pub fn mandelbrot_string();

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[kernel]
pub fn cross(a: Vec3, b: Vec3) -> Vec3 {
    Vec3 { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x }
}

#[elementwise(
    "Vec3 a, Vec3 b -> Vec3 c",
    "c = Vec3{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}",
    preamble = "struct Vec3 { float x, y, z; };"
)]
pub fn cross_string();

/// This and the next are what `scripts/check-machine-code` searches for checks and local memory.
#[kernel]
#[allow(clippy::needless_range_loop)]
pub fn indexed(x: f32, y: f32) -> f32 {
    let mut terms = [x; 8];
    for k in 1..8 {
        terms[k] = terms[k - 1] * y + x;
    }
    let mut total = 0.0;
    for k in 0..terms.len() {
        total += terms[k] * terms[7 - k];
    }
    total
}

#[kernel]
pub fn chained(x: f32, y: f32) -> f32 {
    let terms: [f32; 8] = std::array::from_fn(|k| x + k as f32 * y);
    let pairs = terms.iter().zip(terms[2..].iter().rev()).enumerate().step_by(2);
    pairs.map(|(k, (a, b))| a * b + terms[k]).filter(|term| *term > 0.0).sum()
}

#[kernel]
fn triples(parts: &[f32], at: Position) -> Vec3 {
    let k = 3 * at.linear();
    Vec3 { x: parts[k], y: parts[k + 1], z: parts[k + 2] }
}

impl Value for Vec3 {
    const POISON: Self = Self { x: f32::NAN, y: f32::NAN, z: f32::NAN };
    const EPSILON: f64 = 8.0 * <f32 as Value>::EPSILON;

    fn to_f64(self) -> f64 {
        f64::from(self.x) + 2.0 * f64::from(self.y) + 4.0 * f64::from(self.z)
    }
}

impl Random for Vec3 {
    fn random(seed: u64, len: usize) -> Result<Array<Self>> {
        triples::over([len], &f32::random(seed, 3 * len)?)
    }

    fn at(seed: u64, index: usize) -> Self {
        let [x, y, z] = [0, 1, 2].map(|k| f32::at(seed, 3 * index + k));
        Self { x, y, z }
    }
}
