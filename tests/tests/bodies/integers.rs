//! Hashes, generators, searches and other programs over integers.

use std::cmp::Ordering;

use kernsmith::{Array, Position, Raw, Result, device, kernel};
use kernsmith_tests::samples::{assert_close, vector};

use crate::support::{assert_same, drawn, listed};

#[kernel]
fn murmur3(key: u32, seed: u32) -> u32 {
    const C1: u32 = 0xcc9e_2d51;
    const C2: u32 = 0x1b87_3593;

    let k = key.wrapping_mul(C1).rotate_left(15).wrapping_mul(C2);
    let mut h = (seed ^ k).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
    h ^= size_of::<u32>() as u32;
    for (shift, factor) in [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35)] {
        h = (h ^ (h >> shift)).wrapping_mul(factor);
    }
    h ^ (h >> 16)
}

#[test]
fn a_hash_gives_its_published_values() -> Result<()> {
    assert_same(&murmur3(&vector(&[0, u32::MAX]), 0)?, [0x2362_f9de, 0x7629_3b50]);
    let (keys, values) = drawn(1, 1000, |rng| rng.u32(..));
    assert_same(&murmur3(&keys, 7)?, values.iter().map(|&key| murmur3::body(key, 7)));
    Ok(())
}

const POLYNOMIAL: u32 = 0xedb8_8320;
const CRC_TABLE: [u32; 256] = crc_table();

const fn crc_table() -> [u32; 256] {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut crc, mut bit) = (byte as u32, 0);
        while bit < 8 {
            crc = if crc & 1 == 1 { POLYNOMIAL ^ (crc >> 1) } else { crc >> 1 };
            bit += 1;
        }
        table[byte] = crc;
        byte += 1;
    }
    table
}

#[kernel]
fn crc32(bytes: &[u8], start: u32, end: u32) -> u32 {
    let step = |crc: u32, &byte: &u8| CRC_TABLE[usize::from(crc as u8 ^ byte)] ^ (crc >> 8);
    !bytes[start as usize..end as usize].iter().fold(!0, step)
}

#[test]
fn a_checksum_reads_a_table_that_a_const_fn_made() -> Result<()> {
    let (starts, ends) = (vector(&[0, 9, 9]), vector(&[9, 9, 10]));
    assert_same(&crc32(&vector(b"123456789a"), &starts, &ends)?, [0xcbf4_3926, 0, 0xe8b7_be43]);
    Ok(())
}

#[kernel]
fn philox(counter: u64, seed: u64) -> (u32, u32, u32, u32) {
    fn high_and_low(a: u32, b: u32) -> (u32, u32) {
        let product = u64::from(a) * u64::from(b);
        ((product >> 32) as u32, product as u32)
    }

    let mut state = [counter as u32, (counter >> 32) as u32, 0, 0];
    let mut key = [seed as u32, (seed >> 32) as u32];
    for _ in 0..10 {
        let (hi0, lo0) = high_and_low(0xD251_1F53, state[0]);
        let (hi1, lo1) = high_and_low(0xCD9E_8D57, state[2]);
        state = [hi1 ^ state[1] ^ key[0], lo1, hi0 ^ state[3] ^ key[1], lo0];
        for (word, step) in key.iter_mut().zip([0x9E37_79B9, 0xBB67_AE85]) {
            *word = word.wrapping_add(step);
        }
    }
    let [a, b, c, d] = state;
    (a, b, c, d)
}

