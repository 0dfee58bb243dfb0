//! Learns sizes and offsets from a compiler, by appending a table to the source and reading it out
//! of the object file. Nothing is run, so this works when cross-compiling.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use kernsmith_abi::call::MAX_ELEMENT_BYTES;
use serde::{Deserialize, Serialize};

const MARKER: &[u8] = b"kernsmith sizes:";

/// The layout that C++ gives a struct.
#[derive(Clone, Serialize, Deserialize)]
pub struct StructLayout {
    /// Its name in both languages.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// Its alignment.
    pub align: usize,
    /// Its public data members.
    pub members: Vec<Member>,
    /// The kind of number in each byte: `i`, `u`, `f`, or `b` for `bfloat16`. The letter is a
    /// capital in a number's first byte, and `?` where it is not known.
    pub numbers: String,
}

/// Two devices may spell the same bits differently.
impl PartialEq for StructLayout {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.bytes, self.align, &self.members)
            == (&other.name, other.bytes, other.align, &other.members)
    }
}

/// A data member of a C++ struct.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its distance from the start of the struct.
    pub offset: usize,
    /// Its size.
    pub bytes: usize,
}

/// The answers to a [`Probe`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sizes {
    /// One for each variant that has an accumulator.
    pub(crate) accumulator_bytes: Vec<usize>,
    pub(crate) structs: Vec<StructLayout>,
}

impl Sizes {
    /// Checks that `other` is the same, since the runtime has one set of sizes for all devices.
    /// `places` says where each holds.
    pub(crate) fn agree(&self, other: &Self, places: [&str; 2]) -> Result<(), String> {
        let [here, there] = places;
        let mut sizes = self.accumulator_bytes.iter().zip(&other.accumulator_bytes);
        let mut layouts = self.structs.iter().chain(&other.structs);
        let is_shared = |layout| self.structs.contains(layout) && other.structs.contains(layout);
        let difference = if let Some((a, b)) = sizes.find(|(a, b)| a != b) {
            format!("the accumulator has {a} bytes {here} but {b} {there}")
        } else if let Some(layout) = layouts.find(|layout| !is_shared(layout)) {
            format!("`{}` has one layout {here} and another {there}", layout.name)
        } else {
            return Ok(());
        };
        Err(format!(
            "{difference}: a type must be the same on every device, so it cannot depend on \
             `__CUDA_ARCH__`, or on an option that only nvcc sees"
        ))
    }
}

/// The questions to put to a compiler.
pub(crate) struct Probe {
    /// Arrays whose size is that of a variant's accumulator.
    pub(crate) accumulators: Vec<String>,
    /// The structs that each variant uses.
    structs: Vec<(usize, String)>,
    /// The names that may be members.
    candidates: BTreeSet<String>,
}

impl Probe {
    pub(crate) fn new(
        accumulators: Vec<String>,
        structs: Vec<(usize, String)>,
        member_names: &BTreeSet<String>,
    ) -> Self {
        // The members of CUDA's vector types, which a typedef may name.
        let mut candidates = BTreeSet::from(["x", "y", "z", "w"].map(String::from));
        candidates.extend(member_names.iter().filter(|_| !structs.is_empty()).cloned());
        Self { accumulators, structs, candidates }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.accumulators.is_empty() && self.structs.is_empty()
    }

    /// C++ to append to a unit. It takes effect under `KS_PROBE`.
    pub(crate) fn source(&self) -> String {
        if self.is_empty() {
            return String::new();
        }
        let mut source =
            format!("\n#ifdef KS_PROBE\n#line 1 \"ks-probe\"\n{}", include_str!("probe.cuh"));
        let mut letters = String::new();
        if !self.structs.is_empty() {
            let _ = writeln!(source, "#define KS_MOST_BYTES {MAX_ELEMENT_BYTES}");
            source += include_str!("probe_structs.cuh");
            for (index, name) in self.candidates.iter().enumerate() {
                // A macro's name is no member's, and would not even parse as one.
                let _ = writeln!(
                    source,
                    "#ifdef {name}\nKS_NO_MEMBER({index})\n#else\nKS_MEMBER({index}, {name})\n#endif"
                );
            }
            let members = (0..self.candidates.len()).map(|k| format!("ks_member_{k}<ks_struct>"));
            let _ = writeln!(
                source,
                "template <class ks_struct> constexpr char ks_letter_in_members(unsigned ks_at) \
                 {{ return ks_letter_among<{}>(ks_at); }}",
                members.collect::<Vec<_>>().join(", "),
            );
        }
        let mut sizes: Vec<_> =
            self.accumulators.iter().map(|name| format!("sizeof({name})")).collect();
        for (variant, name) in &self.structs {
            let _ = writeln!(
                source,
                "namespace ks_variant_{variant} {{ using ks_is_{name} = {name}; }}"
            );
            let ty = format!("ks_variant_{variant}::ks_is_{name}");
            sizes.extend([format!("sizeof({ty})"), format!("alignof({ty})")]);
            for at in (0..MAX_ELEMENT_BYTES).step_by(16) {
                let _ = write!(letters, "\n  KS_LETTERS_16({ty}, {at}),");
            }
            for index in 0..self.candidates.len() {
                sizes.extend(
                    ["offset", "bytes"].map(|size| format!("ks_member_{index}<{ty}>::{size}")),
                );
            }
        }
        let marker: String = MARKER.iter().map(|byte| format!("{byte}, ")).collect();
        let sizes: String = sizes.iter().map(|size| format!("\n  KS_ANSWER({size}),")).collect();
        source + &format!("KS_ANSWERS = {{{marker}{letters}{sizes}\n}};\n#endif\n")
    }

    /// Reads the answers out of an object file or a cubin.
    pub(crate) fn read(&self, object: &[u8]) -> Option<Sizes> {
        if self.is_empty() {
            return Some(Sizes::default());
        }
        let start = object.windows(MARKER.len()).position(|window| window == MARKER)?;
        let (letters, words) = object[start + MARKER.len()..]
            .split_at_checked(self.structs.len() * MAX_ELEMENT_BYTES)?;
        let (words, _) = words.as_chunks();
        let mut words = words.iter().map(|&word| u32::from_le_bytes(word) as usize);

        let accumulator_bytes =
            self.accumulators.iter().map(|_| words.next()).collect::<Option<_>>()?;
        let mut structs = Vec::new();
        for ((_, name), letters) in self.structs.iter().zip(letters.chunks(MAX_ELEMENT_BYTES)) {
            let (bytes, align) = (words.next()?, words.next()?);
            let numbers = letters.iter().take(bytes).map(|&letter| char::from(letter)).collect();
            let mut layout =
                StructLayout { name: name.clone(), bytes, align, members: Vec::new(), numbers };
            for name in &self.candidates {
                let member =
                    Member { name: name.clone(), offset: words.next()?, bytes: words.next()? };
                layout.members.extend((member.bytes != 0).then_some(member));
            }
            if !structs.contains(&layout) {
                structs.push(layout);
            }
        }
        Some(Sizes { accumulator_bytes, structs })
    }
}
