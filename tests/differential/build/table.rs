//! Reads a table. Each line is an expression to test, or a setting for the lines after it.
//!
//! | Setting | Means |
//! |---|---|
//! | `@types A B` | each row is repeated, with each of these for `$T` |
//! | `@given STATEMENTS` | what comes before each row, to make its operands from the inputs |
//! | `@word EXPRESSION` | the row's value `r` is compared as this `u64` |
//! | `@floats A; B` | it is compared as these two `f64`s |
//! | `@exact` | floats must have the same bits |
//! | `@ulps N` | they may differ by `N` epsilons of `$T`, relative to their size |
//! | `@epsilons N` | the same, but a size under 1 counts as 1 |

use crate::batch::{Case, EXACT};

pub fn rows(table: &str) -> Vec<Case> {
    let (mut types, mut given) = ("()", "");
    let (mut result, mut tolerance) = (String::new(), EXACT.to_owned());
    let near = |count: &str, least: &str| {
        format!("Tolerance::Near {{ share: {count}.0 * f64::from($T::EPSILON), least: {least} }}")
    };
    let mut cases = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("@types", list) => types = list,
            ("@given", statements) => given = statements,
            ("@word", word) => result = format!("({word}, 0.0, 0.0)"),
            ("@floats", both) => result = format!("(0, {})", both.replace(';', ",")),
            ("@exact", _) => tolerance = EXACT.into(),
            ("@ulps", count) => tolerance = near(count, "$T::MIN_POSITIVE.into()"),
            ("@epsilons", count) => tolerance = near(count, "1.0"),
            _ => cases.extend(types.split(' ').map(|ty| Case {
                name: format!("{ty}: {line}"),
                items: String::new(),
                code: format!("{{ {given} let r = {line}; {result} }}").replace("$T", ty),
                tolerance: tolerance.replace("$T", ty),
            })),
        }
    }
    cases
}
