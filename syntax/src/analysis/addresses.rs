//! Notices code that takes a plain input's address for a place in its array, as it is in CuPy.

use crate::cpp;

/// Functions that only read the one element at the address.
const READERS: &[&str] = &["memcpy", "__builtin_memcpy", "memcmp"];

/// Whether `tokens` take the address of `name`, other than to read its bits.
pub(super) fn takes_address(tokens: &[&str], name: &str) -> bool {
    (1..tokens.len()).any(|at| {
        let (before, after) = (&tokens[..at - 1], &tokens[at + 1..]);
        tokens[at - 1..=at] == ["&", name]
            && !matches!(after.first(), Some(&("." | "->" | "[")))
            && is_unary(before)
            && !reads_bits(before, after)
    })
}

/// Whether an `&` after `before` takes an address.
fn is_unary(before: &[&str]) -> bool {
    match before {
        [] | [.., "return"] => true,
        [cast @ .., ")"] => opening(cast).is_some_and(|open| is_type(&cast[open + 1..])),
        [.., "(" | "=" | "{" | "?" | ":" | "+" | "-"] => true,
        // Between square brackets, it is a lambda's capture.
        [.., ","] => opening(before).is_none_or(|open| before[open] != "["),
        _ => false,
    }
}

fn reads_bits(before: &[&str], after: &[&str]) -> bool {
    let is_argument = opening(before)
        .is_some_and(|open| before[..open].last().is_some_and(|name| READERS.contains(name)));
    let is_cast = matches!(before, [.., "*", ")"] | [.., "*", ")" | ">", "("]);
    is_argument || is_cast && !matches!(after, ["+" | "-", ..])
}

/// Whether these are sure to be a pointer's or an integer's type, and not an expression.
fn is_type(tokens: &[&str]) -> bool {
    let is_word = |word: &&str| cpp::is_keyword(word) || word.ends_with("_t");
    tokens.last() == Some(&"*") || !tokens.is_empty() && tokens.iter().all(is_word)
}

/// The position of the last bracket that `tokens` leave open.
fn opening(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|&token| {
        depth += i32::from(matches!(token, ")" | "]" | "}"));
        depth -= i32::from(matches!(token, "(" | "[" | "{"));
        depth < 0
    })
}
