//! Empty, offset, reversed and impossible shapes.

use kernsmith::{Array, Axes, Compiled, Element, Error, elementwise, f16, reduction, s};

#[elementwise("T x, T y -> T z", "z = x + y", types(T = [u8, f16, f32]))]
fn add();

#[elementwise("f32 x, f32 y -> f32 z", "z = x * y")]
fn multiply();

#[elementwise("raw f32 x -> raw f32 y", "y[i] = x[i]")]
fn by_subscript();

reduction! {
    fn sum("f32 x -> f32 y", reduce = "a + b", identity = "0");

    fn argmax("f32 x -> i64 at", map = "Best{x, _index}", post = "at = a.at", reduce_type = "Best",
        reduce = "b.value > a.value || (b.value == a.value && b.at < a.at) ? b : a",
        preamble = "struct Best { float value; long long at; };");
}

fn counting(shape: &[usize]) -> Array<f32> {
    let values: Vec<_> = (0..shape.iter().product::<usize>()).map(|k| k as f32).collect();
    Array::from_slice(&values, shape).unwrap()
}

/// Checks that the error shows each of `values`, and that the next call works.
#[track_caller]
fn refused<T>(result: kernsmith::Result<T>, values: &[&str]) -> Error {
    let error = result.err().expect("the call succeeded");
    for value in values {
        assert!(error.to_string().contains(value), "{error} does not show {value}");
    }
    assert_eq!(sum(&counting(&[4]), ..).unwrap().item().unwrap(), 6.0);
    error
}

#[test]
fn an_empty_loop_gives_an_empty_array_and_no_launch() {
    let x = counting(&[2, 1, 1, 0]);
    let z = multiply(&x, &x).unwrap();
    assert_eq!((z.shape(), z.to_vec().unwrap()), (&[2, 1, 1, 0][..], vec![]));
    assert_eq!(multiply::explain(&x, &x).unwrap().schedule(), "none");
}

#[test]
fn an_empty_extent_reduces_to_the_identity() {
    let x = counting(&[3, 0]);
    assert_eq!(sum(&x, 1).unwrap().to_vec().unwrap(), [0.0; 3]);
    assert_eq!(sum(&x, ..).unwrap().item().unwrap(), 0.0);
    assert_eq!(sum(&x, 0).unwrap().shape(), [0]);
}

#[test]
fn an_empty_extent_is_an_error_without_an_identity() {
    let x = counting(&[3, 0]);
    assert!(matches!(refused(argmax(&x, 1), &["argmax", "[3, 0]"]), Error::NoIdentity { .. }));
    assert_eq!(argmax(&x, 0).unwrap().shape(), [0]);
}

#[test]
fn values_and_zero_dimensional_arrays_give_a_zero_dimensional_result() {
    let six = multiply(2.0, 3.0).unwrap();
    assert_eq!((six.shape(), six.item().unwrap()), (&[][..], 6.0));
    assert_eq!(multiply(&six, &counting(&[3])).unwrap().to_vec().unwrap(), [0.0, 6.0, 12.0]);
    assert_eq!(sum(&six, ..).unwrap().item().unwrap(), 6.0);
}

#[test]
fn axes_may_be_negative_listed_absent_or_kept() {
    let x = counting(&[2, 3, 2]);
    let of = |axes: Axes| sum(&x, axes).map(|y| (y.shape().to_vec(), y.to_vec().unwrap())).unwrap();
    assert_eq!(of((-1).into()), (vec![2, 3], vec![1.0, 5.0, 9.0, 13.0, 17.0, 21.0]));
    assert_eq!(of([2, 0].into()), (vec![3], vec![14.0, 22.0, 30.0]));
    assert_eq!(of(Axes::from([0, -1]).keepdims()), (vec![1, 3, 1], vec![14.0, 22.0, 30.0]));
    assert_eq!(of(Axes::from(..).keepdims()), (vec![1, 1, 1], vec![66.0]));
    assert_eq!(of([0; 0].into()), (vec![2, 3, 2], x.to_vec().unwrap()));
}

#[test]
fn the_highest_rank_works_with_no_dimensions_merged() {
    let x = counting(&[2; 12]);
    let reversed = |k: usize| (k.reverse_bits() >> (usize::BITS - 12)) as f32;
    let expected: Vec<_> = (0..1 << 12).map(|k| k as f32 * reversed(k)).collect();
    assert!(multiply(&x, x.t()).unwrap().to_vec().unwrap() == expected);
    let sums = sum(&x, [0, 2, 4, 6, 8, 10]).unwrap().to_vec().unwrap();
    assert_eq!([sums[0], sums[63]], [0, 0x555].map(|kept| (32 * 0xaaa + 64 * kept) as f32));
}

