use crate::kernsmith::{Float, Number};
use crate::language::*;

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
const WORD_SCALE: f32 = 1.0 / 4_294_967_296.0;

#[derive(Clone)]
pub struct Rng {
    seed: u64,
    stream: u64,
    block: u64,
    words: [u32; 4],
    left: u32,
}

impl Rng {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self::at_block(seed, stream, 0)
    }

    pub fn at_block(seed: u64, stream: u64, block: u64) -> Self {
        Self { seed, stream, block, words: [0; 4], left: 0 }
    }

    pub fn next_u32(&mut self) -> u32 {
        if self.left == 0 {
            self.words = philox(self.seed, self.stream, self.block);
            self.block = self.block.wrapping_add(1);
            self.left = 4;
        }
        let [word, a, b, c] = self.words;
        self.words = [a, b, c, 0];
        self.left -= 1;
        word
    }

    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        low | (self.next_u32() as u64) << 32
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        assert!(bound > 0, "no integer is below a bound of zero");
        loop {
            let product = self.next_u64() as u128 * bound as u128;
            let rest = product as u64;
            if rest >= bound || rest >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    pub fn uniform<T: Float>(&mut self) -> T {
        if is_double::<T::Wide>() {
            return T::of((self.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0));
        }
        let step = T::EPSILON.cast::<f32>() / 2.0;
        let spare_bits = (step.to_bits() >> 23) - (WORD_SCALE.to_bits() >> 23);
        ((self.next_u32() >> spare_bits) as f32 * step).cast::<T>()
    }

    pub fn normal<T: Float>(&mut self) -> T {
        self.normal_pair::<T>().0
    }

    pub fn normal_pair<T: Float>(&mut self) -> (T, T) {
        if is_double::<T::Wide>() {
            return from_polar(1.0 - self.uniform::<f64>(), self.uniform::<f64>());
        }
        from_polar((self.next_u32() as f32 + 0.5) * WORD_SCALE, self.uniform::<f32>())
    }
}

fn from_polar<W: Float, T: Float>(tail: W, turn: W) -> (T, T) {
    let radius = rough_sqrt(W::of(-2.0) * tail.ln());
    let half_turns = turn + turn - W::ONE;
    ((radius * cos_pi(half_turns)).cast::<T>(), (radius * sin_pi(half_turns)).cast::<T>())
}

fn rough_sqrt<W>(x: W) -> W;
fn sin_pi<W>(x: W) -> W;
fn cos_pi<W>(x: W) -> W;

fn is_double<T: Number>() -> bool {
    T::MAX.cast::<f64>() == f64::MAX
}

fn philox(seed: u64, stream: u64, block: u64) -> [u32; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    let mut x = [block as u32, (block >> 32) as u32, stream as u32, (stream >> 32) as u32];
    for _ in 0..10 {
        let (a, b) = (MULTIPLIERS[0] * x[0] as u64, MULTIPLIERS[1] * x[2] as u64);
        x = [(b >> 32) as u32 ^ x[1] ^ key[0], b as u32, (a >> 32) as u32 ^ x[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    x
}
