//! What a copy of the code costs to compile.

use super::Cost;
use crate::{Builtin, cpp};

/// Calls that compile to an instruction or two.
const CHEAP_CALLS: &str = "abs fabs fabsf min max fmin fmax fminf fmaxf fma fmaf isnan isinf \
    isfinite signbit copysign real imag conj _type_reduce __popc __popcll __float_as_int \
    __int_as_float __float_as_uint __uint_as_float";
/// Longer code is not unrolled 512 times.
const MAX_CHEAP_TOKENS: usize = 250;
/// Longer code is not unrolled at all.
const MAX_LIGHT_TOKENS: usize = 700;

/// `repeated` runs for each element, and may call anything in `preamble`.
pub(super) fn of(repeated: &[&str], preamble: &[&str], placeholders: &[String]) -> Cost {
    let code = [repeated, preamble].concat();
    let is_type = |name: &str| {
        placeholders.iter().any(|placeholder| placeholder == name)
            || Builtin::ALL.iter().any(|builtin| builtin.cpp_name() == name)
    };
    // What the preamble declares costs its own tokens, which are part of `code`.
    let is_declared = |name: &str| {
        preamble.windows(2).any(|pair| {
            let follows_type = cpp::is_identifier(pair[0]) || matches!(pair[0], ":" | ",");
            pair[1] == name && follows_type && !matches!(pair[0], "return" | "else")
        })
    };
    let is_cheap = |pair: &[&str]| match *pair {
        ["/" | "%", _] => false,
        [name, "("] => {
            cpp::is_keyword(name)
                || !cpp::is_identifier(name)
                || CHEAP_CALLS.split_whitespace().any(|call| call == name)
                || is_type(name)
                || is_declared(name)
        }
        _ => true,
    };

    if code.len() > MAX_LIGHT_TOKENS || code.contains(&"printf") {
        Cost::Heavy
    } else if code.iter().any(|token| matches!(*token, "for" | "while" | "goto")) {
        Cost::Looping
    } else if code.len() <= MAX_CHEAP_TOKENS && code.windows(2).all(is_cheap) {
        Cost::Cheap
    } else {
        Cost::Light
    }
}