#[test]
fn philox_gives_its_published_block() -> Result<()> {
    let (a, b, c, d) = philox(0, 0)?;
    let block = [a.item()?, b.item()?, c.item()?, d.item()?];
    assert_eq!(block, [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    Ok(())
}

#[device]
struct Pcg32 {
    state: u64,
    increment: u64,
}

#[device]
impl Pcg32 {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

    fn new(seed: u64, stream: u64) -> Self {
        let mut rng = Self { state: 0, increment: (stream << 1) | 1 };
        rng.next_u32();
        rng.state = rng.state.wrapping_add(seed);
        rng.next_u32();
        rng
    }

    fn next_u32(&mut self) -> u32 {
        let old = self.state;
        self.state = old.wrapping_mul(Self::MULTIPLIER).wrapping_add(self.increment);
        ((((old >> 18) ^ old) >> 27) as u32).rotate_right((old >> 59) as _)
    }

    fn uniform(&mut self) -> f64 {
        f64::from(self.next_u32()) / (1u64 << 32) as f64
    }
}

#[kernel]
fn darts(seed: u64, throws: usize, at: Position) -> f64 {
    let mut rng = Pcg32::new(seed, at.linear() as u64);
    let hits = (0..throws).filter(|_| rng.uniform().powi(2) + rng.uniform().powi(2) < 1.0).count();
    4.0 * hits as f64 / throws as f64
}

#[test]
fn a_generator_keeps_its_state_in_a_struct() -> Result<()> {
    assert_eq!(Pcg32::new(42, 54).next_u32(), 0xa15c_02b7);
    let estimates = darts::over([200], 42, 500)?;
    assert_close(&estimates, (0..200).map(|k| darts::body(42, 500, Position::new(k, &[200]))));
    let mean = estimates.to_vec()?.iter().sum::<f64>() / 200.0;
    assert!((mean - std::f64::consts::PI).abs() < 0.03, "{mean}");
    Ok(())
}

#[device]
fn power_mod(mut base: u64, mut exponent: u32, modulus: u64) -> u64 {
    let mut result = 1;
    while exponent != 0 {
        if exponent & 1 != 0 {
            result = result * base % modulus;
        }
        base = base * base % modulus;
        exponent >>= 1;
    }
    result
}

/// Miller and Rabin's test, with bases that settle every `u32`.
#[kernel]
fn is_prime(n: u32) -> bool {
    match n {
        0 | 1 => return false,
        2 | 7 | 61 => return true,
        _ if n & 1 == 0 => return false,
        _ => {}
    }
    let twos = (n - 1).trailing_zeros();
    let modulus = n.into();
    'bases: for base in [2, 7, 61] {
        let mut x = power_mod(base, (n - 1) >> twos, modulus);
        if x == 1 {
            continue;
        }
        for _ in 0..twos {
            if x == modulus - 1 {
                continue 'bases;
            }
            x = x * x % modulus;
        }
        return false;
    }
    true
}

#[test]
fn a_primality_test_agrees_with_trial_division() -> Result<()> {
    let (numbers, values) = listed((0..3000).chain(u32::MAX - 20..=u32::MAX));
    let by_division = |&n: &u32| n > 1 && (2..=n.isqrt()).all(|d| n % d != 0);
    assert_same(&is_prime(&numbers)?, values.iter().map(by_division));
    Ok(())
}

#[kernel]
fn find(sorted: &[i32], wanted: i32) -> i64 {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low + (high - low) / 2;
        match sorted[middle].cmp(&wanted) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return middle as i64,
        }
    }
    !(low as i64)
}

#[test]
fn a_binary_search_agrees_with_the_standard_one() -> Result<()> {
    let (sorted, squares) = listed((0..40).map(|k| k * k - 50));
    let (wanted, values) = listed(-60..1600);
    let expected = |x| squares.binary_search(x).map_or_else(|k| !(k as i64), |k| k as i64);
    assert_same(&find(&sorted, &wanted)?, values.iter().map(expected));
    Ok(())
}

#[kernel]
fn civil_date(days: i32) -> (i32, u8, u8) {
    let shifted = days + 719_468;
    let (era, day_of_era) = (shifted.div_euclid(146_097), shifted.rem_euclid(146_097));
    let year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year + year / 4 - year / 100);
    let month = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * month + 2) / 5 + 1;
    let month = if month < 10 { month + 3 } else { month - 9 };
    (year + era * 400 + i32::from(month <= 2), month.try_into().unwrap(), day as u8)
}

#[test]
fn days_become_dates() -> Result<()> {
    let (year, month, day) = civil_date(&vector(&[0, -1, 11016, -719_469]))?;
    assert_same(&year, [1970, 1969, 2000, 0]);
    assert_same(&month, [1, 12, 2, 2]);
    assert_same(&day, [1, 31, 29, 29]);
    Ok(())
}

const LONGEST: usize = 8;

#[kernel]
fn edit_distance(words: &Raw<u8, 2>, query: &[u8], at: Position) -> u32 {
    let [_, width] = words.shape();
    let mut row: [u32; LONGEST + 1] = std::array::from_fn(|k| k as u32);
    for letter in (0..width).map(|k| words[[at.linear(), k]]).take_while(|&c| c != b' ') {
        let mut diagonal = row[0];
        row[0] += 1;
        for (k, &other) in query.iter().enumerate() {
            let changed = diagonal + (letter != other) as u32;
            let best = changed.min(row[k] + 1).min(row[k + 1] + 1);
            diagonal = std::mem::replace(&mut row[k + 1], best);
        }
    }
    row[query.len()]
}

#[test]
fn a_dynamic_program_keeps_its_row_in_an_array() -> Result<()> {
    let words = Array::from_slice(b"sittingkitten mitten        ", [4, 7])?;
    assert_same(&edit_distance::over([4], &words, &vector(b"kitten"))?, [3, 0, 1, 6]);
    Ok(())
}
