//! The lexer of C++. It draws no conclusions: [`Analysis`](crate::Analysis) does.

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
    pieces(code).filter(|piece| piece.is_token).map(|piece| piece.text).collect()
}

/// The lines of `code` with their ends, joined across backslashes, comments and raw strings.
pub fn lines(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        let end = pieces(rest).find(|piece| piece.text == "\n");
        let (line, after) = rest.split_at(end.map_or(rest.len(), |end| offset(rest, end.text) + 1));
        rest = after;
        (!line.is_empty()).then_some(line)
    })
}

/// Where `token`, which is a part of `code`, starts.
pub fn offset(code: &str, token: &str) -> usize {
    token.as_ptr().addr() - code.as_ptr().addr()
}

/// The name of the preprocessor directive on `line`, and the token after it.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    let mut tokens = pieces(line).filter(|piece| piece.is_token).map(|piece| piece.text);
    tokens.next().filter(|&first| first == "#")?;
    Some((tokens.next()?, tokens.next().unwrap_or_default()))
}

/// The paths in the `#include` lines of `code`, whether or not an `#if` rules them out. One that a
/// macro supplies is empty.
pub fn includes(code: &str) -> impl Iterator<Item = &str> {
    lines(code).filter_map(|line| {
        let ("include" | "include_next" | "import", operand) = directive(line)? else {
            return None;
        };
        if !operand.starts_with(['"', '<']) {
            return Some("");
        }
        line[offset(line, operand) + 1..].split(['"', '>']).next()
    })
}

/// `code` without the backslashes that join lines, which may stand in the middle of a token.
pub(crate) fn spliced(code: &str) -> String {
    let (mut joined, mut rest) = (String::new(), code);
    while let Some(at) = rest.find('\\') {
        let splice = splice_length(&rest[at..]);
        joined += &rest[..at + usize::from(splice.is_none())];
        rest = &rest[at + splice.unwrap_or(1)..];
    }
    joined + rest
}

/// A token, a comment, a splice or one blank character.
struct Piece<'a> {
    text: &'a str,
    is_token: bool,
}

fn pieces(code: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = code;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let blank = match rest.as_bytes() {
            [b'/', b'/', ..] => Some(line_comment_length(rest)),
            [b'/', b'*', ..] => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            [b'\\', ..] => splice_length(rest),
            _ => (first.is_whitespace() || first == '\u{feff}').then_some(first.len_utf8()),
        };
        let (text, after) = rest.split_at(blank.unwrap_or_else(|| token_length(rest, first)));
        rest = after;
        Some(Piece { text, is_token: blank.is_none() })
    })
}

fn token_length(text: &str, first: char) -> usize {
    let until = |stop: fn(char) -> bool| text.find(stop).unwrap_or(text.len());
    match text.as_bytes() {
        [b'-', b'>', ..] | [b':', b':', ..] => 2,
        [b'"' | b'\'', ..] => quoted_length(text, first),
        [b'0'..=b'9', ..] => until(|next| !is_word_part(next) && !matches!(next, '.' | '\'')),
        _ if is_word_part(first) => {
            let (word, after) = text.split_at(until(|next| !is_word_part(next)));
            let is_raw = matches!(word, "R" | "u8R" | "uR" | "UR" | "LR");
            word.len() + is_raw.then(|| raw_string_length(after)).flatten().unwrap_or(0)
        }
        _ => first.len_utf8(),
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Compilers allow blanks between the backslash and the end of the line.
fn splice_length(text: &str) -> Option<usize> {
    let after =
        text.strip_prefix('\\')?.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - after.len())
}

fn line_comment_length(text: &str) -> usize {
    let mut at = 0;
    while let Some(found) = text[at..].find(['\\', '\r', '\n']) {
        at += found;
        if !text[at..].starts_with('\\') {
            return at;
        }
        at += splice_length(&text[at..]).unwrap_or(1);
    }
    text.len()
}

/// An unclosed quote ends with its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut at = 1;
    while let Some(found) = text[at..].find([quote, '\\', '\n']) {
        at += found;
        let escaped = || 1 + text[at + 1..].chars().next().map_or(0, char::len_utf8);
        match text.as_bytes()[at] {
            b'\\' => at += splice_length(&text[at..]).unwrap_or_else(escaped),
            b'\n' => return at,
            _ => return at + 1,
        }
    }
    text.len()
}

fn raw_string_length(text: &str) -> Option<usize> {
    let (delimiter, _) = text.strip_prefix('"')?.split_once('(')?;
    let end = format!("){delimiter}\"");
    Some(text.find(&end)? + end.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_string_or_comment_hides_what_follows_it() {
        for code in ["R\"x(\")x\" i", "'\"' i", "\"\\\"\" i", "1'0 i", "// a\ri", "'\ni", "/*/*/i"]
        {
            assert_eq!(tokens(code).last(), Some(&"i"), "{code}");
        }
        assert_eq!(tokens("a // b \\\r\n c\nd \\ \n e"), ["a", "d", "e"]);
        assert_eq!(spliced("_in\\\r\ndex '\\n'"), "_index '\\n'");
    }

    #[test]
    fn an_include_is_found_however_it_is_written() {
        let code = "/* a\n */ # /**/ include <a/b.h>\n#include H\n/*\n#include <no>\n*/\n\
                    R\"(\n#include <no>\n)\"\n#include \\\n \"c.h\"";
        assert_eq!(includes(code).collect::<Vec<_>>(), ["a/b.h", "", "c.h"]);
    }
}
