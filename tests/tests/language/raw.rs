use kernsmith::{Array, Error, Result, Stream, elementwise, s};
use kernsmith_tests::samples::vector;

#[elementwise("raw int32 table, int64 k -> int32 y", "y = table[k]")]
fn take();

#[elementwise("int32 x, int64 k -> raw int32 table", "table[k] = x")]
fn put();

#[elementwise("raw int32 table, int64 k -> int32 y", "y = table[k]")]
unsafe fn take_unchecked();

fn counting(shape: &[usize]) -> Result<Array<i32>> {
    Array::from_slice(&Vec::from_iter(1..=shape.iter().product::<usize>() as i32), shape)
}

fn fault(operation: &'static str, subscript: i64) -> Error {
    Error::SubscriptOutOfRange { operation, parameter: "table", subscript }
}

#[test]
fn a_subscript_counts_in_c_order_whatever_the_strides() -> Result<()> {
    let table = counting(&[2, 3, 4])?;
    let row = vector(&[7, 8, 9]);
    let views =
        [table.view(), table.t(), table.slice(s![..;-1, 1.., ..;2])?, row.broadcast([2, 3])?];
    for view in views {
        let every = vector(&Vec::from_iter(0..view.len() as i64));
        assert_eq!(take(view, &every)?.to_vec()?, view.to_vec()?);
        // SAFETY: every subscript is less than the view's length.
        assert_eq!(unsafe { take_unchecked(view, &every) }?.to_vec()?, view.to_vec()?);
    }

    let mut table = Array::zeros([2, 3])?;
    put::into(&vector(&[5, 6]), &vector(&[1, 4]), table.view_mut().t())?;
    assert_eq!(table.to_vec()?, [0, 0, 6, 5, 0, 0]);
    Ok(())
}

#[test]
fn every_element_is_reached_whatever_the_length() -> Result<()> {
    for len in [255, 769, 1023, 1024, 1025, 5000] {
        let (table, forwards) = (counting(&[len])?, vector(&Vec::from_iter(0..len as i64)));
        let backwards = forwards.slice(s![..;-1])?;
        let expected = Vec::from_iter((1..=len as i32).rev());
        assert_eq!(take(&table, backwards)?.to_vec()?, expected);
        assert_eq!(take(table.slice(s![..;-1])?, &forwards)?.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_value_cannot_be_subscripted() {
    assert_eq!(
        take(7, 0).unwrap_err(),
        Error::NeedsArray { operation: "take", parameter: "table" }
    );
}

#[elementwise(
    "raw int16 x -> int64 facts",
    "
    const ptrdiff_t *shape = x.shape(), *strides = x.strides();
    const long long all[] = {x.ndim, x.size(), shape[0], shape[1], strides[0], strides[1]};
    facts = all[i];"
)]
fn describe();

#[test]
fn an_array_knows_its_shape_and_its_strides_in_bytes() -> Result<()> {
    let (x, mut facts) = (Array::zeros([4, 6])?, Array::zeros([6])?);
    describe::into(x.slice(s![.., ..;-2])?, &mut facts)?;
    assert_eq!(facts.to_vec()?, [2, 12, 4, 3, 12, -4]);
    Ok(())
}

#[elementwise(
    "raw int32 table, int32 row -> int32 y",
    "
    const int at[] = {row, 1};
    y = 100 * table[at] + 10 * table[{row, size_t(2)}] + corner(table) * table[_ind.get()];",
    preamble = "template <class A> __device__ int corner(A a) { return a[{0, 0}]; }"
)]
fn by_coordinates();

#[test]
fn coordinates_subscript_too_and_each_is_checked() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let (table, mut y) = (counting(&[2, 3])?, Array::zeros([2, 2])?);
    by_coordinates::into(&table, 1, &mut y)?;
    assert_eq!(y.to_vec()?, [561, 562, 564, 565]);

    // Column 2 of three rows of two lies inside the array, but not inside its row.
    by_coordinates::into(table.t(), 0, &mut y)?;
    assert_eq!(stream.synchronize(), Err(fault("by_coordinates", 2)));
    for shape in [&[6][..], &[2, 3, 1]] {
        by_coordinates::into(table.reshape(shape)?, 0, &mut y)?;
        assert!(matches!(stream.synchronize(), Err(Error::SubscriptOutOfRange { .. })));
    }
    Ok(())
}

