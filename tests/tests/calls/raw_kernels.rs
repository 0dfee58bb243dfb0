//! Hand-written kernels.

use kernsmith::{Array, Device, Element, Error, Graph, Launch, Result, Stream, f16, raw_kernel, s};

raw_kernel! {
    file = "tests/kernels/rows.cu";
    options = ["-DOFFSET=1"];

    unsafe fn row_sums<T>(x: *const T, weights: Option<*const T>, columns: u64, sums: *mut T,
        types(T = [i32, f64]), name = "rows::sum<T, 64>");
    unsafe fn reverse(x: *mut i32, n: i32);
    #[cfg(not(test))]
    unsafe fn absent_from_the_file();
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Line {
    slope: f32,
    intercept: f32,
}

raw_kernel! {
    source = r#"
        struct Line { float slope, intercept; };

        __global__ void draw(signed char sign, Line line, float16* y, int* blocks) {
            int x = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.z + threadIdx.z;
            y[x] = sign * (line.slope * x + line.intercept);
            if (blocks) *blocks = gridDim.x * gridDim.y;
        }

        __global__ void both_kinds(int* total) {
            __shared__ volatile int fixed[10240];
            extern __shared__ int dynamic[];
            fixed[10239 - threadIdx.x] = 1;
            dynamic[3071 - threadIdx.x] = 2;
            __syncthreads();
            atomicAdd(total, fixed[10208 + threadIdx.x] + dynamic[3040 + threadIdx.x]);
        }
    "#;

    unsafe fn draw(sign: i8, line: Line, y: *mut f16, blocks: Option<*mut i32>);
    unsafe fn both_kinds(total: *mut i32);
}

#[test]
fn the_host_device_refuses_a_raw_kernel() -> Result<()> {
    Stream::on(&Device::host())?.scope(|| {
        let mut x = Array::from_slice(&[1, 2], [2])?;
        // SAFETY: the kernel touches `x[..2]` and eight shared bytes.
        let result = unsafe { reverse(Launch::new(1, 32).shared_bytes(8), &mut x, 2) };
        assert_eq!(result, Err(Error::NeedsGpu { operation: "reverse" }));
        assert_eq!(x.to_vec()?, [1, 2]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn a_template_is_instantiated_for_each_type() -> Result<()> {
    row_sums::preload()?;
    let x = Array::from_slice(&(0..300).collect::<Vec<i32>>(), [3, 100])?;
    let mut sums = Array::zeros([2])?;
    // SAFETY: two blocks of 64 threads read two rows of 100, and write two sums.
    unsafe { row_sums(Launch::new(2, 64), x.slice(s![1.., ..])?, None, 100, &mut sums)? };
    assert_eq!(sums.to_vec()?, [3 * (100..200).sum::<i32>(), 3 * (200..300).sum::<i32>()]);

    let x = Array::from_slice(&[0.5, 2.0], [2])?;
    let mut sum = Array::zeros([1])?;
    // SAFETY: one block reads two elements and two weights, and writes one sum.
    unsafe { row_sums(Launch::new(1, 64), &x, Some(x.view()), 2, &mut sum)? };
    assert_eq!(sum.to_vec()?, [12.75]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn values_of_any_size_and_optional_pointers_arrive() -> Result<()> {
    let (mut y, mut blocks) = (Array::zeros([12])?, Array::zeros([1])?);
    let (launch, line) = (Launch::new([2, 3], [1, 1, 2]), Line { slope: 0.5, intercept: 1.0 });
    // SAFETY: twelve threads write twelve elements, and the count if it is wanted.
    unsafe {
        draw(launch, 1, line, &mut y, None)?;
        draw(launch, -1, line, &mut y, Some(blocks.view_mut()))?;
    }
    let expected: Vec<_> = (0..12u8).map(|x| f16::from_f32(-0.5 * f32::from(x) - 1.0)).collect();
    assert_eq!((y.to_vec()?, blocks.item()?), (expected, 6));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn shared_memory_may_exceed_48_kib_on_any_stream_and_in_a_graph() -> Result<()> {
    const N: i32 = 15_000;
    let mut x = Array::from_slice(&(0..N).collect::<Vec<_>>(), [N as usize])?;
    let launch = Launch::new(1, 256).shared_bytes(4 * N as u32);
    // SAFETY: the kernel touches `x[..N]` and as many shared elements.
    let run = |x: &mut Array<i32>| unsafe { reverse(launch, x, N) };
    Stream::new()?.scope(|| run(&mut x))?;
    assert_eq!(x.to_vec()?, (1..=N).rev().collect::<Vec<_>>());
    Graph::capture(|| run(&mut x))?.0.launch()?;
    assert_eq!(x.to_vec()?, (2..N + 2).collect::<Vec<_>>());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_bad_launch_is_an_error_and_an_empty_one_does_nothing() -> Result<()> {
    let mut x = Array::from_slice(&[1, 2, 3, 4], [4])?;
    let launch = |grid: u32, block: u32| Launch::new(grid, block).shared_bytes(16);
    // SAFETY: the kernel touches `x[..n]` and as many shared elements.
    unsafe {
        let strided = reverse(launch(1, 32), x.slice_mut(s![..;2])?, 2);
        assert!(matches!(strided, Err(Error::NotContiguous { parameter: "x", .. })), "{strided:?}");
        for launch in [launch(1, 2048), launch(1, 32).shared_bytes(1 << 30)] {
            assert!(matches!(reverse(launch, &mut x, 4), Err(Error::InvalidLaunch { .. })));
        }
        reverse(launch(0, 32), &mut x, 4)?;
        reverse(launch(1, 32), &mut x, 4)?;
    }
    assert_eq!(x.to_vec()?, [5, 4, 3, 2]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn static_and_dynamic_shared_memory_count_together() -> Result<()> {
    let mut total = Array::zeros([])?;
    // SAFETY: one warp touches 12 KiB of dynamic shared memory, and one element.
    unsafe { both_kinds(Launch::new(1, 32).shared_bytes(12 << 10), &mut total)? };
    assert_eq!(total.item()?, 96);
    Ok(())
}
