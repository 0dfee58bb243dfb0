//! `#[derive(Element)]` structs, as array elements and as scalars.

use kernsmith::__private::testing::{Entry, Forced, with_forced};
use kernsmith::{Array, Element, Result, elementwise, reduction, s};
use kernsmith_tests::forcing::force;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Particle {
    position: [f32; 2],
    id: u16,
    flags: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, align(16))]
struct Range(i64, i64);

#[elementwise(
    "P p, scalar Particle step -> P q",
    "q = p.moved(step)",
    types(P = [Particle]),
    preamble = "
        #define AXES 2
        struct Particle {
            static constexpr int axes = AXES;
            float position[AXES];
            unsigned short id;
            unsigned char flags[2];

            __device__ Particle moved(const Particle& by) const {
                Particle next = *this;
                for (int k = 0; k < axes; ++k) next.position[k] += by.position[k];
                next.flags[1] |= by.flags[1];
                return next;
            }
        };"
)]
fn advance();

#[elementwise(
    "Particle p -> Particle q",
    "q = p",
    preamble = "struct Particle { float position[2]; unsigned short id; unsigned char flags[2]; };"
)]
fn copy();

reduction! {
    fn range("i64 x -> Range r", map = "Range{x, x}", reduce = "Range{min(a.low, b.low), max(a.high, b.high)}",
        preamble = "struct alignas(16) Range { long long low, high; };");
}

#[test]
fn a_struct_is_an_element_and_a_scalar() -> Result<()> {
    let particle = |id: u16| Particle { position: [id.into(), 0.5], id, flags: [id as u8, 1] };
    let particles: Vec<_> = (0..1000).map(particle).collect();
    let step = Particle { position: [0.25, -1.0], id: 7, flags: [9, 2] };
    let moved = |p: &Particle| Particle {
        position: [p.position[0] + 0.25, -0.5],
        flags: [p.flags[0], 3],
        ..*p
    };

    let array = Array::from_slice(&particles, [40, 25])?;
    assert_eq!(advance(&array, step)?.to_vec()?, particles.iter().map(moved).collect::<Vec<_>>());
    let transposed = (0..1000).map(|k| moved(&particles[k % 40 * 25 + k / 40]));
    assert_eq!(advance(array.t(), step)?.to_vec()?, transposed.collect::<Vec<_>>());
    Ok(())
}

#[test]
fn structs_whose_size_is_no_power_of_two_pass_through_tiles() {
    let particle = |id: usize| Particle { position: [0.0, 1.0], id: id as u16, flags: [3, 0] };
    force(Entry::Tiled, 20, |rng| {
        let (rows, columns, skipped) = (rng.usize(2..90), rng.usize(2..90), rng.usize(0..3));
        let particles: Vec<_> = (0..rows * columns).map(particle).collect();
        let input = Array::from_slice(&particles, [columns, rows]).unwrap();
        let blank = particle(65_535);
        let mut output = Array::full([rows, skipped + columns], blank).unwrap();
        copy::into(input.t(), output.slice_mut(s![.., skipped..]).unwrap()).unwrap();

        let row = |row| {
            let written = (0..columns).map(move |column| particle(column * rows + row));
            std::iter::repeat_n(blank, skipped).chain(written)
        };
        assert!(output.to_vec().unwrap().into_iter().eq((0..rows).flat_map(row)));
    });
}

#[test]
fn a_struct_is_an_accumulator_and_a_result() -> Result<()> {
    let x = Array::from_slice(&[3, -1, 4, 1, 5, 9], [2, 3])?;
    assert_eq!(range(&x, 1)?.to_vec()?, [Range(-1, 4), Range(1, 9)]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Triple {
    parts: [i64; 3],
}

#[elementwise(
    "Triple t -> i64 y",
    "y = t.parts[2]",
    preamble = "struct Triple { long long parts[3]; };"
)]
fn last_part();

reduction! {
    fn weigh("Triple t, i64 w -> i64 y", map = "t.parts[2] * w", reduce = "a + b", identity = "0",
        preamble = "struct Triple { long long parts[3]; };");
}

/// Packs, tiles and panels cannot hold these elements, so their entry points are not compiled for them.
#[test]
fn no_schedule_is_given_elements_that_it_cannot_take() -> Result<()> {
    let triples = Vec::from_iter((0..64 * 64).map(|k| Triple { parts: [-1, -1, k % 64] }));
    let x = Array::from_slice(&triples, [64, 64, 1])?;
    let (row, matrix) = (Array::full([64, 1], 2i64)?, Array::full([64, 64], 2i64)?);
    for &entry in Entry::ALL {
        with_forced(Forced { entry: Some(entry), ..Forced::default() }, || {
            let parts = last_part(&x).unwrap().to_vec().unwrap();
            assert!(parts.into_iter().eq((0..64 * 64).map(|k| k % 64)), "{entry:?}");
            for weights in [&row, &matrix] {
                let sums = weigh(&x, weights, 1).unwrap().to_vec().unwrap();
                assert_eq!(sums, vec![63 * 64; weights.len()], "{entry:?}");
            }
        });
    }
    Ok(())
}
