//! Checks each transform against the offsets of the elements, listed one by one.

use fastrand::Rng;

use super::{Layout, Slice, SliceElem};

/// Runs `check` on seeded layouts: permuted, stepped, reversed and broadcast ones among them.
fn for_random_layouts(mut check: impl FnMut(Layout, &mut Rng)) {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let shape: Vec<_> = (0..rng.usize(..5)).map(|_| rng.usize(..9).div_ceil(2)).collect();
        let mut strides = Layout::contiguous("test", &shape).unwrap().strides().to_vec();
        for axis in 0..shape.len() {
            match rng.u8(..10) {
                0 => strides[axis] = rng.isize(-9..9),
                1 => strides[..=axis].iter_mut().for_each(|stride| *stride *= 2),
                2 => strides.iter_mut().for_each(|stride| *stride *= -1),
                _ => {}
            }
        }
        check(Layout::new("test", &shape, &strides).unwrap(), &mut rng);
    }
}

/// Every sum of one offset from each axis, in C order.
fn sums(axes: impl Iterator<Item = Vec<isize>>) -> Vec<isize> {
    axes.fold(vec![0], |sums, axis| {
        sums.iter().flat_map(|sum| axis.iter().map(move |offset| sum + offset)).collect()
    })
}

fn along((extent, stride): (usize, isize)) -> Vec<isize> {
    (0..extent as isize).map(|index| index * stride).collect()
}

fn offsets(layout: &Layout) -> Vec<isize> {
    let offsets = sums(layout.axes().map(along));
    assert_eq!(offsets.len(), layout.len(), "{layout:?}");
    offsets
}

#[test]
fn contiguous_means_that_element_k_is_at_offset_k() {
    for_random_layouts(|layout, _| {
        let expected = offsets(&layout).into_iter().eq(0..layout.len() as isize);
        assert_eq!(layout.is_contiguous(), expected, "{layout:?}");
    });
}

#[test]
fn an_overlap_is_never_missed_nor_seen_in_a_transposed_array() {
    for_random_layouts(|layout, _| {
        let distinct = std::collections::BTreeSet::from_iter(offsets(&layout)).len();
        assert!(layout.may_overlap() || distinct == layout.len(), "{layout:?}");
        assert!(!(layout.is_contiguous() && layout.transposed().may_overlap()), "{layout:?}");
    });
}

#[test]
fn a_slice_takes_the_listed_indices() {
    for_random_layouts(|layout, rng| {
        let (mut entries, mut taken) = (Vec::new(), Vec::new());
        for axis in layout.axes() {
            let (start, end) = (rng.usize(..=axis.0), rng.usize(..=axis.0));
            let step = rng.isize(1..4) * if rng.bool() { 1 } else { -1 };
            let mut kept = along(axis)[start..end.max(start)].to_vec();
            if step < 0 {
                kept.reverse();
            }
            if start < axis.0 && rng.u8(..4) == 0 {
                entries.push(SliceElem::Index(start as isize - axis.0 as isize));
                taken.push(vec![along(axis)[start]]);
            } else {
                entries.push(Slice::from(start..end).step_by(step).into());
                taken.push(kept.into_iter().step_by(step.unsigned_abs()).collect());
            }
        }
        entries.insert(rng.usize(..=entries.len()), SliceElem::NewAxis);
        let (sliced, first) = layout.sliced(&entries).unwrap();
        let found: Vec<_> = offsets(&sliced).iter().map(|offset| first + offset).collect();
        assert_eq!(found, sums(taken.into_iter()), "{layout:?} {entries:?}");
    });
}

#[test]
fn reshape_succeeds_exactly_where_some_strides_would_do() {
    for_random_layouts(|layout, rng| {
        let (mut shape, mut rest) = (Vec::new(), layout.len());
        for _ in 0..rng.usize(..4) {
            let extent = rng.choice(Vec::from_iter((1..7).filter(|k| rest % k == 0))).unwrap();
            shape.push(extent);
            rest /= extent;
        }
        shape.insert(rng.usize(..=shape.len()), rest);

        // An axis's stride can only be the offset of its second element.
        let expected = offsets(&layout);
        let positions = Layout::contiguous("test", &shape).unwrap();
        let stride = |&position: &isize| expected.get(position as usize).copied().unwrap_or(0);
        let strides: Vec<_> = positions.strides().iter().map(stride).collect();
        let is_possible = offsets(&Layout::new("test", &shape, &strides).unwrap()) == expected;

        let found = layout.reshaped(&shape).ok().map(|reshaped| offsets(&reshaped));
        assert_eq!(found, is_possible.then_some(expected), "{layout:?} as {shape:?}");
    });
}

#[test]
fn axes_can_be_permuted_inserted_and_stretched() {
    for_random_layouts(|layout, rng| {
        let mut axes: Vec<_> = layout.axes().map(along).collect();
        let mut order = Vec::from_iter(0..layout.rank());
        rng.shuffle(&mut order);
        let permuted = sums(order.iter().map(|&axis| axes[axis].clone()));
        assert_eq!(offsets(&layout.permuted(&order).unwrap()), permuted);
        assert_eq!(offsets(&layout.transposed()), sums(axes.iter().rev().cloned()));

        let position = rng.usize(..=layout.rank());
        axes.insert(position, vec![0; 3]);
        axes.insert(0, vec![0; 2]);
        let shape: Vec<_> = axes.iter().map(Vec::len).collect();
        let stretched = layout.with_axis(position).unwrap().broadcast("test", &shape).unwrap();
        assert_eq!(offsets(&stretched), sums(axes.into_iter()));
    });
}

#[test]
fn extreme_values_are_errors_or_right_but_never_overflow() {
    assert!(Layout::contiguous("test", &[usize::MAX]).is_err());
    assert!(Layout::contiguous("test", &[0, 1 << 40, 1 << 40]).is_err());
    assert!(Layout::new("test", &[3], &[isize::MAX]).is_err());
    assert!(Layout::new("test", &[2], &[isize::MIN]).is_err());
    assert!(Layout::contiguous("test", &[1; super::MAX_RANK]).unwrap().with_axis(0).is_err());

    let layout = Layout::new("test", &[5], &[1 << 40]).unwrap();
    for (step, first) in [(isize::MAX, 0), (isize::MIN, 4 << 40)] {
        let (sliced, offset) = layout.sliced(&crate::s![..;step]).unwrap();
        assert_eq!((sliced.shape(), offset), (&[1][..], first));
    }
    assert!(layout.sliced(&crate::s![isize::MIN]).is_err());
    assert!(layout.sliced(&crate::s![..=isize::MAX]).is_err());
}
