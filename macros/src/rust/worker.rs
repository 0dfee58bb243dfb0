//! The thread that holds the translator for as long as rustc runs.
//!
//! rustc's tokens die with each expansion and do not say their lines, so the translator lexes files
//! with `proc_macro2`'s own lexer. That is chosen for the whole process, while the macro waits.

use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use kernsmith_build::__private::{Config, rustc_arguments};
use kernsmith_translate::{Invocation, STACK_BYTES, Translator};

type Job = Box<dyn FnOnce(&Translator) + Send>;

/// `Err` if the translator has panicked, or could not start.
pub(super) fn ask<T: Send + 'static>(
    question: impl FnOnce(&Translator) -> T + Send + 'static,
) -> Result<T, String> {
    static WORKER: OnceLock<Result<Sender<Job>, String>> = OnceLock::new();
    let (reply, answer) = channel();
    proc_macro2::fallback::force();
    let answer = WORKER.get_or_init(start).clone().and_then(|jobs| {
        let _ = jobs.send(Box::new(move |translator| drop(reply.send(question(translator)))));
        answer.recv().map_err(|_| "kernsmith's translator failed on this, which is a fault of its own: please report it".to_owned())
    });
    proc_macro2::fallback::unforce();
    answer
}

fn start() -> Result<Sender<Job>, String> {
    let invocation = Invocation {
        target_options: Config::load().map_err(|error| error.to_string())?.target_options(),
        out_dir: env::var_os("OUT_DIR").map(Into::into),
        ..Invocation::parse(rustc_arguments())
    };
    let (jobs, queue) = channel::<Job>();
    let work = move || {
        let translator = Translator::new(invocation);
        queue.into_iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(|| job(&translator)))));
    };
    let started =
        thread::Builder::new().name("kernsmith".into()).stack_size(STACK_BYTES).spawn(work);
    started.map(|_| jobs).map_err(|error| format!("kernsmith's translator cannot start: {error}"))
}
