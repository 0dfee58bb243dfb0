//! Missing, stub and old drivers, and the calls that a working one receives.
//!
//! Each test compiles `libcuda.cpp`, and runs in a child process that loads it.

#![cfg(target_os = "linux")]

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use kernsmith::{Array, Device, Error, Result, Stream};
use kernsmith_tests::child;

const MIB: usize = 1 << 20;

enum Driver {
    Unloadable,
    Fake { init_result: u32, version: u32 },
}

const STUB: Driver = Driver::Fake { init_result: 34, version: 13000 };
const WORKING: Driver = Driver::Fake { init_result: 0, version: 99000 };

impl Driver {
    fn install(&self, path: &Path) {
        let Self::Fake { init_result, version } = self else {
            return fs::write(path, "not a library").unwrap();
        };
        let status = Command::new(env::var_os("CXX").unwrap_or("c++".into()))
            .args([
                "-std=c++17",
                "-shared",
                "-fPIC",
                concat!(env!("CARGO_MANIFEST_DIR"), "/tests/build_fake_driver/libcuda.cpp"),
            ])
            .args([format!("-DINIT_RESULT={init_result}"), format!("-DVERSION={version}")])
            .arg("-o")
            .arg(path)
            .status();
        assert!(status.unwrap().success());
    }
}

/// The unversioned name always leads to something unusable, as it does beside a toolkit's stub.
fn prepare(driver: Driver, demand: &str) -> impl FnOnce(&mut Command) {
    move |command| {
        let test = thread::current().name().unwrap().replace("::", "-");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
        fs::create_dir_all(&folder).unwrap();
        driver.install(&folder.join("libcuda.so.1"));
        Driver::Unloadable.install(&folder.join("libcuda.so"));
        command.env("LD_LIBRARY_PATH", folder).env("KERNSMITH_DEVICE", demand);
    }
}

#[track_caller]
fn with_driver(driver: Driver, demand: &str, body: impl FnOnce() -> Result<()>) -> Result<()> {
    child::run_with(prepare(driver, demand), body)
}

/// # Safety
///
/// `F` is a pointer to a function of the symbol's signature.
unsafe fn fake<F>(symbol: &CStr) -> F {
    // SAFETY: the caller's promise.
    unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        std::mem::transmute_copy(&libc::dlsym(library, symbol.as_ptr()))
    }
}

fn calls(name: &CStr) -> i32 {
    // SAFETY: this is its signature.
    unsafe { fake::<extern "C" fn(*const c_char) -> i32>(c"fake_calls")(name.as_ptr()) }
}

fn first_error() -> String {
    Array::<u8>::zeros([1]).unwrap_err().to_string()
}

fn runs_on_the_host() -> Result<()> {
    assert_eq!((Device::current()?, Device::cuda_count()?), (Device::host(), 0));
    assert_eq!(Array::full([2], 7)?.to_vec()?, [7, 7]);
    Ok(())
}

#[test]
fn without_a_driver_the_default_is_the_host() -> Result<()> {
    with_driver(Driver::Unloadable, "", runs_on_the_host)
}

#[test]
fn with_only_a_stub_the_default_is_the_host() -> Result<()> {
    with_driver(STUB, "", runs_on_the_host)
}

#[test]
fn a_driver_without_a_gpu_is_passed_over_in_silence() -> Result<()> {
    with_driver(Driver::Fake { init_result: 100, version: 13000 }, "", runs_on_the_host)
}

#[test]
fn a_broken_driver_is_reported_once_with_its_error() -> Result<()> {
    for init_result in [3, 802, 803, 999] {
        let driver = Driver::Fake { init_result, version: 13000 };
        let stderr = child::stderr_of(prepare(driver, ""), runs_on_the_host)?;
        let error = format!("(error {init_result}): CUDA_ERROR_FAKE (a fake error)");
        let is_reported = stderr.lines().count() == 1 && stderr.contains(&error);
        assert!(is_reported || child::is_child(), "{stderr}");
    }
    Ok(())
}

