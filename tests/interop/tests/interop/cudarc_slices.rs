//! cudarc's slices and streams, in both directions.

use std::error::Error;
use std::sync::Arc;

use cudarc::driver::CudaContext;
use kernsmith::interop::cudarc::{lend, lend_mut, with_view, with_view_mut};
use kernsmith::interop::nccl::Communicator;
use kernsmith::{Array, Device, Graph, Stream};

use crate::{counting, delay};

type Outcome = Result<(), Box<dyn Error>>;

#[test]
#[ignore = "needs a GPU"]
fn work_on_a_borrowed_slice_is_ordered_at_both_ends() -> Outcome {
    let ours = Stream::on(&Device::cuda(0)?)?;
    let _guard = ours.enter();
    let context = CudaContext::new(0)?;
    for theirs in [context.default_stream(), context.new_stream()?] {
        let source = theirs.clone_htod(&[1, 2, 3, 4, 5, 6])?;
        let (mut x, mut y) = (theirs.alloc_zeros::<i32>(6)?, theirs.alloc_zeros::<i32>(6)?);
        delay(&Stream::from_cudarc(&theirs)?)?;
        theirs.memcpy_dtod(&source, &mut x)?;

        with_view(&x, [2, 3], |x| {
            let early = x.t().to_owned()?;
            delay(&ours)?;
            with_view_mut(&mut y, [3, 2], |mut y| y.assign(&early))
        })?;
        assert_eq!(theirs.clone_dtoh(&y)?, [1, 4, 2, 5, 3, 6]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn work_on_a_lent_array_is_ordered_at_both_ends() -> Outcome {
    let ours = Stream::on(&Device::cuda(0)?)?;
    let _guard = ours.enter();
    let context = CudaContext::new(0)?;
    let shared = ours.to_cudarc(&context)?;
    assert!(Arc::ptr_eq(&shared, &ours.to_cudarc(&context)?));
    assert_eq!(Stream::from_cudarc(&shared)?, ours);

    let other = context.new_stream()?;
    for (agreed, used) in [(&shared, &shared), (&other, &other), (&shared, &other)] {
        let (mut x, mut y) = (counting(&[4])?, counting(&[4])?);
        delay(&ours)?;
        x.fill(9)?;
        let (from, mut to) = (lend(x.view(), agreed)?, lend_mut(y.view_mut(), agreed)?);
        used.memcpy_dtod(&from, &mut to)?;
        drop((from, to));
        x.fill(0)?;
        assert_eq!(y.to_vec()?, [9; 4]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn what_cannot_be_shared_safely_is_refused() -> Outcome {
    let _guard = Stream::on(&Device::cuda(0)?)?.enter();
    let context = CudaContext::new(0)?;
    let theirs = context.default_stream();
    let (slice, matrix) = (theirs.alloc_zeros::<i32>(6)?, Array::<i32>::zeros([2, 3])?);
    let errors = [
        (with_view(&slice, [7], |_| Ok(())).err(), "holds 7 elements, but the data has 6"),
        (with_view(&slice, [6], |x| Graph::capture(|| x.to_owned())).err(), "graph cannot keep"),
        (lend(matrix.t(), &theirs).err(), "is not C-contiguous"),
        (Stream::from_cudarc(&context.per_thread_stream()).err(), "per-thread"),
        (Stream::on(&Device::host())?.to_cudarc(&context).err(), "the stream is on host"),
    ];
    for (error, expected) in errors {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}

#[test]
fn a_communicator_takes_only_gpus() {
    let message = |devices: &[Device]| Communicator::new(devices).err().unwrap().to_string();
    assert!(message(&[Device::host()]).contains("needs a GPU"));
    assert!(message(&[]).contains("[] is empty"));
}
