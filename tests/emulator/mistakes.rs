//! The emulator runs correct kernels as CUDA defines them, and reports each kind of mistake.

use kernsmith::{Array, Device, Launch, Result, raw_kernel};

raw_kernel! {
    source = r#"
        __global__ void collectives(int* out) {
            const int t = threadIdx.x;
            out += 8 * t;
            out[0] = __shfl_up_sync(~0u, t, 3);
            out[1] = __shfl_down_sync(~0u, t, 3, 8);
            out[2] = __shfl_xor_sync(~0u, t, 5);
            out[3] = __shfl_sync(t & 16 ? 0xffff0000 : 0xffff, t, 2, 16);
            out[4] = __ballot_sync(~0u, t % 4 == 0);
            out[5] = __match_any_sync(~0u, t % 2);
            if (t >= 40) return;
            out[6] = __syncthreads_count(t % 2);
            out[7] = __ballot_sync(~0u, true);
        }

        __global__ void arrivals(int* out) {
            __shared__ volatile int untouched[256];
            const int t = blockIdx.x * blockDim.x + threadIdx.x;
            out[1 + atomicAdd(out, 1)] = t;
            out[1 + gridDim.x * blockDim.x + t] = untouched[threadIdx.x];
        }

        __global__ void mistaken(int* out, int mistake) {
            extern __shared__ int slots[];
            const int t = threadIdx.x;
            slots[t + (mistake == 1)] = t;
            if (mistake == 2) __syncwarp();
            if (mistake != 2) __syncthreads();
            const int mirrored = slots[63 - t];
            if (mistake != 3) __syncthreads();
            slots[t] = mirrored;
            if (mistake == 4 && t % 2) __syncthreads();
            if (mistake == 5 && t % 2) __syncwarp();
            __syncthreads();
            out[t + (mistake == 6) * 100] = slots[t];
            if (mistake == 7) *(int4*)(out + 2) = int4{t, t, t, t};
            while (mistake == 8 && t == 0 && *(volatile int*)out != -1) __nanosleep(1);
            if (mistake == 9) __trap();
        }
    "#;

    unsafe fn collectives(out: *mut i32);
    unsafe fn arrivals(out: *mut i32);
    unsafe fn mistaken(out: *mut i32, mistake: i32);
}

fn zeros(length: usize) -> Result<Array<i32>> {
    assert_eq!(Device::current()?.name(), "Emulator", "run this through scripts/emulate");
    Array::zeros([length])
}

#[test]
fn collectives_give_what_cuda_defines() -> Result<()> {
    let mut out = zeros(64 * 8)?;
    // SAFETY: each thread has eight elements.
    unsafe { collectives(Launch::new(1, 64), &mut out) }?;
    for (t, found) in (0..).zip(out.to_vec()?.chunks(8)) {
        let [count, alive] = match t {
            ..32 => [20, -1],
            32..40 => [20, 0xff],
            _ => [0, 0],
        };
        let up = if t % 32 < 3 { t } else { t - 3 };
        let down = if t % 8 < 5 { t + 3 } else { t };
        let peers = 0x5555_5555 << (t % 2);
        assert_eq!(found, [up, down, t ^ 5, t / 16 * 16 + 2, 0x1111_1111, peers, count, alive]);
    }
    Ok(())
}

#[test]
fn threads_and_blocks_interleave_over_dirty_shared_memory() -> Result<()> {
    let mut out = zeros(1 + 2 * 1024)?;
    // SAFETY: there is a counter, and two elements for each thread.
    unsafe { arrivals(Launch::new(16, 64), &mut out) }?;
    let out = out.to_vec()?;
    let (order, shared) = out[1..].split_at(1024);
    assert!(order.windows(2).filter(|pair| pair[0] > pair[1]).count() > 256);
    assert!(!order.is_sorted_by_key(|thread| thread / 64));
    assert!((0..1024).all(|thread| order.contains(&thread)));
    assert!(!shared.contains(&0) && shared[..64] != shared[64..128]);
    Ok(())
}

#[test]
fn each_mistake_fails_its_launch_with_its_cause() -> Result<()> {
    let mut out = zeros(64)?;
    // SAFETY: the emulator stops a kernel before it does harm.
    let mut launch =
        |mistake| unsafe { mistaken(Launch::new(1, 64).shared_bytes(256), &mut out, mistake) };
    let causes = [
        "past its 256 bytes of dynamic shared memory",
        "with no barrier between",
        "with no barrier between",
        "at another barrier",
        "deadlock",
        "outside every allocation",
        "misaligned",
        "never comes",
        "traps",
    ];
    for (mistake, cause) in (1..).zip(causes) {
        let message = launch(mistake).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(cause), "mistake {mistake}: {message}");
    }
    launch(0)?;
    assert!(out.to_vec()?.into_iter().eq((0..64).rev()));
    Ok(())
}
