//! Checks the subscripts of a `for` loop once, ahead of it, where they move by equal steps.
//!
//! `ks/prelude/hoisting.cuh` does the work. The code has no macros and takes no references, so a name
//! changes only where it is seen to be assigned. A loop that leaves any doubt stays as written.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::ops::Range;

use kernsmith_syntax::cpp;

/// The words of integer types that have 32 bits or more.
const WIDE_TYPES: [&str; 10] = [
    "int",
    "long",
    "unsigned",
    "signed",
    "size_t",
    "ptrdiff_t",
    "int32_t",
    "uint32_t",
    "int64_t",
    "uint64_t",
];
/// What can change a name unseen, or cannot be taken into a lambda.
const DOUBTFUL: [&str; 9] =
    ["#", "_Pragma", "operator", "goto", "union", "asm", "__asm", "__asm__", "__shared__"];
/// What may stand outside the loop, but not in it.
const NOT_IN_LOOPS: [&str; 12] = [
    "for", "while", "do", "switch", "case", "default", "return", "static", "struct", "class",
    "enum", "using",
];
/// Any more subscripts of one loop keep their own checks.
const MOST_SUBSCRIPTS: usize = 8;

/// What a body's loops are seen against.
pub(super) struct Setting<'a> {
    /// The names of the raw arrays.
    pub(super) arrays: &'a [&'a str],
    /// The names of all parameters.
    pub(super) params: &'a [&'a str],
    pub(super) preamble: &'a str,
    pub(super) loop_prep: &'a str,
}

/// Wraps each suitable loop of `body` in `ks::hoisting`, keeping every line's number.
pub(super) fn hoist_checks(body: &str, setting: &Setting<'_>) -> String {
    let (tokens, preamble) = (cpp::tokens(body), cpp::tokens(setting.preamble));
    let all = [&preamble[..], &cpp::tokens(setting.loop_prep), &tokens].concat();
    // Threads that wait for one another must not part ways.
    let is_doubtful = |token: &&str| DOUBTFUL.contains(token) || token.contains("sync");
    let is_lambda_or_binding =
        |pair: &[&str]| matches!(pair, ["]", "(" | "{"] | ["&", "]" | ","] | ["auto", "["]);
    // A member template of an element would need the keyword, once the subscript's type is generic.
    let has_member_template = all.contains(&"template")
        && tokens.windows(4).any(|four| matches!(four, ["]", ".", _, "<"]));
    if has_member_template
        || all.iter().any(is_doubtful)
        || all.windows(2).any(is_lambda_or_binding)
    {
        return body.to_owned();
    }
    // A function of the preamble could change a variable of the preamble.
    let is_own = |name: &&str| *name == "i" || setting.params.contains(name);
    let globals = preamble.into_iter().filter(|name| !is_own(name)).collect();

    let start = |at: usize| cpp::offset(body, tokens[at]);
    let end = |at: usize| start(at - 1) + tokens[at - 1].len();
    let mut edits = Vec::new();
    for at in (0..tokens.len()).filter(|&at| tokens[at] == "for") {
        let Some(found) = Loop::read(&tokens, at, setting.arrays, &globals) else { continue };
        let check = format!("[&](auto) KS_INLINE {{ {} }}", found.check);
        let head = format!(" ::ks::hoisting<_ks_dense>({check}, [&](auto _ks_at) KS_INLINE {{ ");
        edits.push((start(at), head));
        for range in found.subscripts {
            edits.extend([(start(range.start), "_ks_at(".into()), (end(range.end), ")".into())]);
        }
        let names: String = found.names.iter().flat_map(|name| [", ", name]).collect();
        edits.push((end(found.end), format!("; }}{names});")));
    }
    let mut rewritten = body.to_owned();
    edits.into_iter().rev().for_each(|(at, text)| rewritten.insert_str(at, &text));
    rewritten
}

struct Loop<'a> {
    /// The statements that say whether all of `subscripts` stay in range.
    check: String,
    subscripts: Vec<Range<usize>>,
    /// The names from outside that the check uses.
    names: BTreeSet<&'a str>,
    /// The position after its last token.
    end: usize,
}

