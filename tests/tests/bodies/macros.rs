//! `macro_rules!` in bodies.

use kernsmith::{Error, Result, device, kernel};

use crate::support::{assert_cases_match_body, assert_same, listed};

macro_rules! quarter_round {
    ($state:expr, $a:expr, $b:expr, $c:expr, $d:expr) => {
        quarter_round!(@step $state, $a, $b, $d, 16);
        quarter_round!(@step $state, $c, $d, $b, 12);
        quarter_round!(@step $state, $a, $b, $d, 8);
        quarter_round!(@step $state, $c, $d, $b, 7);
    };
    (@step $state:expr, $sum:expr, $addend:expr, $mixed:expr, $bits:literal) => {
        $state[$sum] = $state[$sum].wrapping_add($state[$addend]);
        $state[$mixed] = ($state[$mixed] ^ $state[$sum]).rotate_left($bits);
    };
}

#[kernel]
fn chacha_word(word: u32) -> u32 {
    let mut state = [0x1111_1111_u32, 0x0102_0304, 0x9b8d_6f43, 0x0123_4567];
    quarter_round!(state, 0, 1, 2, 3);
    state[word as usize]
}

#[test]
fn a_quarter_round_gives_the_words_of_rfc_8439() -> Result<()> {
    let expected = [0xea2a_92f4, 0xcb1c_f8ce, 0x4581_472e, 0x5881_c4bb];
    assert_same(&chacha_word(&listed(0..4u32).0)?, expected);
    Ok(())
}

macro_rules! plus_ten {
    ($value:expr) => {{
        let x = 10.0f32;
        x as i32 + $value
    }};
}

/// Each level has an `x` of its own, and hands it to the next.
macro_rules! digits {
    ([$($done:ident)*]) => { [$($done),*].iter().fold(0, |sum, digit| sum * 10 + digit) };
    ([$($done:ident)*] $first:literal $($rest:literal)*) => {{
        let x = $first;
        digits!([$($done)* x] $($rest)*)
    }};
}

/// A fragment that is handed on no longer looks like its tokens.
macro_rules! kind {
    (0) => {
        1
    };
    ($name:ident) => {
        2
    };
    (via $value:expr) => {
        kind!($value)
    };
    ($value:expr) => {
        3
    };
}

macro_rules! twice {
    ($body:block) => {
        'turns: for turn in 0.. {
            if turn == 2 {
                break 'turns;
            }
            $body
        }
    };
}

#[device]
fn doubled<T: kernsmith::Number>(x: T) -> T {
    macro_rules! double {
        ($value:expr) => {
            $value * T::of(2.0)
        };
    }
    double!(x + x)
}

#[kernel]
#[allow(unused_variables)]
fn hygiene(case: u32, x: i32) -> i32 {
    let mut total = x;
    macro_rules! add {
        ($name:ident = $value:expr) => {
            let x = x + $value;
            let $name = x;
            total += x
        };
    }
    match case {
        0 => plus_ten!(x),
        1 => digits!([] 1 2 3) + x,
        2 => kind!(0) + 10 * kind!(x) + 100 * kind!(via 0) + 1000 * kind!(via x),
        3 => {
            let x = 100;
            add!(first = x);
            add!(second = first * 2);
            total + x + second
        }
        4 => {
            'turns: for _ in 0..3 {
                twice!({
                    total += 1;
                    if total % 3 == 0 {
                        break 'turns;
                    }
                });
            }
            total
        }
        5 => doubled(x),
        _ => unreachable!(),
    }
}

#[test]
fn a_macro_keeps_its_names_and_labels_to_itself() {
    assert_cases_match_body!(hygiene, 6);
}

macro_rules! positive {
    ($value:expr) => {
        assert!($value > 0)
    };
}

const CALL_LINE: u32 = line!() + 3;
#[kernel]
fn checked(x: i32) -> i32 {
    positive!(x);
    x
}

#[test]
fn a_panic_in_a_macro_is_reported_at_its_call() -> Result<()> {
    let error = checked(0)?.to_vec().unwrap_err();
    assert!(matches!(error, Error::KernelPanicked { line: CALL_LINE, .. }), "{error}");
    assert!(error.to_string().contains("assertion failed: x > 0"), "{error}");
    Ok(())
}
