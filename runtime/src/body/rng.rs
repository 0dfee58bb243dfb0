//! Random numbers for kernels.

use super::{Float, Number};

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
/// 2^-32
const WORD_SCALE: f32 = 1.0 / 4_294_967_296.0;

/// A generator of random numbers, for the bodies of [`kernel`](macro@crate::kernel)s and for plain
/// Rust alike. It is not for cryptography.
///
/// It is Philox4x32-10. The seed is the key, the stream is the counter's upper half, and its lower
/// half counts blocks of four words from zero; low words come first. So it costs nothing to make
/// one for each element, and its integers depend on neither the device nor the schedule.
///
/// ```
/// use kernsmith::{Array, Position, Rng, kernel};
///
/// #[kernel]
/// fn dropout(x: f32, rate: f32, seed: u64, at: Position) -> f32 {
///     let mut rng = Rng::new(seed, at.linear() as u64);
///     if rng.uniform::<f32>() < rate { 0.0 } else { x / (1.0 - rate) }
/// }
///
/// let y = dropout(&Array::full([1000], 1.0)?, 0.5, 42)?.to_vec()?;
/// assert!((y.iter().sum::<f32>() - 1000.0).abs() < 150.0);
/// assert_eq!(Rng::new(0, 0).next_u32(), 0x6627_e8d5);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rng {
    seed: u64,
    stream: u64,
    /// The number of the next block.
    block: u64,
    /// The first `left` of these are still to be drawn.
    words: [u32; 4],
    left: u32,
}

impl Rng {
    /// The start of one of a seed's 2^64 independent streams.
    #[inline]
    pub fn new(seed: u64, stream: u64) -> Self {
        Self::at_block(seed, stream, 0)
    }

    /// The same stream, after `block` blocks of four words.
    #[inline]
    pub fn at_block(seed: u64, stream: u64, block: u64) -> Self {
        Self { seed, stream, block, words: [0; 4], left: 0 }
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        if self.left == 0 {
            self.words = philox(self.seed, self.stream, self.block);
            self.block = self.block.wrapping_add(1);
            self.left = 4;
        }
        // An index that is not constant would keep the words out of a GPU's registers.
        let [word, a, b, c] = self.words;
        self.words = [a, b, c, 0];
        self.left -= 1;
        word
    }

    /// The next two words, the first as the low half.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        low | (self.next_u32() as u64) << 32
    }

    /// An integer less than `bound`, each with the same chance. Panics if `bound` is zero.
    #[inline]
    #[track_caller]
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

    /// A multiple of `T::EPSILON / 2` in [0, 1), from the top bits of a word, or for `f64` of two.
    #[inline]
    pub fn uniform<T: Float>(&mut self) -> T {
        if is_double::<T::Wide>() {
            return T::of((self.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0));
        }
        let step = T::EPSILON.cast::<f32>() / 2.0;
        let spare_bits = (step.to_bits() >> 23) - (WORD_SCALE.to_bits() >> 23);
        ((self.next_u32() >> spare_bits) as f32 * step).cast::<T>()
    }

    /// A finite number from the standard normal distribution: the first of a [`Self::normal_pair`].
    #[inline]
    pub fn normal<T: Float>(&mut self) -> T {
        self.normal_pair::<T>().0
    }

    /// Two independent ones for little more than the price of one, by the method of Box and Muller.
    ///
    /// They take two words, or for `f64` four. Devices may differ, in `f32` by a few millionths.
    #[inline]
    pub fn normal_pair<T: Float>(&mut self) -> (T, T) {
        if is_double::<T::Wide>() {
            return from_polar(1.0 - self.uniform::<f64>(), self.uniform::<f64>());
        }
        from_polar((self.next_u32() as f32 + 0.5) * WORD_SCALE, self.uniform::<f32>())
    }
}

/// `tail` is in (0, 1], and `turn` in [0, 1).
#[inline]
fn from_polar<W: Float, T: Float>(tail: W, turn: W) -> (T, T) {
    let radius = (W::of(-2.0) * tail.ln()).sqrt();
    let (sin, cos) = ((turn - W::of(0.5)) * (W::PI + W::PI)).sin_cos();
    ((radius * cos).cast::<T>(), (radius * sin).cast::<T>())
}

#[inline]
fn is_double<T: Number>() -> bool {
    T::MAX.cast::<f64>() == f64::MAX
}

#[inline]
fn philox(seed: u64, stream: u64, block: u64) -> [u32; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    let mut x = [block as u32, (block >> 32) as u32, stream as u32, (stream >> 32) as u32];
    for _ in 0..10 {
        let (a, b) = (MULTIPLIERS[0] * x[0] as u64, MULTIPLIERS[1] * x[2] as u64);
        x = [
            (b >> 32) as u32 ^ x[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ x[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    x
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    fn drawing(word: u32) -> Rng {
        Rng { words: [word; 4], left: 4, ..Rng::new(0, 0) }
    }

    #[test]
    fn the_extreme_words_give_uniforms_under_one_and_finite_normals() {
        fn check<T: Float>() {
            assert_eq!(drawing(0).uniform::<T>(), T::ZERO);
            assert_eq!(drawing(u32::MAX).uniform::<T>(), T::ONE - T::EPSILON / T::of(2.0));
            for word in [0, u32::MAX] {
                let (a, b) = drawing(word).normal_pair::<T>();
                assert!(a.is_finite() && b.is_finite());
            }
        }
        check::<f16>();
        check::<bf16>();
        check::<f32>();
        check::<f64>();
    }
}
