//! `Rng`, in kernels and outside them.

use kernsmith::{Array, Position, Result, Rng, bf16, f16, kernel};

#[kernel]
fn word(seed: u64, stream: u64, block: u64, at: Position) -> u32 {
    let mut rng = Rng::at_block(seed, stream, block);
    (0..=at.linear()).fold(0, |_, _| rng.next_u32())
}

#[kernel]
fn one_of_each(at: Position) -> (f16, bf16, f32, f64, u64, f32, f64) {
    let mut rng = Rng::new(7, at.linear() as u64);
    let uniforms = (rng.uniform(), rng.uniform(), rng.uniform(), rng.uniform());
    (uniforms.0, uniforms.1, uniforms.2, uniforms.3, rng.below(3 << 62), rng.normal(), rng.normal())
}

#[test]
fn the_words_are_those_that_random123_publishes() -> Result<()> {
    let vectors = [
        (0, 0, 0, [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
        (!0, !0, !0, [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
        (
            0x299f31d0_a4093822,
            0x03707344_13198a2e,
            0x85a308d3_243f6a88,
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
        ),
    ];
    for (seed, stream, block, words) in vectors {
        let mut rng = Rng::at_block(seed, stream, block);
        assert_eq!([(); 4].map(|()| rng.next_u32()), words);
        // The block before it runs on into this one.
        let drawn: Array<u32> = word::over([8], seed, stream, block.wrapping_sub(1))?;
        assert_eq!(drawn.to_vec()?[4..], words);
    }
    assert_eq!(Rng::new(0, 0).next_u64(), 0xe169c58d_6627e8d5);
    Ok(())
}

#[test]
fn a_kernel_draws_what_plain_rust_does() -> Result<()> {
    const LEN: usize = 500;
    let (a, b, c, d, e, f, g) = one_of_each::over([LEN])?;
    let (a, b, c, d, e) = (a.to_vec()?, b.to_vec()?, c.to_vec()?, d.to_vec()?, e.to_vec()?);
    let (f, g) = (f.to_vec()?, g.to_vec()?);
    for k in 0..LEN {
        let own = one_of_each::body(Position::new(k, &[LEN]));
        assert_eq!((a[k], b[k], c[k], d[k], e[k]), (own.0, own.1, own.2, own.3, own.4));
        assert!((f[k] - own.5).abs() < 1e-5 && (g[k] - own.6).abs() < 1e-13);
    }
    Ok(())
}
