//! What a unit's meaning may depend on, besides its own text.

use kernsmith_syntax::cpp;

#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// It includes files, whose definitions are outside the namespaces of its variants.
    pub(crate) includes: bool,
    /// nvcc and the host compiler may see different code.
    pub(crate) depends_on_compiler: bool,
    /// It uses the value of `__CUDA_ARCH__`, so one architecture cannot speak for the others.
    pub(crate) depends_on_arch: bool,
    /// It may use whatever `<cmath>` happens to declare in `std`.
    uses_std: bool,
}

impl Reach {
    /// `code` is all of the user's C++, with the files that it includes.
    pub(crate) fn of(code: &[&str], options: &[String]) -> Self {
        let code = code.iter().copied().chain(options.iter().map(String::as_str));
        let tokens: Vec<_> = code.flat_map(cpp::tokens).filter(|&token| token != "(").collect();
        let has = |directive: &str| {
            tokens.windows(2).any(|pair| pair[0] == "#" && pair[1].starts_with(directive))
        };
        let depends_on_arch = tokens.windows(2).any(|pair| {
            pair[1].starts_with("__CUDA_ARCH") && !matches!(pair[0], "ifdef" | "ifndef" | "defined")
        });
        let includes = has("include");
        let depends_on_compiler = includes || has("if") || depends_on_arch || !options.is_empty();
        let uses_std = includes || !options.is_empty() || tokens.contains(&"std");
        Self { includes, depends_on_compiler, depends_on_arch, uses_std }
    }

    /// A flag for either compiler that skips what the unit cannot reach.
    ///
    /// It is the include guard of libstdc++'s special functions, such as `std::beta`. With the
    /// headers that they bring in, they are a quarter of the time that an empty kernel takes.
    /// `ambient` has the flags that the compiler gets from the environment, which may ask for them.
    pub(crate) fn shortcut(self, ambient: &str) -> Option<&'static str> {
        let wanted = self.uses_std || ambient.contains("__STDCPP_WANT_MATH_SPEC_FUNCS__");
        (!wanted).then_some("-D_GLIBCXX_BITS_SPECFUN_H")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_can_reach_std_gets_all_of_it() {
        let has_shortcut =
            |code, options: &[String]| Reach::of(&[code], options).shortcut("-O3").is_some();
        assert!(has_shortcut("y = exp(x) // as std::exp", &[]));
        for code in ["y = std::max(x, x)", "using namespace std;", "#include <algorithm>"] {
            assert!(!has_shortcut(code, &[]), "{code}");
        }
        assert!(!has_shortcut("y = MAX(x, x)", &["-DMAX=std::max".to_owned()]));
        assert_eq!(Reach::of(&[], &[]).shortcut("-D__STDCPP_WANT_MATH_SPEC_FUNCS__=1"), None);
    }

    #[test]
    fn only_code_that_can_differ_costs_more_runs_of_nvcc() {
        for (code, expected) in [
            ("#define N 2\nstruct A { float v[N]; }; // #if", (false, false)),
            ("#include HEADER", (true, false)),
            ("#ifdef __CUDA_ARCH__\n#elif defined(__CUDA_ARCH__)\n#endif", (true, false)),
            ("#if 900 <= __CUDA_ARCH__\n#endif", (true, true)),
        ] {
            let reach = Reach::of(&[code], &[]);
            assert_eq!((reach.depends_on_compiler, reach.depends_on_arch), expected, "{code}");
        }
    }
}
