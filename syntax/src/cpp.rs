//! As much lexing of C++ as it takes to see which names a fragment uses.

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// Whether C++ reserves `word`.
pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// Whether `word` has the form of an identifier, in ASCII.
pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The tokens of `code`, without comments. `->` and `::` are the only compound operators.
pub fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let until = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let length = match (first, rest.get(..2)) {
            (_, Some("//")) => until(|next| next == '\n'),
            (_, Some("/*")) => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            (_, Some("->" | "::")) => 2,
            ('"' | '\'', _) => quoted_length(rest, first),
            ('0'..='9', _) => until(|next| !is_word_part(next) && !matches!(next, '.' | '\'')),
            _ if is_word_part(first) => until(|next| !is_word_part(next)),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if !token.starts_with("//") && !token.starts_with("/*") {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

/// The paths in the `#include` lines of `code`, whether or not an `#if` rules them out.
pub fn includes(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| {
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        let path = directive.strip_prefix("include")?.trim_start().strip_prefix(['"', '<'])?;
        path.split(['"', '>']).next()
    })
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if !escaped && (character == quote || character == '\n') {
            return at + 1;
        }
        escaped = !escaped && character == '\\';
    }
    text.len()
}

/// The first bracket in `code` that has no partner, unless the preprocessor could supply one.
pub fn unbalanced_bracket(code: &str) -> Option<&str> {
    let tokens = tokens(code);
    let is_raw_string = |pair: &[&str]| pair[0].ends_with('R') && pair[1].starts_with('"');
    if tokens.contains(&"#") || tokens.windows(2).any(is_raw_string) {
        return None;
    }
    let mut open = Vec::new();
    for token in tokens {
        match (token, open.last().copied()) {
            ("(" | "[" | "{", _) => open.push(token),
            (")", Some("(")) | ("]", Some("[")) | ("}", Some("{")) => drop(open.pop()),
            (")" | "]" | "}", innermost) => return innermost.or(Some(token)),
            _ => {}
        }
    }
    open.pop()
}
