//! Notices code that takes addresses: any at all, or a plain input's for a place in its array, as it
//! is in CuPy.

use crate::{Param, cpp};

/// Functions that only read the one element at the address.
const READERS: &[&str] = &["memcpy", "__builtin_memcpy", "memcmp"];

/// Words that can make a reference without an `&`. So can members of `std`.
const REFERRING_WORDS: [&str; 8] =
    ["bitand", "and", "decltype", "typeof", "__typeof__", "__typeof", "std", "__builtin_addressof"];

/// Whether `tokens`, which have no macros, may make a reference or a pointer to a variable.
pub(super) fn may_refer(tokens: &[&str], params: &[Param]) -> bool {
    let role = |name: &str| params.iter().find(|param| param.name == name).map(|param| param.role);
    let is_number = |token: &str| token.starts_with(|first: char| first.is_ascii_digit());
    // There, `&&` may declare a reference, and any name may be a type's.
    let has_templates = tokens.contains(&"template");
    let is_operator = |at: usize| match (&tokens[..at], &tokens[at + 1..]) {
        _ if has_templates => false,
        ([.., "auto" | "const"], _) => false,
        // Of `&&`, the first half decides.
        ([.., "&"], _) | (_, ["&", ..]) => true,
        ([.., "["], ["]" | ",", ..]) | (_, ["=" | "~", ..]) => true,
        (_, [name, "[", ..]) if role(name).is_some_and(|role| role.is_raw()) => true,
        ([.., before], [after, ..]) => {
            matches!(*before, "i" | "]")
                || role(before).is_some()
                || is_number(before)
                || is_number(after)
        }
        _ => false,
    };
    let refers = |(at, token): (usize, &&str)| {
        REFERRING_WORDS.contains(token) || *token == "&" && !is_operator(at)
    };
    tokens.iter().enumerate().any(refers)
}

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
