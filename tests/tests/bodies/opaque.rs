//! Functions that return `impl Trait`.

use kernsmith::{Number, device, kernel};

use crate::support::assert_cases_match_body;

#[device]
fn multiples<T: Number>(step: T, count: usize) -> impl DoubleEndedIterator<Item = T> + Clone {
    (0..count).map(move |k| step * T::of(k as f64))
}

/// Only the bound says what the literals are.
#[device]
fn bytes() -> impl Iterator<Item = u8> {
    (250..=255).map(|byte| byte << 1)
}

#[device]
fn distance_from(origin: i32) -> impl Fn(i32) -> u32 {
    move |x| x.abs_diff(origin)
}

#[device]
fn then<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |a| g(f(a))
}

#[device]
fn counter(mut next: i32) -> impl FnMut() -> i32 {
    move || {
        next += 3;
        next
    }
}

#[device]
fn digits(x: i32) -> impl IntoIterator<Item = i32> {
    if x < 0 {
        return [-1, 0];
    }
    [x / 10, x % 10]
}

#[device]
struct Ring([i32; 4]);

#[device]
impl Ring {
    fn rises(&self) -> impl Iterator<Item = i32> + '_ {
        (0..4).map(|k| self.0[(k + 1) % 4] - self.0[k]).filter(|&rise| rise > 0)
    }

    fn count(&self) -> i32 {
        -1
    }
}

#[device]
trait Count {
    fn count(&self) -> i32;
}

#[device]
impl Count for Ring {
    fn count(&self) -> i32 {
        self.0[0]
    }
}

/// Its callers get the trait's `count`, and not the type's own.
#[device]
fn hidden_ring(x: i32) -> impl Count {
    Ring([x; 4])
}

#[kernel]
fn opaque(case: u32, x: i32) -> i64 {
    let digest = |all: i64, one: i32| 31 * all + i64::from(one);
    match case {
        0 => multiples(x, 4).rev().fold(0, digest),
        1 => multiples(x as f32, 3).cycle().take(7).sum::<f32>() as i64,
        2 => bytes().map(i64::from).sum(),
        3 => then(distance_from(3), |d| d.pow(2))(x).into(),
        4 => std::iter::repeat_with(counter(x)).take(3).fold(0, digest),
        5 => [x, x + 5].into_iter().flat_map(digits).fold(0, digest),
        6 => {
            let mut all = 0;
            for rise in Ring([x, 2, -x, 7]).rises() {
                all = digest(all, rise);
            }
            all
        }
        7 => digest(hidden_ring(x).count().into(), Ring([x; 4]).count()),
        _ => unreachable!(),
    }
}

#[test]
fn a_result_may_be_any_type_with_these_traits() {
    assert_cases_match_body!(opaque, 8);
}
