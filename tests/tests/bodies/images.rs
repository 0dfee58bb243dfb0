//! Programs over pixels.

use kernsmith::{Array, Element, Position, Raw, Result, device, kernel};
use kernsmith_tests::samples::{assert_close, coordinates, vector};

use crate::support::{assert_same, drawn};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Rgb([u8; 3]);

#[kernel]
fn to_hsv(pixel: Rgb) -> (f32, f32, f32) {
    let [r, g, b] = pixel.0.map(|channel| channel as f32 / 255.0);
    let (high, low) = (r.max(g).max(b), r.min(g).min(b));
    let chroma = high - low;
    let sector = if chroma == 0.0 {
        0.0
    } else if high == r {
        ((g - b) / chroma).rem_euclid(6.0)
    } else if high == g {
        (b - r) / chroma + 2.0
    } else {
        (r - g) / chroma + 4.0
    };
    (60.0 * sector, if high > 0.0 { chroma / high } else { 0.0 }, high)
}

#[kernel]
fn from_hsv(hue: f32, saturation: f32, value: f32) -> Rgb {
    let c = value * saturation;
    let x = c * (1.0 - ((hue / 60.0) % 2.0 - 1.0).abs());
    let (r, g, b) = match hue as u32 {
        0..60 => (c, x, 0.0),
        60..120 => (x, c, 0.0),
        120..=179 => (0.0, c, x),
        180..=239 => (0.0, x, c),
        240..300 => (x, 0.0, c),
        300.. => (c, 0.0, x),
    };
    let byte = |part: f32| ((part + value - c) * 255.0).round().clamp(0.0, 255.0) as u8;
    Rgb([byte(r), byte(g), byte(b)])
}

#[test]
fn colours_survive_a_round_trip() -> Result<()> {
    assert_close(&to_hsv(&vector(&[Rgb([0, 255, 255]), Rgb([9; 3])]))?.0, [180.0, 0.0]);
    let (pixels, values) = drawn(1, 3000, |rng| Rgb([rng.u8(..), rng.u8(..), rng.u8(..)]));
    let (hue, saturation, value) = to_hsv(&pixels)?;
    assert_same(&from_hsv(&hue, &saturation, &value)?, values);
    Ok(())
}

#[device]
fn clamped<T: Element>(image: &Raw<T, 2>, y: isize, x: isize) -> T {
    let [height, width] = image.shape();
    image[[y.clamp(0, height as isize - 1) as usize, x.clamp(0, width as isize - 1) as usize]]
}

#[kernel]
fn bilinear(image: &Raw<f32, 2>, y: f32, x: f32) -> f32 {
    let lerp = |a, b, t| a + (b - a) * t;
    let (top, left) = (y.floor() as isize, x.floor() as isize);
    let along = |row| lerp(clamped(image, row, left), clamped(image, row, left + 1), x - x.floor());
    lerp(along(top), along(top + 1), y - y.floor())
}

#[test]
fn sampling_a_plane_is_exact() -> Result<()> {
    let plane = Vec::from_iter(coordinates([5, 7]).map(|[y, x]| (10 * y + x) as f32));
    let image = Array::from_slice(&plane, [5, 7])?;
    let (y, x) = (vector(&[0.5, 3.25, -2.0]), vector(&[0.5, 5.75, 9.5]));
    assert_close(&bilinear(&image, &y, &x)?, [5.5, 38.25, 6.0]);
    Ok(())
}

#[rustfmt::skip]
const MEDIAN_OF_NINE: [(usize, usize); 19] = [
    (1, 2), (4, 5), (7, 8), (0, 1), (3, 4), (6, 7), (1, 2), (4, 5), (7, 8), (0, 3),
    (5, 8), (4, 7), (3, 6), (1, 4), (2, 5), (4, 7), (4, 2), (6, 4), (4, 2),
];

#[kernel]
fn median(image: &Raw<u8, 2>, at: Position) -> u8 {
    let mut window = [0; 9];
    let mut k = 0;
    for dy in -1..=1 {
        for dx in -1..=1 {
            window[k] = clamped(image, at.axis(0) as isize + dy, at.axis(1) as isize + dx);
            k += 1;
        }
    }
    for &(i, j) in &MEDIAN_OF_NINE {
        (window[i], window[j]) = (window[i].min(window[j]), std::cmp::max(window[i], window[j]));
    }
    window[4]
}

#[test]
fn a_sorting_network_finds_the_median() -> Result<()> {
    let (flat, pixels) = drawn(2, 19 * 23, |rng| rng.u8(..));
    let expected = coordinates([19, 23]).map(|[y, x]| {
        let near = |at: usize, step: usize, len: usize| (at + step).saturating_sub(1).min(len - 1);
        let pixel = |[dy, dx]: [usize; 2]| pixels[near(y, dy, 19) * 23 + near(x, dx, 23)];
        let mut window = Vec::from_iter(coordinates([3, 3]).map(pixel));
        window.sort_unstable();
        window[4]
    });
    assert_same(&median::over([19, 23], flat.reshape([19, 23])?)?, expected);
    Ok(())
}

#[kernel]
fn life(world: &Raw<bool, 2>, alive: bool, at: Position) -> bool {
    let [height, width] = world.shape();
    let around = (0..3)
        .flat_map(|dy| (0..3).map(move |dx| (dy, dx)))
        .filter(|&offset| offset != (1, 1))
        .map(|(dy, dx)| [at.axis(0) + height + dy - 1, at.axis(1) + width + dx - 1])
        .filter(|&[y, x]| world[[y % height, x % width]])
        .count();
    matches!((alive, around), (true, 2) | (_, 3))
}

#[test]
fn a_glider_goes_round_the_torus() -> Result<()> {
    let glider = [[0, 1], [1, 2], [2, 0], [2, 1], [2, 2]];
    let cells =
        |shift| coordinates([6, 6]).map(move |at| glider.contains(&at.map(|k| (k + shift) % 6)));
    let mut world = Array::from_slice(&Vec::from_iter(cells(0)), [6, 6])?;
    for _ in 0..20 {
        world = life(&world, &world)?;
    }
    assert_same(&world, cells(1));
    Ok(())
}
