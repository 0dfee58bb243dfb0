//! ndarray in both directions.

use kernsmith::{Array, Device, Result, Stream};
use ndarray::{Array2, ArrayD, ShapeBuilder, arr0, s};

fn matrix() -> Array2<i32> {
    Array2::from_shape_vec((4, 6), (0..24).collect()).unwrap()
}

#[test]
fn every_layout_survives_the_round_trip() -> Result<()> {
    let (a, scalar) = (matrix(), arr0(5));
    let fortran = Array2::from_shape_vec((4, 6).f(), (0..24).collect()).unwrap();
    let views = [
        a.view().into_dyn(),
        fortran.view().into_dyn(),
        a.slice(s![..;-1, 1..;2]).into_dyn(),
        a.slice(s![..0, ..]).into_dyn(),
        a.broadcast((2, 4, 6)).unwrap().into_dyn(),
        scalar.view().into_dyn(),
    ];
    for view in views {
        let ours = Array::from_ndarray(&view)?;
        assert_eq!(ours.to_ndarray()?, view);
        assert_eq!(ours.t().to_ndarray()?, view.t());
        assert_eq!(Array::try_from(view.to_owned())?.to_ndarray()?, view);
    }
    Ok(())
}

#[test]
fn the_host_device_takes_over_an_owned_array() -> Result<()> {
    let _guard = Stream::on(&Device::host())?.enter();
    let rows = matrix().slice_move(s![2.., ..]);
    let address = rows.as_ptr();
    let ours = Array::try_from(rows)?;
    assert_eq!(ours.device_ptr()?.as_ptr(), address);
    assert_eq!(ours.to_vec()?, Vec::from_iter(12..24));
    Ok(())
}

#[test]
fn too_many_axes_are_an_error() {
    let error = Array::from_ndarray(&ArrayD::<f32>::zeros(vec![1; 13])).unwrap_err();
    assert!(error.to_string().starts_with("Array::from_ndarray: 13 dimensions"), "{error}");
}