impl<'a> Loop<'a> {
    fn read(
        tokens: &[&'a str],
        at: usize,
        arrays: &[&str],
        globals: &BTreeSet<&str>,
    ) -> Option<Self> {
        let body = closing(tokens, at + 1, "(")? + 1;
        let end = statement_end(tokens, body)?;
        let [start, condition, step] =
            tokens[at + 2..body - 1].split(|&token| token == ";").collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (ty, counter, first) = declaration(start)?;
        let (is_inclusive, limit) = match *condition {
            [name, "<", "=", ref limit @ ..] if name == counter => (true, limit),
            [name, "<", ref limit @ ..] if name == counter => (false, limit),
            _ => return None,
        };
        let ([name, "+", "+"] | ["+", "+", name] | [name, "+", "=", "1"]) = *step else {
            return None;
        };
        if name != counter || tokens[body..end].iter().any(|token| NOT_IN_LOOPS.contains(token)) {
            return None;
        }

        // Names that the body starts by giving to linear expressions.
        let mut terms = Terms { moving: [(counter, 1)].into(), ..Terms::default() };
        let (mut rest, mut aliases) = (body + usize::from(tokens[body] == "{"), String::new());
        let bounds = terms.of(first).zip(terms.of(limit)).filter(|&moves| moves == (0, 0));
        bounds?;
        while tokens[body] == "{"
            && let Some(length) = tokens[rest..end].iter().position(|&token| token == ";")
            && let Some((_, name, value)) = declaration(&tokens[rest..rest + length])
            && !value.contains(&name)
            && let Some(moves) = terms.of(value)
        {
            terms.moving.insert(name, moves);
            let _ = write!(aliases, "[[maybe_unused]] {}; ", tokens[rest..rest + length].join(" "));
            rest += length + 1;
        }
        let changed = changed_names(&tokens[rest..end])?;
        let is_steady = |name: &&str| !changed.contains(name) && !globals.contains(name);
        if !terms.names.iter().all(is_steady)
            || terms.moving.keys().any(|name| changed.contains(name))
        {
            return None;
        }

        let (mut subscripts, mut tests) = (Vec::new(), Vec::new());
        for at in (rest..end).filter(|&at| arrays.contains(&tokens[at])) {
            let is_member = matches!(tokens[at - 1], "." | "->" | "::");
            let Some(close) = closing(tokens, at + 1, "[").filter(|_| !is_member) else { continue };
            let (array, subscript, mut with_it) =
                (tokens[at], &tokens[at + 2..close], terms.clone());
            if with_it.of(subscript) == Some(1)
                && with_it.names.iter().all(is_steady)
                && !changed.contains(array)
                && subscripts.len() < MOST_SUBSCRIPTS
            {
                terms = with_it;
                subscripts.push(at + 2..close);
                let lambda = format!(
                    "[&](auto {counter}) KS_INLINE {{ {aliases}return {}; }}",
                    subscript.join(" ")
                );
                tests.push(format!("_ks_turns.stay_in({array}, {lambda})"));
            }
        }
        let (ty, first, limit, tests) =
            (ty.join(" "), first.join(" "), limit.join(" "), tests.join(" && "));
        let check = format!(
            "const ::ks::Turns<{is_inclusive}, {ty}> _ks_turns({first}, {limit}); return {tests};"
        );
        (!subscripts.is_empty()).then_some(Self { check, subscripts, names: terms.names, end })
    }
}

/// The names in a loop's integer expressions.
#[derive(Clone, Default)]
struct Terms<'a> {
    /// Those of the loop itself, with how often the counter occurs in each.
    moving: BTreeMap<&'a str, usize>,
    /// Those from outside.
    names: BTreeSet<&'a str>,
}

