//! Reads nvcc's options as nvcc does.
//!
//! On a command line, a macro would also reach CUDA's headers and ours. So the templates write the
//! macros into the source instead, around the user's code, and the headers that may need them.

use crate::cpp;

const DEFINE: &[&str] = &["-D", "--define-macro"];
const UNDEFINE: &[&str] = &["-U", "--undefine-macro"];
const PRE_INCLUDE: &[&str] = &["-include", "--pre-include"];

/// A macro that `-D` defines or `-U` removes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro {
    /// The position of the option that holds it.
    pub option: usize,
    /// `NAME`, `NAME=value` or `NAME(x)=value`, without nvcc's escapes.
    text: String,
    is_removed: bool,
}

impl Macro {
    /// Its name.
    pub fn name(&self) -> &str {
        self.text.split(['=', '(']).next().unwrap_or_default()
    }

    /// Its directive, as a whole line.
    pub fn line(&self) -> String {
        match self.text.split_once('=').unwrap_or((&self.text, "1")) {
            _ if self.is_removed => format!("#undef {}\n", self.name()),
            (head, value) => format!("#define {head} {value}\n"),
        }
    }

    /// Whether it is meant for the system's headers, and so must precede them.
    pub fn is_for_system(&self) -> bool {
        let name = self.name();
        name.starts_with('_') || name.starts_with("CUDA_") || name == "NDEBUG"
    }

    /// Whether it replaces its name wherever that stands.
    pub(crate) fn is_object_like(&self) -> bool {
        !self.is_removed && !self.text[self.name().len()..].starts_with('(')
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        let head = self.text.split('=').next().unwrap_or_default();
        cpp::is_identifier(self.name()) && head.contains('(') == head.ends_with(')')
    }
}

/// The macros of `options`: those that are defined, and then those that are removed.
pub fn macros(options: &[String]) -> Vec<Macro> {
    let mut macros = Vec::new();
    for (names, is_removed) in [(DEFINE, false), (UNDEFINE, true)] {
        for (option, list) in (0..options.len()).filter_map(|at| list(options, at, names)) {
            let texts = members(list).map(|text| text.replace("\\,", ",").replace("\\\"", "\""));
            macros.extend(texts.map(|text| Macro { option, text, is_removed }));
        }
    }
    macros
}

/// The headers that precede the source on a GPU.
pub fn pre_included(options: &[String]) -> Vec<&str> {
    values(options, PRE_INCLUDE)
}

/// The options for nvcc's command line: all but those that the templates write into the source.
pub fn for_nvcc(options: &[String]) -> Vec<String> {
    let (mut kept, mut at) = (Vec::new(), 0);
    let written = [DEFINE, UNDEFINE, PRE_INCLUDE].concat();
    while let Some(option) = options.get(at) {
        match list(options, at, &written) {
            Some((last, _)) => at = last,
            None => kept.push(option.clone()),
        }
        at += 1;
    }
    for Macro { text, is_removed, .. } in macros(options).into_iter().filter(Macro::is_for_system) {
        kept.push(format!("-{}{}", if is_removed { 'U' } else { 'D' }, text.replace(',', "\\,")));
    }
    kept
}

/// The members of the lists given to any of `names`, as `-name a,b`, `-name=a,b` or `-Na,b`.
pub fn values<'a>(options: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let lists = (0..options.len()).filter_map(|at| list(options, at, names));
    lists.flat_map(|(_, list)| list.split(',')).map(|value| value.trim_matches('"')).collect()
}

/// If the option at `at` is one of `names`, the position of its list, and that list.
fn list<'a>(options: &'a [String], at: usize, names: &[&str]) -> Option<(usize, &'a str)> {
    // The value of such an option is another program's.
    let is_passed_on = |before: &String| {
        before.starts_with("-X") && !before.contains('=') || before.ends_with("-options")
    };
    if options[..at].last().is_some_and(is_passed_on) {
        return None;
    }
    names.iter().find_map(|name| match options[at].strip_prefix(name)? {
        "" => Some((at + 1, &options.get(at + 1)?[..])),
        joined => Some((at, joined.strip_prefix('=').or((name.len() == 2).then_some(joined))?)),
    })
}

/// Cuts `list` at the commas that are neither quoted nor escaped.
fn members(list: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let members = list.split(move |character| {
        let ends = character == ',' && !quoted && !escaped;
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        ends
    });
    members.filter(|member| !member.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macros_leave_the_command_line_unless_the_system_needs_them() {
        let options = r#"-UA -DA=1,B -O3 -D F(p\,q)=p --define-macro=S="a,b" -DNDEBUG -include x.h
            -Xcompiler -DC"#;
        let options: Vec<_> = options.split_whitespace().map(str::to_owned).collect();
        let lines: String = macros(&options).iter().map(Macro::line).collect();
        assert_eq!(
            lines.replace("#define ", ""),
            "A 1\nB 1\nF(p,q) p\nS \"a,b\"\nNDEBUG 1\n#undef A\n"
        );
        assert_eq!(for_nvcc(&options), ["-O3", "-Xcompiler", "-DC", "-DNDEBUG"]);
    }
}
