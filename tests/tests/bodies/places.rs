//! Which expressions are places, and how long temporaries and borrowed constants live.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use kernsmith::{Result, device, kernel};

use crate::support::{assert_cases_match_body, assert_same, listed};

const ROW: [i32; 3] = [3, 1, 2];

/// Reads one cell and writes the other.
#[device]
struct Buffers([[i32; 2]; 2]);

#[device]
impl Index<usize> for Buffers {
    type Output = [i32; 2];

    fn index(&self, at: usize) -> &[i32; 2] {
        &self.0[at]
    }
}

#[device]
impl IndexMut<usize> for Buffers {
    fn index_mut(&mut self, at: usize) -> &mut [i32; 2] {
        &mut self.0[1 - at]
    }
}

#[kernel]
#[allow(const_item_mutation, clippy::deref_addrof, clippy::toplevel_ref_arg)]
fn copies(case: u32, x: i32) -> i32 {
    let mut row = [x, 2, 3];
    match case {
        0 => *(&mut { row[0] }) += 1,
        1 => ({ row }).reverse(),
        2 => {
            let zeros = &mut [0; 4][..];
            zeros[1] += x;
            row[1] = zeros[1];
        }
        3 => {
            let tail = &mut ROW[1..];
            tail[0] += x;
            row[1] = tail[0] + ROW[(x & 1) as usize];
        }
        4 => [1, 2, 3].iter_mut().for_each(|cell| {
            *cell += x;
            row[1] += *cell;
        }),
        5 => {
            let mut buffers = Buffers([[x, 1], [x, 2]]);
            buffers[0].reverse();
            row[1] = buffers.0[0][0] * 7 + buffers.0[1][0];
        }
        6 => {
            row[..2].copy_from_slice(&[4, x]);
            row[2..].fill(x);
        }
        7 => {
            let mut chosen = &1;
            let mut choose = || {
                let ref mut slot = chosen;
                *slot = &2;
            };
            choose();
            row[1] = *chosen;
        }
        _ => unreachable!(),
    }
    row[0] * 10_000 + row[1] * 100 + row[2]
}

#[test]
fn writing_to_a_temporary_changes_nothing_else() {
    assert_cases_match_body!(copies, 8);
}

/// It is `Copy` though `Buffers` is not, so a closure must not take it.
#[device]
struct Id<T>(c_int, PhantomData<T>);

impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

#[device]
fn next<T>(id: Id<T>) -> Id<T> {
    Id(id.0 + 1, PhantomData)
}

#[kernel]
fn digits_among_next_three(x: i32) -> i32 {
    let mut id = Id::<Buffers>(x, PhantomData);
    let advance = |_: &i32| {
        id = next(id);
        (id.0 as u8 as char).is_ascii_digit()
    };
    (0..3).filter(advance).count() as i32 * 100 + id.0
}

#[test]
fn a_closure_writes_to_what_is_copy_by_hand() -> Result<()> {
    assert_same(&digits_among_next_three(&listed([0, 46, 50]).0)?, [3, 249, 353]);
    Ok(())
}

#[device]
struct Counter(i32);

#[device]
impl Counter {
    fn step(&mut self) -> i32 {
        self.0 += 1;
        self.0
    }

    fn finish(self) -> i32 {
        self.0
    }
}

#[kernel]
#[allow(clippy::match_single_binding, clippy::toplevel_ref_arg)]
fn moved_parts(case: u32, x: i32) -> i32 {
    let mut pair = (Counter(x), Counter(2 * x));
    let found = match case {
        0 => {
            let later = || pair.0.step() + pair.0.finish();
            pair.0 = Counter(100);
            later() + pair.0.0
        }
        1 => {
            let later = || {
                pair.0.step();
                match pair.0 {
                    counter => counter.finish(),
                }
            };
            pair.0 = Counter(100);
            later() + pair.0.0
        }
        2 => {
            let later = || pair.1.step() + pair.0.finish();
            later()
        }
        3 => {
            let later = || {
                let (first, ref mut second) = pair;
                second.step() + first.finish()
            };
            later()
        }
        _ => unreachable!(),
    };
    found * 1000 + pair.1.0
}

#[test]
fn a_closure_owns_the_part_that_it_moves_and_no_other() {
    assert_cases_match_body!(moved_parts, 4);
}

#[device]
struct Gains {
    low: i32,
    high: i32,
}

#[device]
fn gains(x: i32) -> &'static Gains {
    if x < 0 { &Gains { high: 2, low: 1 } } else { &Gains { low: 3, ..Gains { low: 0, high: 4 } } }
}

#[device]
fn rows() -> &'static [&'static [i32]] {
    &[&[1, 2], &[3]]
}

#[device]
fn choose(slot: &mut &i32) {
    *slot = &5;
}

#[device]
const fn cube(x: i32) -> i32 {
    x * x * x
}

#[device]
fn worked_out() -> &'static i32 {
    &const { cube(3) }
}

#[kernel]
fn borrowed_constants(case: u32, x: i32) -> i32 {
    let mut slot = &x;
    match case {
        0 => slot = &gains(x).high,
        1 => slot = &rows()[(x & 1) as usize][0],
        2 => choose(&mut slot),
        3 => (0..x).for_each(|_| slot = &6),
        4 => slot = worked_out(),
        _ => unreachable!(),
    }
    // Uses the stack that a temporary would have been on.
    gains(-x).low + cube(x) + *slot
}

#[test]
fn a_borrowed_constant_outlives_its_function() {
    assert_cases_match_body!(borrowed_constants, 5);
}
