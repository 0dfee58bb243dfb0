//! Renders a scene of distance functions, with soft shadows and reflections, in one kernel.
//!
//! Everything that the GPU runs is ordinary Rust. Usage: `ray_marcher [OUTPUT.png]`

use std::f32::consts::TAU;
use std::fs::File;
use std::io::BufWriter;
use std::ops::{Add, Mul, Sub};
use std::time::Instant;

use kernsmith::{Device, Element, Position, device, kernel};

const WIDTH: usize = 960;
const HEIGHT: usize = 540;

const EYE: Vec3 = vec3(3.3, 2.5, 5.5);
const TARGET: Vec3 = vec3(0.0, 0.75, 0.0);
const UP: Vec3 = vec3(0.0, 1.0, 0.0);
const TO_SUN: Vec3 = vec3(-0.64, 0.6, 0.48);
const SUNLIGHT: Vec3 = vec3(2.6, 2.1, 1.6);
const SKYLIGHT: Vec3 = vec3(0.25, 0.35, 0.55);
const HORIZON: f32 = 60.0;

/// A point, a direction or a colour.
#[device]
#[derive(Clone, Copy)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[device]
const fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}

#[device]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        vec3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[device]
impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

#[device]
impl Mul for Vec3 {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        vec3(self.x * other.x, self.y * other.y, self.z * other.z)
    }
}

#[device]
impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}

#[device]
impl Vec3 {
    fn splat(value: f32) -> Self {
        vec3(value, value, value)
    }