fn adds_at_every_offset<T: Element + PartialEq + std::fmt::Debug>(of: fn(u8) -> T)
where
    add: Compiled<(T,)>,
{
    const LEN: usize = 1025;
    let number = |k: usize| (k % 101) as u8;
    let base: Vec<_> = (0..LEN + 16).map(|k| of(number(k))).collect();
    let base = Array::from_slice(&base, [base.len()]).unwrap();
    let together = (0..16).map(|offset| [offset; 3]);
    let apart =
        (0..48).map(|k| std::array::from_fn(|operand| if operand == k / 16 { k % 16 } else { 0 }));
    for [x, y, z] in together.chain(apart).chain([[1, 1, 2]]) {
        let mut out = Array::full([LEN + 32], of(250)).unwrap();
        let part = |from: usize| base.slice(s![from..from + LEN]).unwrap();
        add::into(part(x), part(y), out.slice_mut(s![z..z + LEN]).unwrap()).unwrap();
        let mut expected = vec![of(250); LEN + 32];
        (0..LEN).for_each(|k| expected[z + k] = of(number(x + k) + number(y + k)));
        assert!(out.to_vec().unwrap() == expected, "offsets {x}, {y} and {z}");
    }
}

#[test]
fn operands_at_any_offset_leave_their_neighbours_untouched() {
    adds_at_every_offset(u8::from);
    adds_at_every_offset(f16::from);
    adds_at_every_offset(f32::from);
}

#[test]
fn a_reversed_view_is_read_in_its_own_order() {
    let x = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0], [4]).unwrap();
    let backwards = x.slice(s![..;-1]).unwrap();
    assert_eq!(multiply(backwards, 10.0).unwrap().to_vec().unwrap(), [40.0, 30.0, 20.0, 10.0]);
    assert_eq!(argmax(backwards, 0).unwrap().item().unwrap(), 0);
}

#[test]
fn shapes_that_do_not_broadcast_are_shown() {
    let (matrix, row) = (counting(&[2, 3]), counting(&[4]));
    refused(multiply(&matrix, &row), &["multiply", "`x` is [2, 3]", "`y` is [4]"]);
    refused(multiply::over([5], &row, 1.0, &mut counting(&[5])), &["multiply", "[4]", "[5]"]);
}

#[test]
fn outputs_join_the_broadcast_but_never_stretch() {
    let (mut matrix, mut row) = (counting(&[2, 3]), counting(&[3]));
    multiply::into(&row, 2.0, &mut matrix).unwrap();
    assert_eq!(matrix.to_vec().unwrap(), [0.0, 2.0, 4.0, 0.0, 2.0, 4.0]);
    refused(multiply::into(&matrix, 2.0, &mut row), &["multiply", "`z`", "[3]", "[2, 3]"]);
    refused(sum::into(&matrix, 1, &mut row), &["sum", "`y`", "[3]", "[2]"]);
    assert_eq!(row.to_vec().unwrap(), [0.0, 1.0, 2.0]);
}

#[test]
fn a_bad_axis_is_shown() {
    let matrix = counting(&[2, 3]);
    refused(sum(&matrix, 2), &["sum", "axis 2", "[2, 3]"]);
    refused(sum(&matrix, -3), &["sum", "axis -3", "[2, 3]"]);
    refused(sum(&matrix, usize::MAX), &["sum", "out of range"]);
    refused(sum(&matrix, isize::MIN), &["sum", "out of range"]);
    refused(sum(&matrix, [0, 0]), &["sum", "[0, 0]", "twice"]);
    refused(sum(&matrix, [1, -1]), &["sum", "[1, -1]", "twice"]);
    refused(sum(&counting(&[1; 12]), (0..99).collect::<Vec<i32>>()), &["sum", "axis 12"]);
}

#[test]
fn a_result_beyond_counting_or_memory_is_shown() {
    let one = counting(&[]);
    let outer = |side: usize| multiply(one.broadcast([side, 1])?, one.broadcast([1, side])?);
    let overflow = refused(outer(1 << 40), &["multiply", "[1099511627776, 1099511627776]"]);
    assert!(matches!(overflow, Error::ShapeOverflow { .. }));
    let too_large = refused(outer(1 << 24), &["multiply", "1125899906842624 bytes"]);
    assert!(matches!(too_large, Error::OutOfMemory { .. }));
}

#[test]
fn a_value_cannot_stand_for_a_subscripted_array() {
    refused(
        by_subscript::over([1], 1.0, &mut counting(&[1])),
        &["by_subscript", "`x`", "`scalar`"],
    );
}

#[test]
fn every_split_of_one_length_sums_on_both_axes() {
    let ones = Array::full([1 << 24], 1.0f32).unwrap();
    for k in 0..=24 {
        let shape = [1 << k, 1 << (24 - k)];
        for axis in 0..2 {
            let sums = sum(ones.reshape(shape).unwrap(), axis).unwrap();
            // The greatest of the sums and of their negations pins down every one.
            for sign in [1.0, -1.0] {
                let at = argmax(&multiply(&sums, sign).unwrap(), 0).unwrap().item().unwrap();
                let extreme = sums.slice(s![at as usize]).unwrap().item().unwrap();
                assert_eq!(extreme, shape[axis] as f32, "{shape:?} on axis {axis}");
            }
        }
    }
}
