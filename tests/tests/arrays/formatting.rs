//! `Debug` and `Display`.

use kernsmith::{Array, Device, Graph, Result};

use crate::counting;

#[test]
fn small_arrays_show_every_value() -> Result<()> {
    let (a, device) = (Array::from_slice(&[1.0, 2.5, -3.0, 4.0], [2, 2])?, Device::current()?);
    assert_eq!(
        format!("{a:4.1}"),
        format!("[[ 1.0,  2.5],\n [-3.0,  4.0]], shape=[2, 2], device={device}")
    );
    assert_eq!(
        format!("{:?}", a.t()),
        format!("[[1.0, -3.0],\n [2.5, 4.0]], shape=[2, 2], device={device}, strides=[1, 2]")
    );
    assert_eq!(counting(&[])?.to_string(), format!("0, shape=[], device={device}"));
    assert_eq!(counting(&[9, 0])?.to_string(), format!("[], shape=[9, 0], device={device}"));
    Ok(())
}

#[test]
fn large_arrays_show_only_their_edges() -> Result<()> {
    let text = counting(&[2, 1000])?.to_string();
    let expected = "[[0, 1, 2, ..., 997, 998, 999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]], ";
    assert!(text.starts_with(expected), "{text}");

    let text = counting(&[1])?.broadcast([1 << 50])?.to_string();
    assert!(text.starts_with("[0, 0, 0, ..., 0, 0, 0], "), "{text}");
    Ok(())
}

#[test]
fn values_that_cannot_be_had_give_way_to_the_reason() -> Result<()> {
    let a = counting(&[3])?;
    let (_, text) = Graph::capture(|| Ok(a.to_string()))?;
    assert!(text.contains("being captured>, shape=[3]"), "{text}");
    Ok(())
}
