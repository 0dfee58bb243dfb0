//! Patterns, control flow, closures, references and types.

use std::ops::{AddAssign, Index, IndexMut, Mul};

use kernsmith::{device, kernel};

use crate::support::assert_cases_match_body;

#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    #[default]
    Zero,
    Plus = 5,
}

#[device]
impl From<i32> for Sign {
    fn from(x: i32) -> Self {
        match x {
            ..0 => Self::Minus,
            0 => Sign::Zero,
            1.. => Self::Plus,
        }
    }
}

#[device]
#[derive(Clone, Copy, Default, PartialEq)]
struct Point {
    x: i32,
    y: i32,
}

const LIMIT: i32 = 7;

#[device]
fn half_of_even(x: i32) -> Option<i32> {
    (x & 1 == 0).then_some(x / 2)
}

#[device]
fn quarter(x: i32) -> Option<i32> {
    Some(half_of_even(half_of_even(x)?)? + 100)
}

#[kernel]
fn patterns(case: u32, x: i32) -> i64 {
    let found = match case {
        0 => match x {
            i32::MIN..=-10 => 1,
            small @ (-3 | -1 | 2..5) => small,
            LIMIT => 2,
            other if other > LIMIT => 3 * other,
            _ => 4,
        },
        1 => match (Point { x: x % 3, y: x / 3 }) {
            Point { x: 0, y } | Point { x: y, y: 0 } => y,
            Point { y: 1..=3, .. } => 50,
            Point { x, y: down } => x * down,
        },
        2 => match [x % 2, x % 3, x % 5, x] {
            [0, .., last] => last,
            [first, rest @ ..] if rest[0] == 0 => first + rest[2] + rest.len() as i32,
            [_, a, b, _] => a - b,
        },
        3 => match &[x, 2, 3][..x.unsigned_abs() as usize % 4] {
            [] => 0,
            [only] => *only,
            [first, .., last] => first * last,
        },
        4 => {
            if let Some(half) = half_of_even(x)
                && half > 2
            {
                half
            } else if let (Some(a), None) = (half_of_even(x), quarter(x)) {
                -a
            } else {
                quarter(x).unwrap_or_default()
            }
        }
        5 => {
            let (mut rest, mut count) = (x + 21, 0);
            while let Some(half) = half_of_even(rest) {
                (rest, count) = (half, count + 1);
            }
            count
        }
        6 => {
            use Sign::*;
            let sign: Sign = x.into();
            let flags = [sign == Sign::default(), sign > Minus, matches!(sign, Minus | Plus)];
            flags.iter().fold(sign as i32, |all, &flag| 2 * all + flag as i32)
        }
        7 => {
            let mut maybe = half_of_even(x);
            if let Some(value) = &mut maybe {
                *value += 1;
            }
            let (ref seen, mut copy) = (maybe, maybe);
            if let Some(ref mut value) = copy {
                *value *= 2;
            }
            seen.unwrap_or(0) + copy.unwrap_or(1)
        }
        8 => match (x + 60) as u8 {
            digit @ b'0'..=b'9' => (digit - b'0').into(),
            b'A'..=b'F' | b'+' => -1,
            _ => -2,
        },
        9 => match x as f32 / 4.0 {
            0.0 => 1,
            -1.0..=1.0 => 2,
            _ => 3,
        },
        _ => unreachable!(),
    };
    found.into()
}

#[test]
fn patterns_match_as_in_rust() {
    assert_cases_match_body!(patterns, 10);
}

#[device]
fn twice(mut action: impl FnMut(i32)) {
    action(1);
    action(2);
}

#[device]
fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a > *b { a } else { b }
}

#[device]
fn scale(values: &mut [i32], by: i32) {
    for value in values {
        *value *= by;
    }
}

#[kernel]
fn flow(case: u32, x: i32) -> i64 {
    let found = match case {
        0 => 'search: loop {
            for a in 1..6 {
                for b in a..6 {
                    if a * b == x {
                        break 'search 10 * a + b;
                    }
                }
            }
            if x < 100 {
                break -1;
            }
        },
        1 => 'checks: {
            if x < 0 {
                break 'checks 0;
            }
            x * x
        }
        2 => {
            let mut total = 0;
            for k in 0..10 {
                total += k * match (x + k) % 4 {
                    0 => continue,
                    3 if k > 4 => break,
                    -3 => return -7,
                    other => other,
                };
            }
            total
        }
        3 => {
            let (low, high);
            if x < 3 {
                (low, high) = (x, 3);
            } else {
                low = 3;
                high = x;
            }
            high * 100 + low
        }
        4 => {
            let mut total = x;
            twice(|k| total = total * 3 + k);
            total
        }
        5 => {
            let mut count = x;
            let mut counter = move || {
                count += 1;
                count
            };
            counter() * counter() + count
        }
        6 => {
            let root = |n: i32| -> i32 {
                for k in 0.. {
                    if k * k >= n {
                        return k;
                    }
                }
                unreachable!()
            };
            root(x) + root(x + 30)
        }
        7 => {
            let (mut a, mut b) = (x, 2);
            *larger(&mut a, &mut b) += 100;
            std::mem::swap(&mut a, &mut b);
            let chosen = if x & 1 == 0 { &mut a } else { &mut b };
            *chosen *= 2;
            a - b
        }
        8 => {
            let mut grid = [[1, 2, 3], [4, 5, 6]];
            scale(&mut grid[1][1..], x);
            scale(&mut grid[0], 2);
            let row = &grid[(x & 1) as usize];
            row[0] + row[2]
        }
        9 => {
            let adder = |a: i32| move |b: i32| a + b;
            let apply = digits;
            apply(adder(x)(1), 2)
        }
        _ => unreachable!(),
    };
    found.into()
}

