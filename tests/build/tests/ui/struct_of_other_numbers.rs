#![deny(deprecated)]

use kernsmith::{Complex, Element, bf16, f16};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Inner([u16; 2]);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Outer {
    a: i32,
    nested: Inner,
    halves: [bf16; 2],
    same_halves: [f16; 2],
    same_complex: Complex<f32>,
    same_text: [u8; 4],
    either: u32,
}

#[kernsmith::elementwise("Outer x -> f32 y", "y = x.a", preamble = "
    struct Inner { short v[2]; };
    struct Outer {
        float a;
        Inner nested;
        float16 halves[2], same_halves[2];
        complex<float> same_complex;
        char same_text[4];
        union { float as_float; unsigned either; };
    };")]
fn first();

fn main() {}
