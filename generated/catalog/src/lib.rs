//! The declarations of the ready-made kernels, for any choice of element types.
//!
//! Each file under `declarations/` is a family: the source of a Rust module, in which a name with a
//! `$` stands for a list of types. The build script of `kernsmith-kernels` compiles whole families,
//! and its `import!` single items.
//!
//! This crate is an implementation detail of `kernsmith-kernels` and has no stable interface.

mod absent;
mod item;
mod lists;
mod selection;
mod sorts;

pub use item::Item;
pub use selection::Selection;

/// The kernels of one cargo feature.
pub struct Family {
    /// The feature's name.
    pub name: &'static str,
    /// The families whose functions it calls. They come after it, and its feature enables theirs.
    pub uses: &'static [&'static str],
    text: &'static str,
}

macro_rules! families {
    ($($name:literal $(uses $($used:literal)+)?),*) => {
        /// Every family.
        pub const FAMILIES: &[Family] = &[$(
            Family {
                name: $name,
                uses: &[$($($used),+)?],
                text: include_str!(concat!("../declarations/", $name, ".rs")),
            }
        ),*];
    };
}

families!(
    "arithmetic",
    "comparisons",
    "grouping" uses "segmented" "sorts",
    "selecting" uses "indexing" "sorts",
    "indexing",
    "linalg",
    "making",
    "math",
    "random",
    "reductions",
    "rows",
    "scans",
    "segmented",
    "sorts"
);

impl Family {
    /// The source of a module with all of the family's kernels.
    pub fn source(&self, selection: &Selection) -> String {
        let absent = self.items(selection).into_iter().map(|item| item.absent);
        self.filled(selection) + &absent.collect::<String>()
    }

    /// The same, in pieces.
    pub fn items(&self, selection: &Selection) -> Vec<Item> {
        let (blank, filled) = (sorts::fill(self.text, selection), self.filled(selection));
        let pairs = item::split(&blank).into_iter().zip(item::split(&filled));
        let described = pairs.map(|(blank, mut item)| {
            if let Some(list) = blank.list() {
                item.lacks_types = lists::rows(&list, selection).is_empty();
                let kernels = item.name.iter().chain(&item.helper);
                item.absent = kernels.map(|name| absent::impls(name, &list, selection)).collect();
            }
            item
        });
        described.collect()
    }

    fn filled(&self, selection: &Selection) -> String {
        lists::fill(&sorts::fill(self.text, selection), selection)
    }
}
