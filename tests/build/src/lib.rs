//! Crates outside the workspace, for tests to build with cargo.

pub mod fatbin;
pub mod mock;
mod project;

pub use project::{Outcome, Project, workspace};

/// A kernel that compiles quickly, and that adds `amount` to an `i32`.
pub fn adder(name: &str, amount: i32) -> String {
    format!(
        "#[kernsmith::elementwise(\"i32 x -> i32 y\", \"y = x + {amount}\")]\npub fn {name}();\n"
    )
}

/// A `main` that prints the results of `kernels` for zero.
pub fn main_calling(kernels: &[&str]) -> String {
    let calls: Vec<_> = kernels.iter().map(|name| format!("{name}(0)?.item()?")).collect();
    let calls = calls.join(", ");
    format!("fn main() -> kernsmith::Result<()> {{\nprint!(\"{{:?}}\", [{calls}]);\nOk(())\n}}\n")
}
