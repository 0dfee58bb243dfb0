//! Environment variables, as people type them.

use std::env;

use crate::error::{Error, Result};

/// The value of an environment variable, unless it is unset or blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The value of a variable that is on or off.
pub(crate) fn switch(name: &'static str) -> Result<Option<bool>> {
    let parse = |value: String| {
        parse_switch(&value).ok_or_else(|| Error::Setting {
            variable: name,
            value,
            problem: "expected `1`, `on`, `true` or `yes`, or `0`, `off`, `false` or `no`".into(),
        })
    };
    variable(name).map(parse).transpose()
}

fn parse_switch(value: &str) -> Option<bool> {
    match &*value.trim_matches(['"', '\'']).to_lowercase() {
        "1" | "on" | "true" | "yes" | "y" => Some(true),
        "0" | "off" | "false" | "no" | "n" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_takes_the_usual_words_in_any_case() {
        for on in ["1", "TRUE", "ON", "yes", "Y", "\"on\""] {
            assert_eq!(parse_switch(on), Some(true), "{on}");
        }
        for off in ["0", "False", "OFF", "No"] {
            assert_eq!(parse_switch(off), Some(false), "{off}");
        }
        assert_eq!(parse_switch("maybe"), None);
    }
}