#[device]
const fn digits(tens: i32, ones: i32) -> i32 {
    10 * tens + ones
}

#[test]
fn control_flow_closures_and_references_work_as_in_rust() {
    assert_cases_match_body!(flow, 10);
}

#[device]
impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = Point { x: self.x + other.x, y: self.y + other.y };
    }
}

#[device]
impl Mul<i32> for Point {
    type Output = Point;

    fn mul(self, by: i32) -> Point {
        Point { x: self.x * by, y: self.y * by }
    }
}

#[device]
impl Mul<Point> for Point {
    type Output = i32;

    fn mul(self, other: Point) -> i32 {
        self.x * other.x + self.y * other.y
    }
}

#[device]
impl Mul<Point> for i32 {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        point * (self + 1)
    }
}

#[device]
struct Matrix<T, const ROWS: usize, const COLUMNS: usize>([[T; COLUMNS]; ROWS]);

#[device]
impl<T, const R: usize, const C: usize> Index<(usize, usize)> for Matrix<T, R, C> {
    type Output = T;

    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.0[row][column]
    }
}

#[device]
impl<T, const R: usize, const C: usize> IndexMut<(usize, usize)> for Matrix<T, R, C> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.0[row][column]
    }
}

#[device]
trait Shape {
    const CORNERS: i32;

    fn area(&self) -> i32;

    fn score(&self) -> i32 {
        self.area() + Self::CORNERS
    }
}

#[device]
struct Square(i32);

#[device]
struct Dot;

#[device]
impl Shape for Square {
    const CORNERS: i32 = 4;

    fn area(&self) -> i32 {
        self.0 * self.0
    }
}

#[device]
impl Shape for Dot {
    const CORNERS: i32 = 0;

    fn area(&self) -> i32 {
        0
    }

    fn score(&self) -> i32 {
        -1
    }
}

#[device]
fn total_score<A: Shape>(a: &A, b: impl Shape) -> i32 {
    a.score() + b.score() + A::CORNERS
}

#[device]
struct Countdown(i32);

#[device]
impl Iterator for Countdown {
    type Item = i32;

    fn next(&mut self) -> Option<i32> {
        self.0 -= 1;
        (self.0 >= 0).then_some(self.0)
    }
}

#[device]
struct Reader<'a> {
    values: &'a [i32],
}

#[device]
impl Reader<'_> {
    fn take(&mut self) -> i32 {
        let (first, rest) = self.values.split_first().unwrap();
        self.values = rest;
        *first
    }
}

#[device]
enum Figure {
    Dot,
    Circle(i32),
    Box { width: i32, height: u8 },
}

type Pair = (i32, Point);

#[kernel]
fn types(case: u32, x: i32) -> i64 {
    let p = Point { x, y: 3 };
    let found = match case {
        0 => {
            let mut q = p * 2;
            q += x * p;
            q * p
        }
        1 => {
            let mut m = Matrix([[x; 3]; 2]);
            m[(1, 2)] += 5;
            m[(0, 0)] = 1;
            m[(1, 2)] * 10 + m[(0, 0)] + m[(0, 1)]
        }
        2 => total_score(&Square(x), Dot) + Shape::area(&Square(2)) + <Dot as Shape>::CORNERS,
        3 => Countdown(x).map(|k| k * k).sum(),
        4 => {
            let mut reader = Reader { values: &[x, 2, 3] };
            digits(reader.take(), reader.take())
        }
        5 => {
            let mut nested: (Pair, [Option<Point>; 2]) = ((1, p), [None; 2]);
            nested.0.1.y += nested.0.0;
            nested.1[(x & 1) as usize] = Some(nested.0.1);
            nested.1[0].map_or(-1, |point| point.x * point.y)
        }
        6 => {
            let same =
                [p == Point { x: 2, ..p }, (x, 1) < (3, 2), Some(x) > None, [x, 1] != [0, 1]];
            same.into_iter().fold(0, |all, flag| digits(all, flag.into()))
        }
        7 => {
            struct Local {
                value: i32,
            }
            const STEP: i32 = LIMIT * 2;
            Local { value: x + STEP }.value + Point::default().y
        }
        8 => {
            let figures = [Figure::Dot, Figure::Circle(x), Figure::Box { width: x, height: 2 }];
            match figures[x.unsigned_abs() as usize % 3] {
                Figure::Dot => 0,
                Figure::Circle(radius) => 3 * radius * radius,
                Figure::Box { width, height } => width * i32::from(height),
            }
        }
        9 => ((u128::from(x as u64) * 0x9e37_79b9_7f4a_7c15) >> 64) as i32,
        10 => {
            let bytes = [1, x as u8, 3, 4, 5];
            i32::from_le_bytes(bytes[(x & 1) as usize..][..4].try_into().unwrap())
        }
        _ => unreachable!(),
    };
    found.into()
}

#[test]
fn users_types_and_traits_work_as_in_rust() {
    assert_cases_match_body!(types, 11);
}
