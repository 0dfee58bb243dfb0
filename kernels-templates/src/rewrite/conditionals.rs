//! Lets `c ? a : b` mix a half with another number, which C++ calls ambiguous.
//!
//! `KS_ARMS` in `ks/prelude/half.cuh` does the work, and changes nothing for other types. A
//! conditional whose extent is in doubt is left as written.

use kernsmith_syntax::cpp;

/// `KS_ARMS` repeats each arm three times, so deeper nests would swamp the compiler.
const MAX_NESTED: usize = 3;

/// Stands among the tokens for the start or the end of a preprocessor line.
const BOUNDARY: &str = "#";

/// Rewrites `c ? a : b` as `c ? KS_ARMS((a), (b))`, keeping every line's number.
pub(crate) fn allow_halves(code: &str) -> String {
    let offset = |token: &str| cpp::offset(code, token);
    let mut tokens = Vec::new();
    for line in cpp::lines(code) {
        let name = cpp::directive(line).map(|(name, _)| name);
        if name.is_none_or(|name| name == "define") {
            tokens.extend(cpp::tokens(line));
        }
        tokens.extend(name.map(|_| BOUNDARY));
    }

    let mut edits = Vec::new();
    for question in (0..tokens.len()).filter(|&at| tokens[at] == "?") {
        if let Some((colon, last)) = arms(&tokens, question) {
            edits.push((offset(tokens[question]), 1, "?KS_ARMS(("));
            edits.push((offset(tokens[colon]), 1, "),("));
            edits.push((offset(tokens[last]) + tokens[last].len(), 0, "))"));
        }
    }
    edits.sort_unstable();
    let mut rewritten = code.to_owned();
    for (at, replaced, text) in edits.into_iter().rev() {
        rewritten.replace_range(at..at + replaced, text);
    }
    rewritten
}

/// The positions of the `:` that belongs to `question`, and of the conditional's last token.
fn arms(tokens: &[&str], question: usize) -> Option<(usize, usize)> {
    let (mut depth, mut open, mut angles, mut nested) = (0, 1, 0, 0);
    let mut colon = None;
    let mut end = tokens.len();
    for (at, &token) in tokens.iter().enumerate().skip(question + 1) {
        nested += usize::from(token == "?");
        let ends = depth == 0
            && (matches!(token, ";" | ")" | "]" | "}") || open == 0 && matches!(token, "," | ":"));
        match token {
            // The comma may be between a template's arguments.
            "," if ends && angles > 0 => return None,
            _ if ends => {
                end = at;
                break;
            }
            // A lambda cannot stand in `decltype`, and a cast would spoil the others.
            BOUNDARY | "{" | "throw" | "NULL" => return None,
            "&" if depth == 0 && matches!(tokens[at - 1], "?" | ":") => return None,
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ if depth > 0 => {}
            "<" => angles += 1,
            ">" => angles -= 1,
            "?" => open += 1,
            ":" => {
                open -= 1;
                colon = colon.or((open == 0).then_some(at));
            }
            _ => {}
        }
    }
    let colon = colon.filter(|&colon| question + 1 < colon && colon + 1 < end)?;
    // So may the whole conditional: `f<c ? 1 : 2>(x)`.
    let in_template = angles < 0 && !tokens[colon..end].contains(&"?");
    (depth == 0 && open == 0 && nested <= MAX_NESTED && !in_template).then_some((colon, end - 1))
}

#[cfg(test)]
mod tests {
    use super::allow_halves;

    #[test]
    fn arms_are_wrapped() {
        assert_eq!(allow_halves("y = c?f(x, 1):0 // ?"), "y = c?KS_ARMS((f(x, 1)),(0)) // ?");
        assert_eq!(
            allow_halves("g(c?x:d?a::b:1, 2);"),
            "g(c?KS_ARMS((x),(d?KS_ARMS((a::b),(1)))), 2);"
        );
        assert_eq!(
            allow_halves("c?d?1:2:3; e?4:5"),
            "c?KS_ARMS((d?KS_ARMS((1),(2))),(3)); e?KS_ARMS((4),(5))"
        );
        assert_eq!(allow_halves("#define F(x) (x?x:0)\n"), "#define F(x) (x?KS_ARMS((x),(0)))\n");
    }

    #[test]
    fn doubtful_conditionals_are_left_alone() {
        for code in [
            "#if A ? B : C\n#endif",
            "#define F(x) x ? x : 0\ny = 1;",
            "g(c ? x : f<A, B>(x))",
            "f<c ? 1 : 2>(x)",
            "p = c ? &x : 0",
            "c ? [&] { return 1; }() : 0",
            "puts(\"a ? b : c\")",
            "y = c ? x",
            "y = c ? x : (",
        ] {
            assert_eq!(allow_halves(code), code);
        }
    }
}