impl<'a> Terms<'a> {
    /// How often the counter occurs in a sum of products, if that is at most once.
    fn of(&mut self, mut tokens: &[&'a str]) -> Option<usize> {
        let (mut moves, mut names, mut wants_operand) = (0, Vec::new(), true);
        while let [token, rest @ ..] = tokens {
            tokens = match (wants_operand, *token, rest) {
                (_, "+" | "-", [next, ..]) if next == token => return None,
                (true, "(", [ty, ")", name, ..])
                    if WIDE_TYPES.contains(ty) && cpp::is_identifier(name) =>
                {
                    &rest[2..]
                }
                // It may be a cast to some other type.
                (true, "(", [_, ")", ..]) => return None,
                (true, "(" | "-", _) | (false, ")", _) => rest,
                (false, "+" | "-" | "*", _) => {
                    wants_operand = true;
                    rest
                }
                (true, word, _) => {
                    wants_operand = false;
                    if word.bytes().all(|byte| byte.is_ascii_digit()) {
                    } else if !cpp::is_identifier(word) || cpp::is_keyword(word) {
                        return None;
                    } else if let Some(own) = self.moving.get(word) {
                        moves += own;
                    } else {
                        names.push(word);
                    }
                    rest
                }
                _ => return None,
            };
        }
        let is_linear = !wants_operand && moves <= 1;
        self.names.extend(names.into_iter().filter(|_| is_linear));
        is_linear.then_some(moves)
    }
}

/// The type, name and value of `int k = 0`.
fn declaration<'t, 'a>(tokens: &'t [&'a str]) -> Option<(&'t [&'a str], &'a str, &'t [&'a str])> {
    let tokens = tokens.strip_prefix(&["const"]).unwrap_or(tokens);
    let (ty, rest) = tokens.split_at(tokens.iter().position(|token| !WIDE_TYPES.contains(token))?);
    match *rest {
        [name, "=", ref value @ ..] if !ty.is_empty() => Some((ty, name, value)),
        _ => None,
    }
}

/// Every name that `tokens` may assign or declare, unless a target is in parentheses.
fn changed_names<'a>(tokens: &[&'a str]) -> Option<BTreeSet<&'a str>> {
    let mut changed = BTreeSet::new();
    for at in 0..tokens.len() {
        let (before, after) = tokens.split_at(at);
        match (before, after) {
            ([.., target, "<", "<"] | [.., target, ">", ">"], ["=", ..]) => changed.insert(*target),
            ([.., "=" | "!" | "<" | ">"], ["=", ..]) | (_, ["=", "=", ..]) => continue,
            (
                [.., target, "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^"] | [.., target],
                ["=", ..],
            ) => changed.insert(*target),
            (_, ["+", "+", rest @ ..] | ["-", "-" | "->", rest @ ..]) => {
                changed.extend(before.last().into_iter().chain(rest.first()));
                continue;
            }
            ([.., ty], [name, ..])
                if cpp::is_identifier(ty) && *ty != "else" && cpp::is_identifier(name) =>
            {
                changed.insert(*name)
            }
            (_, [name, "(" | "{", ..]) if cpp::is_identifier(name) => changed.insert(*name),
            _ => continue,
        };
    }
    let spells_operator = tokens.iter().any(|token| token.ends_with("_eq"));
    (!changed.contains(")") && !changed.contains("(") && !spells_operator).then_some(changed)
}

/// The position of the partner of the bracket at `at`, if that is `bracket`.
fn closing(tokens: &[&str], at: usize, bracket: &str) -> Option<usize> {
    tokens.get(at).filter(|&&token| token == bracket)?;
    let mut depth = 0;
    let length = tokens[at..].iter().position(|&token| {
        depth += i32::from(matches!(token, "(" | "[" | "{"))
            - i32::from(matches!(token, ")" | "]" | "}"));
        depth == 0
    })?;
    matches!((bracket, tokens[at + length]), ("(", ")") | ("[", "]") | ("{", "}"))
        .then_some(at + length)
}

