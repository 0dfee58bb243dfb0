//! Gathers cases into kernels, since each kernel costs seconds to compile.

/// One arm of a kernel's `match`.
pub struct Case {
    pub name: String,
    /// The device functions that it calls.
    pub items: String,
    /// Computes a `(u64, f64, f64)` from `i` and `j`, of `u64`, and `x`, `y` and `z`, of `f64`.
    pub code: String,
    /// An expression for the tests' `Tolerance`.
    pub tolerance: String,
}

pub const EXACT: &str = "Tolerance::Exact";

/// Kernels of at most `size` cases, each with its test.
pub fn kernels(subject: &str, cases: &[Case], size: usize) -> String {
    let even = cases.len().div_ceil(cases.len().div_ceil(size).max(1)).max(1);
    let numbered = cases.chunks(even).enumerate();
    numbered.map(|(k, cases)| indented(&kernel(&format!("{subject}_{k}"), cases))).collect()
}

fn kernel(name: &str, cases: &[Case]) -> String {
    let (mut items, mut arms, mut list) = (String::new(), String::new(), String::new());
    for (k, case) in cases.iter().enumerate() {
        items += &case.items;
        arms += &format!("{k} => {}\n", case.code);
        list += &format!("({:?}, {}),\n", case.name, case.tolerance);
    }
    format!(
        "{items}#[kernel(strict)]
        fn {name}(case: usize, i: u64, j: u64, x: f64, y: f64, z: f64) -> (u64, f64, f64) {{
            match case {{
                {arms}_ => unreachable!(),
            }}
        }}

        #[test]
        fn {name}_agrees_with_rustc() {{
            let cases = [
                {list}];
            compare(file!(), &cases, {name}::body, |case, [i, j], [x, y, z]| {name}(case, i, j, x, y, z));
        }}\n\n"
    )
}

pub fn indented(source: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        let line = line.trim();
        depth -= usize::from(line.starts_with(['}', ']']));
        let margin = "    ".repeat(depth);
        depth += usize::from(line.ends_with(['{', '[']));
        format!("{margin}{line}\n")
    };
    source.lines().map(indent).collect()
}
