//! A name in a body means what rustc takes it to mean.

use kernsmith::{Result, device, kernel};

use self::first::{OFFSET as FIRST_OFFSET, step as first_step};
use self::globbed::*;
use self::second::inner as renamed;
use crate::support::{assert_cases, assert_same, listed};

mod first {
    use kernsmith::device;

    pub const OFFSET: i32 = 10;
    const PRIVATE: i32 = OFFSET * 2;

    #[device]
    fn helper(x: i32) -> i32 {
        x + PRIVATE
    }

    #[device]
    pub fn step(x: i32) -> i32 {
        helper(x)
    }

    #[device]
    pub struct Meter(i32);

    #[device]
    impl Meter {
        pub const START: Self = Self(3);

        pub fn read(&self) -> i32 {
            self.0
        }
    }
}

mod second {
    use kernsmith::device;

    pub use super::first::step as borrowed;

    pub const OFFSET: i32 = super::first::OFFSET + 90;

    #[device]
    fn helper(x: i32) -> i32 {
        x + OFFSET
    }

    #[device]
    pub fn step(x: i32) -> i32 {
        self::helper(x)
    }

    #[device]
    impl super::first::Meter {
        pub fn doubled(&self) -> i32 {
            2 * self.read()
        }
    }

    pub mod inner {
        #[kernsmith::device]
        pub fn step(x: i32) -> i32 {
            super::step(x) + crate::items::first::step(x)
        }
    }
}

mod globbed {
    pub const FROM_GLOB: i32 = 1000;
    #[allow(dead_code)]
    pub const HIDDEN: i32 = -1;

    #[kernsmith::device]
    pub fn from_glob(x: i32) -> i32 {
        -x
    }

    #[kernsmith::device]
    #[allow(dead_code)]
    pub fn helper(_: i32) -> i32 {
        -1
    }
}

const HIDDEN: i32 = 5;

#[device]
fn helper(x: i32) -> i32 {
    x + HIDDEN
}

#[kernel]
fn paths(case: u32, x: i32) -> i64 {
    let found = match case {
        0 => first::step(x),
        1 => second::step(x),
        2 => first_step(x) + FIRST_OFFSET,
        3 => renamed::step(x),
        4 => second::borrowed(x),
        5 => from_glob(x) + FROM_GLOB,
        6 => helper(x) + HIDDEN,
        7 => first::Meter::START.doubled(),
        8 => {
            use second::{OFFSET, step as helper};
            helper(x) + OFFSET
        }
        _ => {
            let outer = helper(x);
            fn helper(x: i32) -> i32 {
                x * 77
            }
            outer
        }
    };
    found.into()
}

#[test]
fn paths_lead_through_modules_renames_and_globs() {
    assert_cases!(paths(1) == [21, 101, 31, 122, 21, 999, 11, 6, 201, 77]);
}

#[device]
#[derive(Clone, Copy)]
struct Settings {
    gain: f32,
    taps: [i16; 2],
    limit: Option<u8>,
}

const SIDE: usize = 1 + size_of::<u16>();
const GRID: [[u8; SIDE]; 2] = [[1, 2, 3], [4, 5, 6]];
const SETTINGS: Settings = Settings { gain: 1.0 / 4.0, taps: [-3, 9], limit: Some(8) };
const EXTREMES: (i64, u64, f64) = (i64::MIN, u64::MAX, f64::NEG_INFINITY);
const HEX: &[u8; 16] = b"0123456789abcdef";
const DIGITS: usize = HEX.len() - 7;
const ENABLED: bool = SIDE > 2;

#[cfg(test)]
const CHOSEN: i64 = 1;
#[cfg(not(test))]
const CHOSEN: i64 = 2;

#[cfg(not(unix))]
#[device]
fn platform() -> i64 {
    20
}

#[cfg(unix)]
#[device]
fn platform() -> i64 {
    10
}