#[test]
fn a_fault_is_reported_once_by_the_stream_and_always_by_the_output() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let table = counting(&[4])?;
    for bad in [4, -1, 1 << 32, -(1 << 40)] {
        let mut y = take(&table, &vector(&[0, bad, 3]))?;
        assert_eq!(stream.synchronize(), Err(fault("take", bad)));
        stream.synchronize()?;
        assert_eq!([y.to_vec(), y.to_vec()], [Err(fault("take", bad)), Err(fault("take", bad))]);

        take::into(&table, 2, &mut y)?;
        assert_eq!(y.to_vec()?, [3; 3]);
    }
    assert_eq!(take(&counting(&[0, 2])?, 0)?.item(), Err(fault("take", 0)));
    assert_eq!(take(counting(&[0, 2])?.t(), 0)?.item(), Err(fault("take", 0)));
    Ok(())
}

/// The elements of a contiguous array at fault, which does not follow them through a pointer.
fn despite_faults(array: &Array<i32>) -> Result<Vec<i32>> {
    let pointer = array.device_ptr()?;
    // SAFETY: the alias is only read, on the same stream, while the array is lent.
    unsafe { Array::from_raw_parts(pointer.as_ptr().cast_mut(), &[array.len()], &[1], ()) }?
        .to_vec()
}

#[test]
fn a_bad_read_gives_zero_and_a_bad_write_touches_nothing() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let mut table = counting(&[6])?;
    let read = take(table.slice(s![1..5])?, &vector(&[-1, 0, 4]))?;
    assert_eq!(despite_faults(&read)?, [0, 2, 0]);

    put::into(9, &vector(&[-1, 0, 4]), table.slice_mut(s![1..5])?)?;
    assert!(matches!(table.to_vec(), Err(Error::SubscriptOutOfRange { operation: "put", .. })));
    assert_eq!(despite_faults(&table)?, [1, 9, 3, 4, 5, 6]);
    Ok(())
}

#[elementwise("raw int32 table, int64 k ->", "if (table[k] < 0) return; printf(\"%s\", \"\")")]
fn probe();

#[elementwise("int64 k -> raw float32 table", "atomicAdd(&table[k], 1)")]
fn count();

#[test]
fn faults_are_seen_without_outputs_and_through_atomics() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    probe::over([100], &counting(&[3])?, 3)?;
    assert_eq!(stream.synchronize(), Err(fault("probe", 3)));
    count::over([100], 7, &mut Array::zeros([7])?)?;
    assert_eq!(stream.synchronize(), Err(fault("count", 7)));
    Ok(())
}

#[test]
fn a_fault_outlasts_a_write_to_part_of_its_output() -> Result<()> {
    let mut y = take(&counting(&[3])?, &vector(&[0i64, 9]))?;
    y.slice_mut(s![..1])?.fill(0)?;
    assert_eq!(y.to_vec(), Err(fault("take", 9)));
    y.fill(5)?;
    assert_eq!(y.to_vec()?, [5, 5]);
    Ok(())
}

#[test]
fn a_graphs_fault_goes_to_the_stream_that_launched_it() -> Result<()> {
    take::preload()?;
    let (table, mut k) = (counting(&[3])?, vector(&[0i64]));
    let (graph, y) = kernsmith::Graph::capture(|| take(&table, &k))?;
    let (clean, faulty) = (Stream::new()?, Stream::new()?);
    clean.scope(|| graph.launch())?;
    k.fill(9)?;
    faulty.scope(|| graph.launch())?;
    assert_eq!(y.to_vec(), Err(fault("take", 9)));
    assert_eq!((clean.synchronize(), faulty.synchronize()), (Ok(()), Err(fault("take", 9))));
    Ok(())
}
