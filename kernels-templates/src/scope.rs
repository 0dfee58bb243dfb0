//! The macros that hold in the user's code, and nowhere in ours or in the system's headers.

use std::collections::BTreeSet;

use kernsmith_syntax::Analysis;
use kernsmith_syntax::options::{self, Macro};
use serde::Serialize;

/// Is neither a type, an expression nor a condition, so any use of a withheld word is an error.
const WITHHELD: &str = "_ks_withheld _ks_withheld";

/// Lines for the preprocessor. Our code runs with the macros hidden, as it is after `define`.
#[derive(Serialize)]
pub(crate) struct MacroScope {
    /// Defines the macros that configure the system's headers. nvcc has them as options.
    pub(crate) for_system: String,
    /// Includes the headers that `options` put before the source, on a GPU.
    pub(crate) pre_includes: String,
    pub(crate) define: String,
    pub(crate) reveal: String,
    pub(crate) hide: String,
}

impl MacroScope {
    pub(crate) fn new(options: &[String]) -> Self {
        let (system, own): (Vec<_>, Vec<_>) =
            options::macros(options).into_iter().partition(Macro::is_for_system);
        let names: BTreeSet<_> = own.iter().map(Macro::name).collect();
        let lines = |macros: &[Macro]| -> String {
            macros
                .iter()
                .map(|found| format!("#undef {}\n{}", found.name(), found.line()))
                .collect()
        };
        let hide: String = names.iter().map(|name| save_and_remove(name)).collect();
        let pre_includes = options::pre_included(options);
        Self {
            for_system: lines(&system),
            pre_includes: pre_includes
                .iter()
                .map(|path| format!("#include \"{path}\"\n"))
                .collect(),
            define: if own.is_empty() && pre_includes.is_empty() {
                String::new()
            } else {
                format!("#line 1 \"ks-options\"\n{}{hide}", lines(&own))
            },
            reveal: names.iter().map(|name| restore(name)).collect(),
            hide,
        }
    }

    /// `code`, which is whole lines but for its last end, with the macros in force.
    pub(crate) fn around(&self, code: &str) -> String {
        format!("{}{code}\n{}", self.reveal, self.hide)
    }
}

/// Lines for nvcc that take away the words which `analysis` says are not used, and lines that give
/// them back.
pub(crate) fn withhold(analysis: &Analysis) -> (String, String) {
    let mut words = Vec::new();
    words.extend(Analysis::CONSTANT_LOAD_WORDS.into_iter().filter(|_| !analysis.constant_loads));
    words.extend((!analysis.reads_architecture).then_some("__CUDA_ARCH__"));
    let lines =
        |word| (format!("{}#define {word} {WITHHELD}\n", save_and_remove(word)), restore(word));
    let (taken, given): (String, String) = words.into_iter().map(lines).unzip();
    // The pass for nvcc's host side has no `__CUDA_ARCH__`, and must not seem to.
    let on_device = |lines| format!("#ifdef __CUDA_ARCH__\n{lines}#endif\n");
    (on_device(taken), on_device(given))
}

fn save_and_remove(name: &str) -> String {
    format!("#pragma push_macro(\"{name}\")\n#undef {name}\n")
}

fn restore(name: &str) -> String {
    format!("#pragma pop_macro(\"{name}\")\n")
}
