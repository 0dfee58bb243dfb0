//! Kernels that take windows, against `scipy.ndimage` and against the borders' definitions.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Border, Element, Error, Position, Window, kernel};
use kernsmith_tests::forcing::force;
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates};

// The first three weigh each neighbour by its place in C order, counted from one.

#[kernel]
fn line(u: &Window<i32, 1, 3>) -> i32 {
    let mut total = 0;
    for k in -3..=3 {
        total += (k as i32 + 4) * u[[k]];
    }
    total
}

#[kernel]
fn plane(u: &Window<i32, 2, 3>, weights: &[i32]) -> i32 {
    (0..49).map(|k| weights[k] * u[[k as isize / 7 - 3, k as isize % 7 - 3]]).sum()
}

#[kernel]
fn space(u: &Window<i32, 3>) -> i32 {
    (0..27).map(|k| (k as i32 + 1) * u[[k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1]]).sum()
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Colour {
    channels: [u8; 3],
}

#[kernel]
fn mixed(
    bytes: &Window<u8, 2, 2>,
    scale: u64,
    colours: &Window<Colour, 1>,
    wide: &Window<u64, 2>,
    at: Position,
    total: &mut u64,
) -> u8 {
    *total += scale * wide[[1, -1]] + u64::from(colours[[1]].channels[2]) + at.linear() as u64;
    bytes[[-2, 1]] ^ bytes[[1, 2]] ^ bytes[[2, -2]] ^ colours[[-1]].channels[0]
}

#[kernel]
fn reach(u: &Window<i32, 1>, offset: i32) -> i32 {
    u[[offset as isize]]
}

fn borders<T>(constant: T) -> [Border<T>; 5] {
    [Border::Constant(constant), Border::Nearest, Border::Reflect, Border::Mirror, Border::Wrap]
}

/// An array with a border, and what lies at any coordinates around it.
struct Padded<T> {
    array: Arranged<T>,
    shape: Vec<usize>,
    border: Border<T>,
}

impl<T: Element + PartialEq + std::fmt::Debug> Padded<T> {
    fn random(rng: &mut Rng, shape: &[usize], draw: fn(&mut Rng) -> T) -> Self {
        let border = borders(draw(rng))[rng.usize(..5)];
        let arrangement =
            if rng.bool() { Arrangement::dense(shape, 0) } else { Arrangement::random(rng, shape) };
        Self { array: Arranged::new(arrangement, || draw(rng)), shape: shape.to_vec(), border }
    }

    fn window(&self) -> kernsmith::Bordered<'_, T> {
        self.array.view().window(self.border)
    }

    /// `at` is in the loop, whose first axes this array may lack.
    fn near(&self, at: &[usize], offset: &[isize]) -> T {
        let mut at = at[at.len() - self.shape.len()..].to_vec();
        let axes = at.iter_mut().zip(&self.shape).rev();
        for ((at, &extent), offset) in axes.zip(offset.iter().rev()) {
            let (k, n) = (*at as isize + offset, extent as isize);
            let fold = |period: isize, last: isize| {
                let k = k.rem_euclid(period.max(1));
                if k < n { k } else { last - k }
            };
            *at = match self.border {
                Border::Constant(value) if !(0..n).contains(&k) => return value,
                Border::Constant(_) | Border::Nearest => k.clamp(0, n - 1),
                Border::Reflect => fold(2 * n, 2 * n - 1),
                Border::Mirror => fold(2 * n - 2, 2 * n - 2),
                Border::Wrap => k.rem_euclid(n),
            } as usize;
        }
        self.array.at(&at)
    }
}

/// Up to two axes of batch, then `dims` whose extents lie around the sides of tiles.
fn shape(rng: &mut Rng, dims: usize) -> Vec<usize> {
    let mut shape = Vec::new();
    let mut room = 5000;
    for _ in 0..dims + rng.usize(..3) {
        let extent = [1, 2, 3, 8, 9, 16, 31, 64, 129, 2048, 2100][rng.usize(..11)].min(room);
        shape.insert(0, extent);
        room /= extent;
    }
    shape
}

fn weigh(dims: usize, u: kernsmith::Bordered<'_, i32>, is_strided: bool) -> Vec<i32> {
    let dense = Array::from_slice(&Vec::from_iter(1..=49), [49]).unwrap();
    let backwards = Array::from_slice(&Vec::from_iter((1..=49).rev()), [49]).unwrap();
    let strided = backwards.slice(kernsmith::s![..;-1]).unwrap();
    let sums = match dims {
        1 => line(u),
        2 => plane(u, if is_strided { strided } else { dense.view() }),
        _ => space(u),
    };
    sums.unwrap().to_vec().unwrap()
}

