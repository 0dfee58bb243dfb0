//! Tuned constants that differ by architecture.

use crate::Constant;

/// A number for each architecture. In C++ it is a plain constant.
///
/// No result may depend on the two sides agreeing: a GPU may run PTX that was made for an older one.
/// In a kernel's header, each step costs one more pass of nvcc's front end.
#[derive(Clone, Copy, Debug)]
pub struct ByArch {
    /// An architecture, such as 80, and the value below it. Ascending.
    pub before: &'static [(u32, usize)],
    /// The value for the rest.
    pub newest: usize,
}

impl ByArch {
    /// The value for `arch`.
    pub fn on(self, arch: u32) -> usize {
        self.before
            .iter()
            .find(|&&(limit, _)| arch < limit)
            .map_or(self.newest, |&(_, value)| value)
    }
}

impl Constant for ByArch {
    fn define(&self, name: &str) -> String {
        let mut text = "#if 0\n".to_owned();
        for (limit, value) in self.before {
            text += &format!("#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {limit}0\n");
            text += &value.define(name);
        }
        format!("{text}#else\n{}#endif\n", self.newest.define(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_step_at_the_same_architectures() {
        let blocks = ByArch { before: &[(80, 4), (90, 5)], newest: 6 };
        assert_eq!([75, 80, 89, 90, 120].map(|arch| blocks.on(arch)), [4, 5, 5, 6, 6]);
        let text = blocks.define("N");
        assert!(text.contains("< 800\nconstexpr int N = 4;\n#elif"), "{text}");
        assert!(
            text.ends_with("< 900\nconstexpr int N = 5;\n#else\nconstexpr int N = 6;\n#endif\n")
        );
    }
}
