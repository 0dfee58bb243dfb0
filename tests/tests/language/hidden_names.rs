//! Names that a scan of the declaration's tokens cannot see still mean what they should.

use kernsmith::{Array, Result, elementwise, reduction};

#[elementwise(
    "int32 x -> int32 y",
    "y = x + AT",
    preamble = "#define H \"tests/kernels/at.h\"\n#include H"
)]
fn through_a_computed_include();

#[elementwise(
    "int32 x -> int32 y",
    "y = x + AT",
    preamble = "/* positions */ #include \"tests/kernels/at.h\""
)]
fn behind_a_comment();

#[elementwise(
    "int32 x -> int32 y",
    "y = x + 2 * JOIN(_in, d).get()[0] + JOIN(_i, nd).get()[1]",
    preamble = "#define JOIN(a, b) a##b"
)]
fn by_pasting();

#[elementwise("int32 x -> int32 y", "y = x + AT", options = ["-DAT=i"])]
fn through_an_option();

reduction! {
    fn pasted_index("int32 x -> int32 y", map = "x * JOIN(_in, dex)", reduce = "a + b",
        preamble = "#define JOIN(a, b) a##b");
    fn included_index("int32 x -> int32 y", map = "x * INDEX", reduce = "a + b",
        preamble = "#define H \"tests/kernels/at.h\"\n#include H");
}

#[test]
fn a_position_is_in_c_order_however_it_is_named() -> Result<()> {
    let x = Array::zeros([2, 3])?;
    let mut ys = [
        Array::zeros([2, 3])?,
        Array::zeros([2, 3])?,
        Array::zeros([2, 3])?,
        Array::zeros([2, 3])?,
    ];
    through_a_computed_include::into(x.t(), ys[0].view_mut().t())?;
    behind_a_comment::into(x.t(), ys[1].view_mut().t())?;
    by_pasting::into(x.t(), ys[2].view_mut().t())?;
    through_an_option::into(x.t(), ys[3].view_mut().t())?;
    for y in ys {
        assert_eq!(y.to_vec()?, [0, 2, 4, 1, 3, 5]);
    }
    Ok(())
}

#[test]
fn an_index_is_in_c_order_however_it_is_named() -> Result<()> {
    let x = Array::from_slice(&[1, 2, 3, 4, 5, 6], [2, 3])?;
    let expected: i32 = [1, 4, 2, 5, 3, 6].into_iter().zip(0..).map(|(x, index)| x * index).sum();
    assert_eq!(pasted_index(x.t(), ..)?.item()?, expected);
    assert_eq!(included_index(x.t(), ..)?.item()?, expected);
    Ok(())
}