#[test]
fn a_demand_means_what_it_plainly_says_however_it_is_spelled() -> Result<()> {
    let hosts = ["cpu", "CPU", "Host\r"].map(|demand| (demand, "host"));
    let gpus = [("CUDA", "cuda:0"), ("gpu", "cuda:0"), (" GPU:1", "cuda:1"), ("Cuda: 1", "cuda:1")];
    for (demand, device) in hosts.into_iter().chain(gpus) {
        let report = || Device::current().map(|device| eprint!("{device}"));
        let stderr = child::stderr_of(prepare(WORKING, demand), report)?;
        if child::is_child() {
            break;
        }
        assert_eq!(stderr, device, "{demand:?}");
    }
    Ok(())
}

#[test]
fn a_slice_is_never_read_after_its_upload_returns() -> Result<()> {
    with_driver(WORKING, "cuda:1", || {
        for len in [1, MIB, MIB + 1] {
            let mut data = vec![1u8; len];
            let x = Array::from_slice(&data, [len])?;
            data.fill(2);
            assert!(x.to_vec()?.iter().all(|&byte| byte == 1), "{len} bytes");
        }
        // Small uploads do not wait, but for the few that keep their copies from piling up.
        let (mut x, before) = (Array::<u32>::zeros([1])?, calls(c"cuStreamSynchronize"));
        (0..10_000).try_for_each(|value| x.copy_from_slice(&[value]))?;
        assert_eq!((calls(c"cuStreamSynchronize"), calls(c"cuEventSynchronize")), (before, 2));
        assert_eq!(x.item()?, 9999);
        Ok(())
    })
}

#[test]
fn a_pinned_piece_is_refilled_only_after_its_copy() -> Result<()> {
    with_driver(WORKING, "cuda:1", || {
        let data = Vec::from_iter((0..15 * MIB + 3).map(|k| (k % 251) as u8));
        let x = Array::from_slice(&data, [data.len()])?;
        assert!(x.to_vec()? == data);
        assert_eq!([c"cuMemcpyHtoDAsync_v2", c"cuMemcpyDtoHAsync_v2"].map(calls), [4, 4]);
        Ok(())
    })
}

#[test]
fn a_borrowed_stream_is_left_alone_while_its_owner_captures_it() -> Result<()> {
    with_driver(WORKING, "", || {
        const RAW: usize = 0x5000;
        // SAFETY: the fake driver takes any handle, and this is the function's signature.
        let (stream, capture): (_, extern "C" fn(usize)) = unsafe {
            (Stream::from_raw(&Device::current()?, RAW as _, ())?, fake(c"fake_capture"))
        };
        let x = stream.scope(|| Array::from_slice(&[1, 2], [2]))?;
        capture(RAW);
        for outcome in [
            stream.scope(|| Array::<u8>::zeros([4])).map(drop),
            stream.synchronize(),
            stream.is_idle().map(drop),
            stream.record().map(drop),
            stream.host_fn(|| ()),
            x.to_vec().map(drop),
        ] {
            assert!(outcome.unwrap_err().to_string().contains("is capturing it"));
        }
        assert_eq!((calls(c"cuEventRecord"), calls(c"cuMemsetD8Async")), (0, 0));
        capture(1);
        assert_eq!(x.to_vec()?, [1, 2]);
        Ok(())
    })
}

#[test]
fn demanding_a_gpu_without_a_driver_is_an_error() -> Result<()> {
    with_driver(Driver::Unloadable, "cuda", || {
        assert_eq!(
            first_error(),
            "no GPU is available: the driver (libcuda.so.1) cannot be loaded"
        );
        Ok(())
    })
}

#[test]
fn demanding_a_gpu_of_a_stub_is_an_error() -> Result<()> {
    with_driver(STUB, "cuda", || {
        assert!(first_error().ends_with("libcuda.so.1 is the toolkit's stub, not a driver"));
        Ok(())
    })
}

#[test]
fn a_demand_that_names_no_device_is_an_error() -> Result<()> {
    with_driver(Driver::Unloadable, "tpu", || {
        assert!(first_error().starts_with("KERNSMITH_DEVICE is \"tpu\", but must be"));
        Ok(())
    })
}

