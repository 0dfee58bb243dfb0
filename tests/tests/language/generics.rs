//! What rustc can work out about a call's types.

use kernsmith::{Array, Compiled, Element, Result, elementwise, reduction};

reduction! {
    fn total("T x, T scale -> U y", map = "x", reduce = "a + b", post = "y = a * scale",
        types((T, U) = [(i8, i64), (i32, i64), (f32, f32), (f64, f64)]));
}

#[test]
fn a_result_compares_with_a_literal_where_the_input_was_made_of_one() -> Result<()> {
    assert_eq!(total(&Array::full([1000], 1)?, 2, ..)?.item()?, 2000);
    assert_eq!(total(&Array::full([1000], 0.5)?, 2.0, ..)?.item()?, 1000.0);
    Ok(())
}

fn scaled_total<T: Element, U: Element>(x: &Array<T>, scale: T) -> Result<U>
where
    total: Compiled<(T, U)>,
{
    total(x, scale, ..)?.item()
}

#[test]
fn one_bound_serves_a_generic_function() -> Result<()> {
    assert_eq!(scaled_total(&Array::full([3], 100i8)?, 2)?, 600);
    Ok(())
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct P(f32);

#[elementwise("P p -> f32 y", "y = p.x", preamble = "struct P { float x; };", types(P = [P]))]
fn first();

#[test]
fn a_placeholder_may_stand_for_the_struct_of_its_name() -> Result<()> {
    assert_eq!(first(P(2.0))?.item()?, 2.0);
    Ok(())
}
