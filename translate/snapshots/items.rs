use std::ops::Mul;

use kernsmith::{Element, device, kernel};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Colour {
    red: f32,
    green: f32,
}

#[device]
impl Mul<f32> for Colour {
    type Output = Self;

    fn mul(self, gain: f32) -> Self {
        Self { red: self.red * gain, ..self }
    }
}

const fn square(k: usize) -> f32 {
    (k * k) as f32
}

const GAINS: [f32; 4] = [square(0), square(1), square(2), square(3)];

#[kernel]
fn graded(colour: Colour, level: u8) -> Colour {
    let gain = GAINS[level as usize % 4];
    let scale = |by: f32| colour * (gain * by);
    scale(0.5)
}