#[test]
fn a_driver_too_old_for_the_runtime_is_an_error_with_both_versions() -> Result<()> {
    with_driver(Driver::Fake { init_result: 0, version: 10020 }, "", || {
        let message = first_error();
        assert!(message.contains("CUDA 10.2") && message.contains("CUDA 11.8"), "{message}");
        Ok(())
    })
}

#[test]
fn a_driver_older_than_the_toolkit_is_never_handed_an_image() -> Result<()> {
    with_driver(Driver::Fake { init_result: 0, version: 11080 }, "", || {
        match Array::full([2], 7).unwrap_err() {
            Error::DriverTooOld { driver, toolkit, .. } => {
                assert!(driver == (11, 8) && toolkit.0 > 11)
            }
            // A build without nvcc has no toolkit to compare, and says that.
            error => assert!(error.to_string().contains("rebuild with nvcc"), "{error}"),
        }
        assert_eq!(calls(c"cuModuleLoadData"), 0);
        Ok(())
    })
}

#[test]
fn events_are_recorded_only_for_a_second_stream_and_unfinished_work() -> Result<()> {
    with_driver(WORKING, "", || {
        let (mut x, other) = (Array::<u8>::zeros([4])?, Stream::new()?);
        for _ in 0..10 {
            x.copy_from_slice(&[1; 4])?;
            Array::<u8>::zeros([1000])?.to_vec()?;
        }
        other.scope(|| x.to_vec())?;
        assert_eq!((calls(c"cuEventRecord"), calls(c"cuMemAllocFromPoolAsync")), (0, 2));

        x.copy_from_slice(&[2; 4])?;
        other.scope(|| x.to_vec().and(x.to_vec()))?;
        assert_eq!((calls(c"cuEventRecord"), calls(c"cuStreamWaitEvent")), (1, 1));
        Ok(())
    })
}

#[test]
fn a_stream_is_destroyed_once_after_its_last_user() -> Result<()> {
    with_driver(WORKING, "", || {
        let stream = Stream::new()?;
        let guard = stream.enter();
        let x = thread::spawn(move || stream.scope(|| Array::<u8>::zeros([4]))).join().unwrap()?;
        assert_eq!(calls(c"cuStreamDestroy_v2"), 0);
        drop(guard);
        assert_eq!(calls(c"cuStreamDestroy_v2"), 1);
        assert_eq!(x.to_vec()?, [0; 4]);
        drop(x);
        assert_eq!(calls(c"cuStreamDestroy_v2"), 1);
        Ok(())
    })
}

#[test]
fn running_out_of_memory_first_empties_every_streams_cache() -> Result<()> {
    with_driver(WORKING, "", || {
        let other = Stream::new()?;
        drop(other.scope(|| Array::<u8>::zeros([10 * MIB]))?);
        let _kept = Array::<u8>::zeros([12 * MIB])?;
        assert_eq!(
            Array::<u8>::zeros([6 * MIB]).unwrap_err().to_string(),
            "Array::zeros: out of memory on cuda:0: cannot allocate 6291456 bytes with 12582912 in use"
        );
        Array::<u8>::zeros([MIB]).map(drop)
    })
}

#[test]
fn another_librarys_context_is_restored_after_each_call() -> Result<()> {
    with_driver(WORKING, "cuda:1", || {
        let x = Array::from_slice(&[1, 2], [2])?;
        assert_eq!(x.device().ordinal(), Some(1));
        // SAFETY: these are their signatures.
        let (get, set): (extern "C" fn(*mut usize) -> i32, extern "C" fn(usize) -> i32) =
            unsafe { (fake(c"cuCtxGetCurrent"), fake(c"cuCtxSetCurrent")) };
        let mut current = 1;
        get(&mut current);
        assert_eq!(current, 0, "GPU 1 must not become the CUDA runtime's device");

        set(0xc0ffee);
        assert_eq!(x.to_device(&Device::cuda(0)?)?.to_vec()?, [1, 2]);
        get(&mut current);
        assert_eq!(current, 0xc0ffee);
        assert_eq!(Device::cuda(2), Err(Error::NoSuchGpu { ordinal: 2, count: 2 }));
        Ok(())
    })
}