    fn map(self, f: impl Fn(f32) -> f32) -> Self {
        vec3(f(self.x), f(self.y), f(self.z))
    }

    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, Self { x, y, z }: Self) -> Self {
        vec3(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    fn unit(self) -> Self {
        self * self.length().recip()
    }

    fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

#[device]
#[derive(Clone, Copy)]
enum Material {
    Tiles,
    Lacquer,
    Gold,
    Chrome,
}

#[device]
impl Material {
    /// The colour at `p` under white light, and the tint of a reflection seen head on.
    fn colours(self, p: Vec3) -> (Vec3, Vec3) {
        match self {
            Self::Tiles => {
                let is_light = (p.x.floor() + p.z.floor()).rem_euclid(2.0) == 0.0;
                (Vec3::splat(if is_light { 0.3 } else { 0.09 }), Vec3::splat(0.03))
            }
            Self::Lacquer => (vec3(0.5, 0.02, 0.012), Vec3::splat(0.04)),
            Self::Gold => (vec3(0.12, 0.07, 0.01), vec3(0.85, 0.55, 0.18)),
            Self::Chrome => (Vec3::splat(0.02), Vec3::splat(0.8)),
        }
    }
}

/// The distance from `p` to a cube with rounded edges, hollowed out by a ball.
#[device]
fn cage(p: Vec3) -> f32 {
    const BEVEL: f32 = 0.1;
    let cube = p.map(|part| (part.abs() - 0.8).max(0.0)).length() - BEVEL;
    let hollow = 1.12 - p.length();
    cube.max(hollow) + (BEVEL - (cube - hollow).abs()).max(0.0).powi(2) / (4.0 * BEVEL)
}

/// The distance from `p` to an upright ring.
#[device]
fn ring(p: Vec3) -> f32 {
    let from_circle = Vec3 { z: 0.0, ..p }.length() - 0.75;
    vec3(from_circle, p.z, 0.0).length() - 0.22
}

/// The scene: how far the nearest surface is from `p`, and what it is made of.
#[device]
fn nearest(p: Vec3) -> (f32, Material) {
    let shapes = [
        (cage(p - vec3(0.0, 0.9, 0.0)), Material::Lacquer),
        (ring(p - vec3(-2.5, 0.97, 0.6)), Material::Gold),
        ((p - vec3(0.0, 0.9, 0.0)).length() - 0.5, Material::Gold),
        ((p - vec3(2.2, 0.7, -0.5)).length() - 0.7, Material::Chrome),
    ];
    shapes.into_iter().fold((p.y, Material::Tiles), |a, b| if b.0 < a.0 { b } else { a })
}

#[device]
fn normal(p: Vec3) -> Vec3 {
    let slope = |step: Vec3| nearest(p + step * 1e-3).0 - nearest(p - step * 1e-3).0;
    vec3(slope(vec3(1.0, 0.0, 0.0)), slope(UP), slope(vec3(0.0, 0.0, 1.0))).unit()
}

/// How far a ray goes before it hits something, and what that is made of.
#[device]
fn march(origin: Vec3, direction: Vec3) -> Option<(f32, Material)> {
    let mut travelled = 0.0;
    while travelled < HORIZON {
        let (gap, material) = nearest(origin + direction * travelled);
        if gap < 1e-4 * (1.0 + travelled) {
            return Some((travelled, material));
        }
        travelled += gap;
    }
    None
}

/// The share of the sun that `p` sees. A ray that only just clears a shape is in its penumbra.
#[device]
fn sunshine(p: Vec3) -> f32 {
    let (mut share, mut travelled) = (1.0f32, 0.02);
    while travelled < 8.0 && share > 0.0 {
        let (gap, _) = nearest(p + TO_SUN * travelled);
        share = share.min(12.0 * gap / travelled);
        travelled += gap.clamp(0.02, 0.25);
    }
    share.max(0.0)
}

/// The share of the sky that `p` sees, judged by the room above it.
#[device]
fn openness(p: Vec3, normal: Vec3) -> f32 {
    let room = |height: f32| (nearest(p + normal * height).0 / height).max(0.0);
    (1..=5).map(|k| room(0.15 * k as f32)).sum::<f32>() / 5.0
}

#[device]
fn sky(direction: Vec3) -> Vec3 {
    let glow = direction.dot(TO_SUN).max(0.0).powi(200);
    let height = (7.0 * direction.y.max(0.0)).tanh();
    vec3(1.1, 0.8, 0.6).mix(vec3(0.13, 0.32, 0.7), height) + SUNLIGHT * (8.0 * glow)
}

/// The light that arrives along a ray, by way of up to three surfaces.
#[device]
fn trace(mut origin: Vec3, mut direction: Vec3) -> Vec3 {
    let (mut light, mut tint) = (Vec3::splat(0.0), Vec3::splat(1.0));
    for _ in 0..3 {
        let Some((distance, material)) = march(origin, direction) else { break };
        let p = origin + direction * distance;
        let (normal, (colour, mirror)) = (normal(p), material.colours(p));
        let facing = -direction.dot(normal);
        let mirror = mirror.mix(Vec3::splat(0.6), (1.0 - facing).powi(6));

        let direct = SUNLIGHT * (normal.dot(TO_SUN).max(0.0) * sunshine(p + normal * 0.02));
        let lit = colour * (direct + SKYLIGHT * openness(p, normal));
        let haze = 1.0 - (-(2.5 * distance / HORIZON).powi(2)).exp();
        light = light + tint * lit.mix(sky(direction), haze);

        tint = tint * mirror * (1.0 - haze);
        (origin, direction) = (p + normal * 0.01, direction + normal * (2.0 * facing));
    }
    light + tint * sky(direction)
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Pixel([u8; 3]);

#[kernel(fast_math)]
fn render(samples: u32, at: Position) -> Pixel {
    let forward = (TARGET - EYE).unit();
    let right = forward.cross(UP).unit();
    let up = right.cross(forward);

    let mut light = Vec3::splat(0.0);
    for sample in 0..samples {
        let (dy, dx) = (TAU * (sample as f32 + 0.3) / samples as f32).sin_cos();
        let x = (at.axis(1) as f32 + 0.4 * dx - WIDTH as f32 / 2.0) / HEIGHT as f32;
        let y = (at.axis(0) as f32 + 0.4 * dy - HEIGHT as f32 / 2.0) / HEIGHT as f32;
        light = light + trace(EYE, (forward * 1.6 + right * x - up * y).unit());
    }
    let Vec3 { x, y, z } = light * (1.0 / samples as f32);
    Pixel([x, y, z].map(|value| (255.0 * value.tanh().powf(1.0 / 2.2)).round() as u8))
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).unwrap_or("ray_marcher.png".into());
    let (device, start) = (Device::current()?, Instant::now());
    let pixels = render::over([HEIGHT, WIDTH], 4)?.to_vec()?;
    println!("{WIDTH} × {HEIGHT} pixels on {} in {:.1?}: {path}", device.name(), start.elapsed());

    let file = BufWriter::new(File::create(path)?);
    let mut encoder = png::Encoder::new(file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(pixels.iter().flat_map(|pixel| pixel.0)))?;
    Ok(writer.finish()?)
}
