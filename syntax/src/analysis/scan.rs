//! The one pass over a declaration's C++.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kernsmith_abi::Role;

use super::{Analysis, Cost, PreludePart, Product, TypeDeclaration};
use super::{addresses, cost, headers, outputs, prelude, product, roles};
use crate::kind::Setting;
use crate::{Fold, Param, RawSource, RawSpec, cpp, options};

/// A piece of C++, and the key that it was given under.
pub(super) struct Fragment<'a> {
    pub(super) key: &'static str,
    pub(super) setting: Option<Setting>,
    pub(super) tokens: Vec<&'a str>,
}

impl Fragment<'_> {
    fn runs(&self, condition: fn(Setting) -> bool) -> bool {
        self.setting.is_some_and(condition)
    }
}

/// A declaration's C++, lexed.
struct Scan<'a> {
    fragments: Vec<Fragment<'a>>,
    /// The tokens of every fragment.
    all: Vec<&'a str>,
    /// The tokens of the `#define` lines, which can end up anywhere.
    macros: Vec<&'a str>,
    includes: Vec<&'a str>,
    has_options: bool,
}

/// Analyses the fragments of a generated kernel, and settles which of `params` are scalars.
pub(crate) fn analyse(
    code: &[(&'static str, &str)],
    options: &[String],
    params: &mut [Param],
    placeholders: &[String],
) -> Analysis {
    let texts = texts(code, options);
    let scan = Scan::new(&texts, options);
    let preamble = scan.tokens(|code| code.key == "preamble");
    let own = scan.tokens(|code| code.setting.is_some());
    let implied_scalars = roles::take_as_scalars(params, &scan.fragments, &own, &scan.macros);

    let has_unseen_header = !scan.includes.iter().copied().all(headers::is_known);
    let opaque = has_unseen_header || scan.pastes();
    // A preamble's functions cannot see the kernel's names, but its macros can.
    let visible =
        [own, scan.tokens(|code| code.key == "reduce_type"), scan.macros.clone()].concat();
    let names = |names: &[&str]| opaque || visible.iter().any(|token| names.contains(token));
    let is_coordinates = |(at, token): (usize, &&str)| {
        *token == "_ind" && visible.get(at + 1..at + 3) != Some(&[".", "size"])
    };
    let reads_coordinates = opaque || visible.iter().enumerate().any(is_coordinates);

    let mut parts = prelude::named(&scan.all, params);
    let names_halves = parts.contains(&PreludePart::Half);
    parts.extend(prelude::for_headers().filter(|_| has_unseen_header));
    parts.extend(prelude::all().filter(|_| scan.pastes()));

    let repeated = scan.tokens(|code| code.runs(|setting| setting.repeats));
    let address = |param: &Param| {
        let mut fragments = scan
            .fragments
            .iter()
            .filter(|code| code.runs(|setting| setting.makes_scalars.is_none()));
        let fragment =
            fragments.find(|code| addresses::takes_address(&code.tokens, &param.name))?;
        Some((param.name.clone(), fragment.key))
    };
    let inputs = params.iter().filter(|param| param.role == Role::Input);
    Analysis {
        reads_position: names(&["i"]),
        reads_coordinates,
        reads_index: names(&["_index", "_J", "_j"]),
        reads_result_index: names(&["_i", "_j"]),
        updates_outputs: params
            .iter()
            .any(|param| param.role == Role::Output && !scan.overwrites(&param.name, opaque)),
        takes_no_references: !opaque
            && scan.includes.is_empty()
            && scan.macros.is_empty()
            && !addresses::may_refer(&scan.all, params),
        cost: match has_unseen_header {
            true => Cost::Heavy,
            false => cost::of(&repeated, &preamble, placeholders),
        },
        prelude: parts,
        is_cupy_dialect: true,
        names_halves,
        declared_types: declared_types(&preamble),
        member_names: candidates(&preamble),
        implied_scalars,
        addressed_inputs: inputs.filter_map(address).collect(),
        ..scan.for_compilers(opaque)
    }
}

/// Says whether `fold`, with this `preamble`, is a sum of products.
pub(crate) fn analyse_product(
    fold: &Fold,
    preamble: &str,
    options: &[String],
    params: &[Param],
    placeholders: &[String],
    tf32: bool,
) -> Product {
    let texts = texts(&[("preamble", preamble), ("post", &fold.post)], options);
    let scan = Scan::new(&texts, options);
    let opaque = scan.pastes() || !scan.includes.iter().copied().all(headers::is_known);
    let is_redefined = |word: &str| {
        opaque
            || scan.all.contains(&"operator")
            || scan.macros.windows(2).any(|pair| pair == ["define", word])
            || word == "ks" && scan.all.contains(&word)
    };
    product::Words { params, placeholders, is_redefined: &is_redefined }.recognise(fold, tf32)
}

/// Analyses hand-written kernels, with the user's files that they include.
pub(crate) fn analyse_raw(spec: &RawSpec, files: &[(&Path, &str)]) -> Analysis {
    let mut code: Vec<_> = files.iter().map(|&(_, text)| ("file", text)).collect();
    if let RawSource::Inline(source) = &spec.source {
        code.push(("source", source));
    }
    code.extend(spec.kernels.iter().map(|kernel| ("name", &kernel.cpp_name[..])));
    let texts = texts(&code, &spec.options);
    let mut scan = Scan::new(&texts, &spec.options);
    if let RawSource::File(path) = &spec.source {
        scan.includes.push(path);
    }

    let is_seen = |include: &str| {
        let name = Path::new(include.trim_start_matches(['.', '/']));
        headers::is_known(include)
            || include.starts_with("ks/")
            || !include.is_empty() && files.iter().any(|(path, _)| path.ends_with(name))
    };
    let opaque = scan.pastes() || !scan.includes.iter().copied().all(is_seen);
    // The source brings its own environment, so only the element classes are ours to add.
    let names_halves = scan.all.iter().any(|token| matches!(*token, "float16" | "bfloat16"));
    Analysis {
        prelude: names_halves.then_some(PreludePart::Half).into_iter().collect(),
        member_names: candidates(&scan.all),
        ..scan.for_compilers(opaque)
    }
}

/// The names in an included file that may be a struct's members.
pub(crate) fn member_names(file: &str) -> BTreeSet<String> {
    candidates(&cpp::tokens(&cpp::spliced(file)))
}

/// The fragments as the compiler sees them, and then the macros and headers of `options`.
fn texts(code: &[(&'static str, &str)], options: &[String]) -> Vec<(&'static str, String)> {
    let mut lines: String = options::macros(options).iter().map(options::Macro::line).collect();
    lines
        .extend(options::pre_included(options).iter().map(|path| format!("#include \"{path}\"\n")));
    // What is passed on to the preprocessor may define macros too.
    let passed_on = options::values(options, &["-Xcompiler", "--compiler-options"]);
    lines.extend(passed_on.iter().map(|option| format!("#define {option}\n")));
    code.iter().map(|&(key, text)| (key, cpp::spliced(text))).chain([("options", lines)]).collect()
}

impl<'a> Scan<'a> {
    fn new(texts: &'a [(&'static str, String)], options: &[String]) -> Self {
        let (mut fragments, mut macros, mut includes) = (Vec::new(), Vec::new(), Vec::new());
        for (key, text) in texts {
            let mut tokens = Vec::new();
            for line in cpp::lines(text) {
                let found = cpp::tokens(line);
                match found[..] {
                    ["#", "define", ..] => macros.extend(&found),
                    ["#", ..] => includes.extend(cpp::includes(line)),
                    // The other spelling of `#` could begin any directive.
                    ["%", ":", ..] => includes.push(""),
                    _ => {}
                }
                tokens.extend(found);
            }
            fragments.push(Fragment { key, setting: Setting::of(key), tokens });
        }
        let has_options = !options.is_empty();
        let scan = Self { fragments, all: Vec::new(), macros, includes, has_options };
        Self { all: scan.tokens(|_| true), ..scan }
    }

    /// The tokens of the chosen fragments, with a semicolon between each and the next.
    fn tokens(&self, chosen: impl Fn(&Fragment) -> bool) -> Vec<&'a str> {
        let fragments = self.fragments.iter().filter(|fragment| chosen(fragment));
        fragments.map(|fragment| &fragment.tokens[..]).collect::<Vec<_>>().join(&";")
    }

    /// Whether a macro joins tokens, which can make any name.
    fn pastes(&self) -> bool {
        self.macros.windows(2).any(|pair| matches!(pair, ["#", "#"] | ["%", ":"]))
    }

    /// Whether the body or `post` is sure to assign the output `name` without reading it.
    fn overwrites(&self, name: &str, opaque: bool) -> bool {
        let is_default = |code: &Fragment| code.key == "post" && code.tokens.is_empty();
        let statements = self.tokens(|code| code.runs(|setting| setting.assigns_outputs));
        let may_hide_a_use =
            |token: &&str| *token == name || *token == "{" || outputs::JUMPS.contains(token);
        !opaque
            && !self.macros.iter().any(may_hide_a_use)
            && !self.all.windows(3).any(|tokens| tokens == ["operator", "=", "("])
            && (self.fragments.iter().any(is_default) || outputs::is_overwritten(&statements, name))
    }

    /// What decides how the compilers are run, for generated and hand-written kernels alike.
    fn for_compilers(&self, opaque: bool) -> Analysis {
        let has = |words: &[&str]| opaque || self.all.iter().any(|token| words.contains(token));
        let reads_value = |(at, token): (usize, &&str)| {
            token.starts_with("__CUDA_ARCH")
                && !matches!(
                    self.all[..at],
                    [.., "ifdef" | "ifndef" | "defined"] | [.., "defined", "("]
                )
        };
        let reads_architecture = opaque || self.all.iter().enumerate().any(reads_value);
        let includes_files = !self.includes.is_empty();
        let has_condition =
            self.all.windows(2).any(|pair| pair[0] == "#" && pair[1].starts_with("if"));
        let mut written = self.fragments.iter().filter(|code| code.key != "file");
        Analysis {
            reads_architecture,
            constant_loads: has(&Analysis::CONSTANT_LOAD_WORDS),
            includes_files,
            differs_by_compiler: includes_files
                || self.has_options
                || has_condition
                || reads_architecture
                // The two devices' libraries need not return the same types.
                || has(&["decltype", "typeof", "__typeof__"]),
            uses_std: includes_files || self.has_options || has(&["std"]),
            unbalanced_bracket: written
                .find_map(|code| Some((unbalanced_bracket(&code.tokens)?, code.key))),
            ..Analysis::default()
        }
    }
}

fn declared_types(preamble: &[&str]) -> BTreeMap<String, TypeDeclaration> {
    let mut declared = BTreeMap::new();
    for (at, pair) in preamble.windows(2).enumerate() {
        let is_template_parameter = matches!(preamble[..at], [.., "<" | ","]);
        let mut keys = ["struct", "class", "union"].into_iter();
        let class = keys.find(|&key| key == pair[0] && !is_template_parameter);
        match (class, pair) {
            (Some(key), [_, name]) => {
                declared.insert((*name).to_owned(), TypeDeclaration::Class(key));
            }
            (_, [name, ";"] | ["using", name]) if cpp::is_identifier(name) => {
                declared.entry((*name).to_owned()).or_insert(TypeDeclaration::Alias);
            }
            _ => {}
        }
    }
    declared
}

fn candidates(tokens: &[&str]) -> BTreeSet<String> {
    let ends_name = |pair: &&[&str]| pair[1].starts_with([';', ',', '[', '=', '{', ')', '_']);
    let names: BTreeSet<_> = tokens.windows(2).filter(ends_name).map(|pair| pair[0]).collect();
    let is_free = |name: &&str| {
        cpp::is_identifier(name)
            && !cpp::is_keyword(name)
            && !name.starts_with("__")
            && *name != "defined"
    };
    names.into_iter().filter(is_free).map(str::to_owned).collect()
}

/// The first bracket that has no partner, unless the preprocessor could supply one.
fn unbalanced_bracket(tokens: &[&str]) -> Option<char> {
    if tokens.contains(&"#") {
        return None;
    }
    let mut open = Vec::new();
    for first in tokens.iter().filter_map(|token| token.chars().next()) {
        match (first, open.last().copied()) {
            ('(' | '[' | '{', _) => open.push(first),
            (')', Some('(')) | (']', Some('[')) | ('}', Some('{')) => drop(open.pop()),
            (')' | ']' | '}', innermost) => return innermost.or(Some(first)),
            _ => {}
        }
    }
    open.pop()
}
