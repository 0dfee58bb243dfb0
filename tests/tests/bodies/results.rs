//! `?` on `Result`.

use kernsmith::{device, kernel};

use crate::support::assert_cases_match_body;

#[device]
struct Code(i32);

#[device]
impl From<u8> for Code {
    fn from(small: u8) -> Self {
        Self(-i32::from(small))
    }
}

#[device]
fn halve(x: i32) -> Result<i32, u8> {
    if x % 2 == 0 { Ok(x / 2) } else { Err(x as u8) }
}

#[device]
fn quarter(x: i32) -> Result<i32, u8> {
    halve(halve(x)?)
}

#[device]
fn eighth(x: i32) -> Result<(i32, i32), Code> {
    Ok((halve(quarter(x)?)?, x))
}

#[kernel]
fn passed_on(case: u32, x: i32) -> i32 {
    match case {
        0 => quarter(x).unwrap_or_else(|odd| 1000 + i32::from(odd)),
        1 => match eighth(x) {
            Ok((part, whole)) => part + whole,
            Err(Code(code)) => code,
        },
        _ => unreachable!(),
    }
}

#[test]
fn an_error_is_converted_and_returned() {
    assert_cases_match_body!(passed_on, 2);
}
