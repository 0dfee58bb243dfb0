//! Sums the squares of each column of a matrix whose rows are spread over every visible GPU: each
//! GPU reduces its shard, and NCCL adds up the results. Needs a GPU and NCCL.

use std::error::Error;

use kernsmith::interop::nccl::{Communicator, ReduceOp};
use kernsmith::{Array, Device, Stream, reduction};

reduction! {
    fn sum_of_squares("i32 x -> i64 total",
        map = "static_cast<long long>(x) * x", reduce = "a + b", identity = "0");
}

const ROWS_PER_GPU: usize = 100_000;
const COLUMNS: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    // With no GPU at all, asking for the first gives the error that says why.
    let count = Device::cuda_count()?.max(1);
    let gpus = (0..count).map(Device::cuda).collect::<Result<Vec<_>, _>>()?;
    let mut communicator = Communicator::new(&gpus)?;
    let matrix: Vec<i32> = (0..count * ROWS_PER_GPU * COLUMNS).map(|k| (k % 1009) as i32).collect();

    let mut totals = Vec::new();
    for (gpu, shard) in gpus.iter().zip(matrix.chunks(ROWS_PER_GPU * COLUMNS)) {
        let _guard = Stream::on(gpu)?.enter();
        totals.push(sum_of_squares(&Array::from_slice(shard, [ROWS_PER_GPU, COLUMNS])?, 0)?);
    }
    communicator.all_reduce(&mut totals, ReduceOp::Sum)?;

    let mut expected = [0; COLUMNS];
    for (at, &value) in matrix.iter().enumerate() {
        expected[at % COLUMNS] += i64::from(value).pow(2);
    }
    for total in &totals {
        println!("{total}");
        if total.to_vec()? != expected {
            return Err(format!("expected {expected:?}").into());
        }
    }
    println!("right on {count} of {count} GPUs");
    Ok(())
}
