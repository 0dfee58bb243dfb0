//! Where C++ would give another answer than Rust.

#![allow(clippy::unnecessary_cast, clippy::unnecessary_literal_unwrap)]

use kernsmith::{Result, device, kernel};

use crate::support::{assert_cases, assert_same, drawn, listed};

#[kernel]
#[allow(non_snake_case)]
fn names(case: u32, i: i32) -> i64 {
    let found = match case {
        0 => {
            let x = i as f32;
            let inner = {
                let x = x + 1.0;
                x * 10.0
            };
            (inner + x) as i32
        }
        1 => {
            let mut total = 0;
            for _ in 0..3 {
                let i = i + 1;
                total += i;
            }
            total
        }
        2 => {
            let (a, float, new, threadIdx, r#type) = (i, i + 1, i + 2, i + 3, i + 4);
            a + float * new + threadIdx * r#type
        }
        3 => {
            let (ks, std, this, NULL, errno, __half, _ind, linux) = (i, 1, 2, 3, 4, 5, 6, 7);
            let (größe, x_1, x, EOF) = (10, 20, 30, 40);
            let x = x + x_1;
            ks + std + this + NULL + errno + __half + _ind + linux + größe + x + EOF
        }
        4 => {
            let before = || i;
            let i = 100;
            before() + i
        }
        _ => {
            let next = |x: i32| x - 1;
            next(i)
        }
    };
    found.into()
}

#[test]
fn names_collide_with_nothing() {
    assert_cases!(names(2) == [32, 9, 44, 130, 102, 1]);
}

/// `body` would overflow in a debug build, so these answers are listed.
#[kernel]
fn wrapping(case: u32, y: u8) -> i64 {
    let n = i32::from(y) - 67;
    match case {
        0 => (200u8 + y) as i64,
        1 => !y as i64,
        2 => (u16::from(y) * 655 * 65535) as i64,
        3 => ((n - 40) % 3) as i64,
        4 => (1 << n) as i64,
        5 => (y << n) as i64,
        6 => ((y + y + y) / 2) as i64,
        7 => (i32::MAX - 32 + n < 0) as i64,
        8 => (-(y as i8 + 28)) as i64,
        9 => (i32::MIN + 33 - n).abs() as i64,
        10 => -256i64 >> (n - 93),
        11 => (y - 101) as i64,
        12 => [y, y, y].iter().sum::<u8>() as i64,
        _ => y.pow(2) as i64,
    }
}

#[test]
fn integers_wrap_and_are_never_promoted() -> Result<()> {
    let expected = [44, 155, 36, -1, 2, 200, 22, 1, -128, i32::MIN.into(), -16, 255, 44, 16];
    assert_same(&wrapping(&listed(0..14).0, 100)?, expected);
    Ok(())
}

#[kernel]
#[allow(clippy::precedence)]
fn floats(case: u32, one: i32) -> i64 {
    let x = one as f32;
    let nan = (x - 1.0) / 0.0;
    match case {
        0 => (300.5 * x) as u8 as i64,
        1 => -x as u32 as i64,
        2 => nan as i32 as i64,
        3 => (2.5 * x).round() as i64,
        4 => (0.0 * x).signum() as i64,
        5 => nan.max(x) as i64,
        6 => (1e30 * x) as i64,
        7 => {
            let tenth = 0.1;
            (tenth * x).to_bits().into()
        }
        8 => {
            let tenth = 0.1;
            (tenth as f64 == 1.0 / f64::from(10 * one)).into()
        }
        // Rounding this literal to `f64` first would give the even neighbour.
        #[allow(clippy::excessive_precision)]
        9 => (1.000_000_059_604_644_775_390_626 * x).to_bits().into(),
        10 => (one + 1 & 1 == 0).into(),
        11 => -(3.0 * x).powi(2) as i64,
        12 => (-7.5 * x % 2.0 * 2.0) as i64,
        13 => {
            let mut late = 1;
            late <<= 40;
            late + i64::from(one)
        }
        _ => (16_777_216 + one) as f32 as i64,
    }
}

#[test]
fn casts_literals_and_precedence_are_rusts() {
    let (tenth, above_one) = (0x3dcc_cccd, 0x3f80_0001);
    assert_cases!(
        floats(1)
            == [255, 0, 0, 3, 1, 1, i64::MAX, tenth, 1, above_one, 1, -9, -3, 1 << 40 | 1, 1 << 24]
    );
}

#[device]
fn next(state: &mut i32) -> i32 {
    *state += 1;
    *state
}

#[device]
fn digits(tens: i32, ones: i32) -> i32 {
    10 * tens + ones
}

#[device]
#[derive(Clone, Copy)]
struct Digits {
    tens: i32,
    ones: i32,
}

#[kernel]
fn order(case: u32, zero: i32) -> i64 {
    let mut s = zero;
    let mut a = [0; 4];
    let found = match case {
        0 => digits(next(&mut s), next(&mut s)),
        1 => {
            a[next(&mut s) as usize] += next(&mut s);
            digits(a[2], s)
        }
        2 => {
            a[next(&mut s) as usize] = next(&mut s);
            digits(a[2], s)
        }
        3 => {
            let mut c = 4;
            s += {
                c += 1;
                c
            };
            digits(s, c)
        }
        4 => (s == 0 || a[(s - 1) as usize] > 0) as i32,
        5 => digits((s != 0 && next(&mut s) > 0) as i32, s),
        6 => s + 10 * next(&mut s) + s,
        7 => {
            let both = Digits { ones: next(&mut s), tens: next(&mut s) };
            digits(both.tens, both.ones)
        }
        8 => {
            s += next(&mut s) * 10;
            s
        }
        9 => digits([next(&mut s); 3].iter().sum(), s),
        10 => digits(Some(7).unwrap_or(next(&mut s)), s),
        11 => digits((0..9).map(|_| next(&mut s)).any(|k| k == 3) as i32, s),
        _ => digits((s != 0) as i32 & next(&mut s), s),
    };
    found.into()
}

#[test]
fn operands_are_evaluated_in_order_and_once() {
    assert_cases!(order(0) == [12, 12, 12, 55, 1, 0, 11, 21, 11, 31, 71, 13, 1]);
}

#[device]
fn spoil(mut values: [i32; 2], mut both: Digits) -> i32 {
    values[0] = 9;
    both.ones = 9;
    values[0] + both.ones
}

#[kernel]
#[allow(clippy::mut_range_bound)]
fn loops_and_copies(case: u32, zero: i32) -> i64 {
    let mut turns = 0;
    let (pair, both) = ([zero + 1, 2], Digits { tens: 3, ones: zero + 4 });
    match case {
        0 => {
            for _ in zero as u8..=u8::MAX {
                turns += 1;
            }
        }
        1 => {
            for _ in (0..zero as usize).rev() {
                turns += 1;
            }
        }
        2 => {
            let mut n = zero + 3;
            for _ in 0..n {
                n += 1;
                turns += n;
            }
        }
        3 => {
            for mut k in zero..3 {
                k *= 10;
                turns += k;
            }
        }
        4 => turns = (zero as u8..=255).step_by(100).map(i32::from).sum(),
        5 => turns = (i8::MIN..=zero as i8).rev().count() as i32,
        6 => {
            let (mut other_pair, mut other_both) = (pair, both);
            other_pair[0] = 7;
            other_both.tens = 8;
            turns = digits(pair[0], both.tens) * 100 + digits(other_pair[0], other_both.tens);
        }
        7 => {
            let [mut p, mut q] = pair;
            (p, q) = (q, p);
            turns = digits(p, q);
        }
        8 => turns = spoil(pair, both) * 100 + digits(pair[0], both.ones),
        9 => {
            let mut values = pair;
            values = [values[1], values[0]];
            turns = digits(values[0], values[1]);
        }
        _ => {
            let mut values = pair;
            for value in values {
                values[1] = 9;
                turns = digits(turns, value);
            }
            turns = digits(turns, values[1]);
        }
    }
    turns.into()
}

#[test]
fn loops_read_their_bounds_once_and_values_are_copied() {
    assert_cases!(loops_and_copies(0) == [256, 0, 15, 30, 300, 129, 1378, 21, 1814, 21, 129]);
}

#[kernel(strict)]
fn unfused(a: f32, b: f32, c: f32) -> (f32, f32, f64) {
    (a * b + c, (a * a - c / b).abs().sqrt(), f64::from(a) / 3.0 * f64::from(b) - f64::from(c))
}

#[test]
fn strict_gives_the_bits_of_body() -> Result<()> {
    let scaled = |rng: &mut fastrand::Rng| (rng.f32() + 0.5) * [1.0, -1.0, 1e-20][rng.usize(..3)];
    let [(a, xs), (b, ys), (c, zs)] = [1, 2, 3].map(|seed| drawn(seed, 5000, scaled));
    let (sum, root, wide) = unfused(&a, &b, &c)?;
    let expected = || (0..5000).map(|k| unfused::body(xs[k], ys[k], zs[k]));
    assert_same(&sum, expected().map(|all| all.0));
    assert_same(&root, expected().map(|all| all.1));
    assert_same(&wide, expected().map(|all| all.2));
    Ok(())
}

#[kernel(fast_math)]
fn approximate(x: f32) -> f32 {
    (x.sin() + x.exp()).ln() / x.sqrt()
}

#[test]
fn fast_math_stays_close() -> Result<()> {
    let (x, values) = drawn(4, 1000, |rng| 0.5 + 2.0 * rng.f32());
    for (found, x) in approximate(&x)?.to_vec()?.into_iter().zip(values) {
        assert!((found - approximate::body(x)).abs() < 1e-4, "{found} at {x}");
    }
    Ok(())
}