#[kernel]
fn constants(case: u32, x: i32) -> i64 {
    match case {
        0 => GRID[x as usize][SIDE - 1].into(),
        1 => (SETTINGS.gain * 8.0) as i64 + i64::from(SETTINGS.taps[x as usize]),
        2 => SETTINGS.limit.map_or(0, i64::from),
        3 => EXTREMES.0 + (EXTREMES.1 >> 63) as i64 + (EXTREMES.2 < 0.0) as i64,
        4 => [x; DIGITS].len() as i64,
        5 => HEX[x as usize + 9].into(),
        6 => {
            let mut copy = GRID;
            copy[0][0] = 50;
            i64::from(copy[0][0] + GRID[0][0]) + i64::from(ENABLED)
        }
        7 => CHOSEN + platform(),
        8 => {
            let mut total = if cfg!(test) { 1 } else { 2 };
            #[cfg(not(test))]
            {
                total += 10;
            }
            #[cfg(all(test, target_pointer_width = "64"))]
            {
                total += 100;
            }
            total
        }
        #[cfg(not(test))]
        9 => -1,
        _ => (core::f32::consts::E * 100.0) as i64 + i64::from(u16::MAX),
    }
}

#[test]
fn constants_and_cfgs_have_rustcs_values() {
    assert_cases!(constants(1) == [6, 11, 8, i64::MIN + 2, 9, 97, 52, 11, 101, 65806]);
}

mod lookalikes {
    use kernsmith::{device, kernel};

    use crate::support::assert_cases;

    trait Mine {
        fn exp(self) -> Self;
        fn abs(self) -> Self;
    }

    #[device]
    impl Mine for i32 {
        fn exp(self) -> i32 {
            1 << self
        }

        fn abs(self) -> i32 {
            1000
        }
    }

    #[device]
    impl Mine for f32 {
        fn exp(self) -> f32 {
            -5.0
        }

        fn abs(self) -> f32 {
            -6.0
        }
    }

    #[device]
    fn generic_exp<T: Mine>(x: T) -> T {
        x.exp()
    }

    const PI: f32 = 3.0;

    #[device]
    fn min(a: i32, b: i32) -> i32 {
        a + b
    }

    #[device]
    #[derive(Clone, Copy)]
    struct Complex {
        re: i32,
    }

    #[device]
    impl Complex {
        fn new(re: i32, im: i32) -> Self {
            Self { re: re - im }
        }
    }

    #[device]
    impl PartialEq for Complex {
        fn eq(&self, other: &Self) -> bool {
            self.re % 2 == other.re % 2
        }
    }

    mod f64 {
        pub const MAX: i32 = 12;
    }

    #[allow(non_camel_case_types)]
    type u8 = u16;

    #[kernel]
    fn lookalikes(case: u32, x: i32) -> i64 {
        let real = x as f32;
        let found = match case {
            0 => x.exp(),
            1 => real.exp() as i32,
            2 => Mine::exp(real) as i32,
            3 => generic_exp(real) as i32,
            4 => x.abs() + Mine::abs(x),
            5 => (PI * 100.0) as i32,
            6 => min(x, 4),
            7 => Complex::new(x, 1).re,
            8 => (Complex::new(x, 0) == Complex::new(x, 2)).into(),
            9 => (x * 100) as u8 as i32,
            10 => {
                macro_rules! assert {
                    ($condition:expr) => {
                        if $condition { 1 } else { -1 }
                    };
                }
                assert!(x < 0)
            }
            _ => f64::MAX,
        };
        found.into()
    }

    #[test]
    fn a_users_item_is_never_taken_for_the_standard_one() {
        assert_cases!(lookalikes(3) == [8, 20, -5, -5, 1003, 300, 7, 2, 1, 300, -1, 12]);
    }
}

macro_rules! declare {
    ($helper:ident, $kernel:ident, $ty:ty, $factor:expr, |$x:ident| $value:expr) => {
        #[device]
        fn $helper(x: $ty) -> $ty {
            x * $factor
        }

        #[kernel]
        fn $kernel($x: $ty) -> $ty {
            let x = $helper($x);
            x + $value
        }
    };
}

declare!(triple, hygienic, i32, 1 + 2, |x| x * 100);

#[test]
fn a_macro_keeps_its_grouping_and_its_hygiene() -> Result<()> {
    assert_eq!(hygienic::body(2), 206);
    assert_same(&hygienic(&listed([2, -1]).0)?, [206, -103]);
    Ok(())
}

#[test]
fn a_kernel_inside_a_function_sees_the_items_there() -> Result<()> {
    const HIDDEN: i32 = 40;

    #[device]
    fn from_glob(x: i32) -> i32 {
        x + HIDDEN
    }

    #[kernel]
    fn local(x: i32) -> i32 {
        from_glob(x) + helper(x) + HIDDEN
    }

    assert_eq!(local::body(1), 87);
    assert_eq!(local(1)?.item()?, 87);
    Ok(())
}