#[test]
fn every_border_and_rank_agrees_with_scipy() {
    let lines = include_str!("scipy_windows.txt").lines();
    for (line, border) in lines.zip(borders(7).into_iter().cycle()) {
        let [mode, shape, expected] = line.split('|').collect::<Vec<_>>()[..] else { panic!() };
        assert!(format!("{border:?}").to_lowercase().starts_with(mode.trim()));
        let numbers =
            |text: &str| Vec::from_iter(text.split_whitespace().map(|n| n.parse::<i32>().unwrap()));
        let shape = Vec::from_iter(numbers(shape).into_iter().map(|extent| extent as usize));
        let x = Vec::from_iter((1..=shape.iter().product::<usize>() as i32).map(|k| k * k));
        let x = Array::from_slice(&x, &shape).unwrap();
        assert_eq!(weigh(shape.len(), x.window(border), false), numbers(expected), "{line}");
    }
}

#[test]
fn windows_of_any_layout_match_the_definitions() {
    force(Entry::Stencil, 60, |rng| {
        let dims = rng.usize(1..=3);
        let (shape, radius) = (shape(rng, dims), if dims == 3 { 1 } else { 3 });
        let u = Padded::random(rng, &shape, |rng| rng.i32(-1000..1000));
        let offsets = coordinates(&vec![2 * radius + 1; dims])
            .map(|at| Vec::from_iter(at.iter().map(|&k| k as isize - radius as isize)))
            .collect::<Vec<_>>();
        let expected = coordinates(&shape).map(|at| {
            offsets.iter().zip(1..).map(|(by, weight)| weight * u.near(&at, by)).sum::<i32>()
        });
        let found = weigh(dims, u.window(), rng.bool());
        assert!(found.into_iter().eq(expected), "{shape:?}, {:?}", u.border);
    });
}

#[test]
fn several_windows_meet_with_plain_operands() {
    force(Entry::Stencil, 40, |rng| {
        let shape = shape(rng, 2);
        let last = |count: usize| &shape[shape.len() - count..];
        let bytes = Padded::random(rng, &shape, |rng| rng.u8(..));
        let colour = |rng: &mut Rng| Colour { channels: [rng.u8(..), rng.u8(..), rng.u8(..)] };
        let colours = Padded::random(rng, last(1), colour);
        let wide = Padded::random(rng, last(2), |rng| rng.u64(..1 << 40));
        let scale = Padded::random(rng, last(1), |rng| rng.u64(..1000));
        let mut total = Arranged::new(Arrangement::random(rng, &shape), || rng.u64(..1000));
        let mut out = Arranged::new(Arrangement::random(rng, &shape), || rng.u8(..));
        let (windows, scales) =
            ((bytes.window(), colours.window(), wide.window()), scale.array.view());
        mixed::into(windows.0, scales, windows.1, windows.2, total.view_mut(), out.view_mut())
            .unwrap();

        for (linear, at) in coordinates(&shape).enumerate() {
            let product = scale.near(&at, &[]) * wide.near(&at, &[1, -1]);
            let blue = u64::from(colours.near(&at, &[1]).channels[2]);
            total.expect(&at, total.at(&at) + product + blue + linear as u64);
            let around = [[-2, 1], [1, 2], [2, -2]].map(|by| bytes.near(&at, &by));
            out.expect(&at, around.iter().fold(colours.near(&at, &[-1]).channels[0], |a, b| a ^ b));
        }
        total.check(|| format!("{shape:?}"));
        out.check(|| format!("{shape:?}"));
    });
}

#[test]
fn an_offset_beyond_the_radius_panics_and_the_next_call_works() {
    let u = Array::from_slice(&[1, 2, 3], [3]).unwrap();
    for offset in [2, -2, i32::MIN] {
        let error = reach(u.window(Border::Wrap), offset).unwrap().to_vec().unwrap_err();
        assert!(matches!(error, Error::KernelPanicked { .. }), "{error}");
        assert!(error.to_string().ends_with("offset beyond the window's radius"), "{error}");
    }
    assert_eq!(reach(u.window(Border::Wrap), -1).unwrap().to_vec().unwrap(), [3, 1, 2]);
}

#[test]
fn a_window_stretches_only_along_the_batch() {
    let (one, offsets) = (Array::from_slice(&[5], [1]).unwrap(), Array::zeros([2, 3]).unwrap());
    let error = reach(one.window(Border::Nearest), &offsets).unwrap_err().to_string();
    assert!(error.starts_with("reach: the window `u` spans 1 "), "{error}");
    assert!(error.ends_with("shape [1], and the loop [2, 3]"), "{error}");
    assert!(matches!(space(offsets.window(Border::Wrap)), Err(Error::WindowShape { dims: 3, .. })));

    let stretched = reach::over([2, 1], one.window(Border::Constant(9)), 1).unwrap();
    assert_eq!(stretched.to_vec().unwrap(), [9, 9]);
    let empty = Array::zeros([4, 0]).unwrap();
    assert_eq!(line(empty.window(Border::Mirror)).unwrap().shape(), [4, 0]);
}
