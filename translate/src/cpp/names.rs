//! Keeps users' names apart from each other, from C++'s and from ours.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Keywords, the macros of the system's headers that are in lower case, our own names and CUDA's.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline \
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template \
    this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t \
    while xor xor_eq errno i386 linux math_errhandling stderr stdin stdout unix bfloat16 complex float16 ks ptrdiff_t rs \
    rust f32 f64 i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 env fault i site tag threadIdx blockIdx blockDim \
    gridDim warpSize";

fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());
    WORDS.contains(name)
}

/// A name that C++ can take, and that is no macro's.
pub(super) fn safe_name(name: &str) -> String {
    let letter = |letter: char| {
        if letter.is_ascii_alphanumeric() || letter == '_' {
            letter.to_string()
        } else {
            format!("u{:x}", letter as u32)
        }
    };
    let parts: Vec<String> = name
        .split('_')
        .filter(|part| !part.is_empty())
        .map(|part| part.chars().map(letter).collect())
        .collect();
    let name = parts.join("_");
    // Macros are in capitals, but for such as `M_PIl`, `L_tmpnam` and `cudaStreamLegacy`.
    let may_be_macro = name.starts_with(char::is_uppercase)
        && (name.contains('_') || !name.contains(char::is_lowercase))
        || name.starts_with("cuda");
    match name.chars().next() {
        None | Some('0'..='9') => format!("v{name}"),
        _ if may_be_macro || is_reserved(&name) => name + "_",
        _ => name,
    }
}

#[derive(Default)]
pub(crate) struct Namer(HashSet<String>);

impl Namer {
    pub(super) fn taking(name: &str) -> Self {
        Self([name.to_owned()].into())
    }

    /// For a local or a member. Types and tables start with a capital, and functions with `fn_`.
    pub(crate) fn variable(&mut self, wish: &str) -> String {
        let wish = safe_name(wish);
        self.name(&if wish.starts_with(char::is_uppercase) || wish.starts_with("fn_") {
            format!("v_{wish}")
        } else {
            wish
        })
    }

    /// A name like `wish` that it has not given before.
    pub(super) fn name(&mut self, wish: &str) -> String {
        let wish = safe_name(wish);
        let numbered = (2..).map(|number| {
            format!(
                "{wish}{}{number}",
                if wish.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" }
            )
        });
        let mut candidates =
            [wish.clone()].into_iter().chain(numbered.filter(|name| !is_reserved(name)));
        candidates.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
