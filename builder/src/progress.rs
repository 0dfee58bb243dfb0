//! Says what a long build is doing.
//!
//! Cargo shows a build script's output only under `-vv`, and replays its warnings in every later
//! build. So a build that keeps the user waiting also writes to the terminal itself.

use std::fs::File;
use std::io::Write as _;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::settings::variable;

/// How long the terminal goes without news.
const PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct Progress {
    total: usize,
    /// How many have been started, and when the terminal was last told.
    state: Mutex<(usize, Instant)>,
}

impl Progress {
    pub(crate) fn new(total: usize) -> Self {
        Self { total, state: Mutex::new((0, Instant::now())) }
    }

    pub(crate) fn start(&self, kernel: &str, device: &str) {
        let Ok(mut state) = self.state.lock() else { return };
        let (started, told) = &mut *state;
        *started += 1;
        let package = variable("CARGO_PKG_NAME").unwrap_or_default();
        let news = format!("{package}: `{kernel}` for {device} ({started} of {})", self.total);
        // Only a build script has this variable. What a macro prints is replayed too.
        if variable("NUM_JOBS").is_some() {
            eprintln!("compiling {news}");
        }
        if told.elapsed() >= PAUSE && !is_quiet() {
            *told = Instant::now();
            // It erases cargo's progress bar, which is drawn again below.
            let line = format!("\r\x1b[K{:>12} {news}\n", "Kernels");
            let terminal = File::options().write(true).open("/dev/tty");
            let _ = terminal.and_then(|mut terminal| terminal.write_all(line.as_bytes()));
        }
    }
}

fn is_quiet() -> bool {
    [("CARGO_TERM_QUIET", "true"), ("CARGO_TERM_PROGRESS_WHEN", "never"), ("TERM", "dumb")]
        .iter()
        .any(|&(name, value)| variable(name).as_deref() == Some(value))
}