/// The position after the statement at `at`. The last one of a body may lack its semicolon.
fn statement_end(tokens: &[&str], mut at: usize) -> Option<usize> {
    // The `if`s that may still get an `else`.
    let mut open = 0;
    loop {
        match *tokens.get(at)? {
            "if" => {
                (at, open) = (closing(tokens, at + 1, "(")? + 1, open + 1);
                continue;
            }
            "{" => at = closing(tokens, at, "{")? + 1,
            _ => {
                while let Some(&token) = tokens.get(at) {
                    at = 1 + if matches!(token, "(" | "[" | "{") {
                        closing(tokens, at, token)?
                    } else {
                        at
                    };
                    match token {
                        ";" => break,
                        "}" => return None,
                        _ => {}
                    }
                }
            }
        }
        if open == 0 || tokens.get(at) != Some(&"else") {
            return Some(at);
        }
        (at, open) = (at + 1, open - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The subscripts that are checked ahead.
    fn hoisted(body: &str, preamble: &str) -> Vec<String> {
        let setting =
            Setting { arrays: &["x", "w"], params: &["x", "w", "n", "y"], preamble, loop_prep: "" };
        let rewritten = hoist_checks(body, &setting);
        assert_eq!(rewritten.lines().count(), body.lines().count());
        let pieces = rewritten.split("[_ks_at(").skip(1);
        pieces
            .map(|piece| {
                piece[..piece.find(']').unwrap()].trim().strip_suffix(')').unwrap().to_owned()
            })
            .collect()
    }

    #[test]
    fn subscripts_that_move_by_equal_steps_are_checked_ahead() {
        for (body, expected) in [
            ("for (int k = 0; k < n; ++k) y += w[k] * x[i + k]", &["k", "i + k"][..]),
            (
                "for (long long k = -n; k <= n; k++)\n if (k != 0) y += x[i - k]; else y = 0;\nx[k]",
                &["i - k"],
            ),
            (
                "for (int k = 0; k < n; k += 1) { const int j = i * n + k; if (j >= 3) y += x[j]; }",
                &["j"],
            ),
            (
                "for (int r = 0; r < n; ++r) for (int c = 0; c < n; ++c) y += x[(size_t)r * n + c];",
                &["(size_t)r * n + c"],
            ),
            (
                "for (int k = 0; k < n; ++k) y += x[w[k]] + x[k * k] + x[k / 2] + x[i] + s.x[k];",
                &["k"],
            ),
            ("int j = 0; for (int k = 0; k < n; ++k) { y += x[j + k] + w[k]; j += 2; }", &["k"]),
        ] {
            assert_eq!(hoisted(body, ""), expected, "{body}");
        }
    }

    #[test]
    fn a_loop_that_leaves_any_doubt_stays_as_written() {
        let changes = [
            "k++",
            "--k",
            "k <<= 1",
            "m = 9",
            "m -= 1",
            "if (j-->0) y = 1",
            "auto f = [&] __device__ () { }",
            "(m) = 9",
            "(c ? m : j)++",
            "++(m)",
            "j or_eq 1",
        ];
        let hides = ["int j(7)", "int a, j{7}", "T j", "auto x = w", "auto f = [](int j) { }"];
        let leaves = ["return", "goto out", "__syncthreads()", "while (y) { }", "\n#pragma x\n"];
        for statement in changes.into_iter().chain(hides).chain(leaves) {
            let body =
                format!("for (int k = 0; k < m; ++k) {{ y = 0; {statement}; y += x[j + k]; }}");
            assert!(hoisted(&body, "").is_empty(), "{body}");
        }
        for head in [
            "short k = 0; k < n; ++k",
            "int k = 0; k < n; k += 2",
            "int k = 0; k < n && y; ++k",
            "int k = 0; k < n - k; ++k",
            "int k = j++; k < n; ++k",
            "int k = 0; k < f(n); ++k",
            "int k = 0; k < (T) - 1; ++k",
            "int k = 0; k < 2.5; ++k",
            "int k = 0; k << 1; ++k",
            "k = 0; k < n; ++k",
            "int k = 0; k < global; ++k",
            "int k : ks",
        ] {
            assert!(
                hoisted(&format!("for ({head}) y += x[k];"), "int global;").is_empty(),
                "{head}"
            );
        }
    }

    #[test]
    fn no_cut_of_a_loop_panics() {
        let body =
            "for (int k = 0; k < n; ++k) { int j = k; if (j) y += x[j]; else { y = w[k]; } }";
        for (start, end) in
            (0..body.len()).flat_map(|start| (start..body.len()).map(move |end| (start, end)))
        {
            let cut = format!("{}{}", &body[..start], &body[end..]);
            assert!(hoisted(&cut, "").len() <= 2 && hoisted(&body[..end], "").len() <= 2);
        }
    }
}
