//! The inputs that every case gets.

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub words: [u64; 2],
    pub floats: [f64; 3],
}

const COUNT: usize = 2000;

/// Small numbers, the widths, and the ends of each integer type.
fn edge_words() -> Vec<u64> {
    let small = [0, 1, 2, 3, 5, 7, 8, 10, 16, 31, 32, 33, 63, 64, 100, 1000, -1, -2, -3, -7, -100];
    let ends = [7, 15, 31, 63].into_iter().flat_map(|bits| {
        let top = 1u64 << bits;
        [top - 1, top, top.wrapping_neg(), (top << 1).wrapping_sub(1)]
    });
    small.map(|k: i64| k as u64).into_iter().chain(ends).collect()
}

/// Ties, the ends of each float type and of the integers, and what is not a number.
fn edge_floats() -> Vec<f64> {
    let signed = [0.0, 0.5, 1.0, 1.5, 2.5, 0.1, 128.5, 2147483648.0, 1e19, f64::INFINITY];
    let singles = [f32::MAX, f32::MIN_POSITIVE, 1e-44, 0.5f32.next_down(), 8388609.0];
    let doubles = [f64::MAX, 5e-324, 0.5f64.next_down(), f64::NAN];
    let others = [2.0, 3.0, 255.9, 2049.0, 65504.0, 65520.0, 6e-8, 4294967296.0];
    let signed = signed.into_iter().flat_map(|x| [x, -x]);
    signed.chain(singles.map(f64::from)).chain(doubles).chain(others).collect()
}

/// Every pair of edge words and of edge floats, and then random values.
pub fn all() -> Vec<Input> {
    fn pair<T: Copy>(edges: &[T], k: usize) -> Option<[T; 2]> {
        Some([*edges.get(k / edges.len())?, edges[k % edges.len()]])
    }
    let (words, floats, mut rng) = (edge_words(), edge_floats(), Rng::with_seed(0));
    let input = |k| {
        let word = |()| (rng.i64(..) >> (8 * rng.u32(..8))) as u64;
        let words = pair(&words, k).unwrap_or([(); 2].map(word));
        let [x, y, z] = [(); 3].map(|()| (rng.f64() - 0.5) * f64::from(1 << rng.u32(1..9)));
        let floats = match pair(&floats, k) {
            Some([x, y]) => [x, y, floats[rng.usize(..floats.len())]],
            None => [x, y, z],
        };
        Input { words, floats }
    };
    (0..COUNT).map(input).collect()
}
