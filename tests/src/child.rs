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
    stderr_of(prepare, body).map(|stderr| assert_eq!(stderr, "", "the child's stderr"))
}

/// As [`run_with`], but returns what the child wrote to stderr. In the child, that is nothing.
#[track_caller]
pub fn stderr_of(
    prepare: impl FnOnce(&mut Command),
    body: impl FnOnce() -> Result<()>,
) -> Result<String> {
    if is_child() {
        return body().map(|()| println!("{DONE}")).map(|()| String::new());
    }
    let test = thread::current().name().expect("test threads are named").to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([&test, "--exact", "--include-ignored", "--nocapture"]).env(ROLE, "1");
    prepare(&mut command);
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let is_clean = status.success() && stdout.contains(DONE);
    assert!(is_clean, "the child ended with {status}: {}\n{stdout}", stderr.replace('\n', " "));
    Ok(stderr.into_owned())
}

/// Whether this process is such a child.
pub fn is_child() -> bool {
    env::var_os(ROLE).is_some()
}

/// Ends the child from the calling thread.
pub fn exit() -> ! {
    println!("{DONE}");
    std::process::exit(0)
}
