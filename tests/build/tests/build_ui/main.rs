//! Each file under `ui/` and `ui_bodies/` holds one mistake, and its `.stderr` what rustc says of it.

use std::env;

/// trybuild's crate has no build script, so it borrows this one's `OUT_DIR`.
#[test]
fn mistakes_are_explained() {
    // SAFETY: this is the program's only test, so no other thread reads the environment.
    unsafe {
        env::set_var("KERNSMITH_NVCC", "none");
        env::set_var("OUT_DIR", env!("OUT_DIR"));
    }
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    cases.compile_fail("tests/ui_bodies/*.rs");
}
