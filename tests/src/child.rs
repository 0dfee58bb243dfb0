//! Tests that need a process of their own.

use std::process::{Command, Output};
use std::{env, thread};

use kernsmith::Result;

const ROLE: &str = "KERNSMITH_TEST_CHILD";
const DONE: &str = "the child's test ran to its end";

/// Runs `body` in a new process, which must succeed and leave nothing on stderr.
#[track_caller]
pub fn run(body: impl FnOnce() -> Result<()>) -> Result<()> {
    run_with(|_| (), body)
}

/// As [`run`], after `prepare` has set the environment. The child runs the calling test again.
#[track_caller]
pub fn run_with(
    prepare: impl FnOnce(&mut Command),
    body: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if env::var_os(ROLE).is_some() {
        return body().map(|()| println!("{DONE}"));
    }
    let test = thread::current().name().expect("test threads are named").to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([&test, "--exact", "--include-ignored", "--nocapture"]).env(ROLE, "1");
    prepare(&mut command);
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let is_clean = status.success() && stderr.is_empty() && stdout.contains(DONE);
    assert!(is_clean, "the child ended with {status}: {}\n{stdout}", stderr.replace('\n', " "));
    Ok(())
}

/// Ends the child from the calling thread.
pub fn exit() -> ! {
    println!("{DONE}");
    std::process::exit(0)
}
