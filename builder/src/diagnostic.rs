//! Reads the errors and warnings out of what nvcc, GCC and Clang print.

/// The start of the file names that `#line` gives to a variant's parts.
const VARIANT_PREFIX: &str = "ks-user/";

/// The warnings that are sure to be mistakes, as GCC, Clang and nvcc label them: a function without
/// a `return`, and an expression without an effect.
const WARNINGS: &[&str] =
    &["[-Wreturn-type]", "[-Wunused-value]", "[-Wunused-comparison]", "#117-D", "#174-D", "#940-D"];

/// One error or warning of a C++ compiler.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// The compiler's words.
    pub message: String,
    /// Where it arose, then the instantiations and macro uses that led there, innermost first.
    pub places: Vec<Place>,
}

/// A position in C++ source.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// A file's path, or the name of a declaration's fragment.
    pub file: String,
    /// The variant whose fragment it is in, if it is in one.
    pub variant: Option<usize>,
    /// The line, from 1.
    pub line: usize,
    column: Column,
}

#[derive(Clone, Debug, PartialEq)]
enum Column {
    Unknown,
    /// In bytes, from 1.
    Number(usize),
    /// nvcc gives no column, but quotes the preprocessed line: this much precedes its caret.
    After(String),
}

impl Place {
    fn new(file: &str, line: &str, column: Column) -> Option<Self> {
        let fragment = file.strip_prefix(VARIANT_PREFIX).and_then(|rest| rest.split_once('/'));
        Some(Self {
            file: fragment.map_or(file, |(_, name)| name).to_owned(),
            variant: fragment.and_then(|(variant, _)| variant.parse().ok()),
            line: line.parse().ok()?,
            column,
        })
    }

    /// Parses `file(line)`, `file:line` or `file:line:column`.
    fn parse(text: &str) -> Option<Self> {
        // GCC gives no line for the text of a `-D`.
        if text == "<command-line>" {
            return Self::new(text, "1", Column::Unknown);
        }
        if let Some((file, line)) = text.strip_suffix(')').and_then(|text| text.rsplit_once('(')) {
            return Self::new(file, line, Column::Unknown);
        }
        let (head, last) = text.rsplit_once(':')?;
        head.rsplit_once(':')
            .and_then(|(file, line)| Self::new(file, line, Column::Number(last.parse().ok()?)))
            .or_else(|| Self::new(head, last, Column::Unknown))
    }

    /// The offset of this place in `line`, which is the text of its line as the user wrote it.
    pub fn offset_in(&self, line: &str) -> Option<usize> {
        match &self.column {
            Column::Unknown => None,
            Column::Number(column) => column.checked_sub(1).filter(|&at| line.is_char_boundary(at)),
            Column::After(quoted) => {
                let mut written = line.char_indices().filter(|(_, next)| !next.is_whitespace());
                let mut quoted = quoted.chars().filter(|next| !next.is_whitespace());
                // Where the two differ, a macro was expanded.
                quoted
                    .all(|next| written.next().is_some_and(|(_, own)| own == next))
                    .then_some(())?;
                Some(written.next().map_or(line.trim_end().len(), |(at, _)| at))
            }
        }
    }
}

impl Diagnostic {
    /// The errors in a compiler's output.
    pub fn parse(log: &str) -> Vec<Self> {
        Self::read(log, Self::error)
    }

    /// The warnings in a compiler's output that are worth showing.
    pub fn parse_warnings(log: &str) -> Vec<Self> {
        Self::read(log, Self::warning)
    }

    fn read(log: &str, heading: fn(&str) -> Option<Self>) -> Vec<Self> {
        let mut errors: Vec<Self> = Vec::new();
        // Whether the lines belong to the last of `errors`.
        let mut is_open = false;
        // GCC prints the instantiations before an error, once for all errors in the function.
        let mut context = Vec::new();
        let mut previous = "";
        for line in log.lines() {
            let last = errors.last_mut().filter(|_| is_open);
            if let Some(mut error) = heading(line) {
                is_open = true;
                error.places.extend_from_slice(&context);
                errors.push(error);
            } else if line.contains(": warning") && !line.starts_with(' ') {
                is_open = false;
            } else if line.contains(": In ") || line.contains(": At global scope") {
                context.clear();
            } else if let Some((place, _)) = line.split_once(":   required ") {
                context.extend(Place::parse(place));
            } else if let Some(error) = last {
                error.continue_with(line, previous);
            }
            previous = line;
        }
        errors
    }

    pub(crate) fn is_missing_file(&self) -> bool {
        let signs = ["No such file", "file not found", "cannot open source file"];
        signs.iter().any(|sign| self.message.contains(sign))
    }

    fn warning(line: &str) -> Option<Self> {
        let label = WARNINGS.iter().find(|&label| line.contains(label))?;
        let (place, message) = line.split_once(": warning")?;
        let places = vec![Place::parse(place).filter(|_| !line.starts_with(' '))?];
        let message = message.replace(label, "");
        Some(Self { message: without_variant_namespaces(message.trim_matches([' ', ':'])), places })
    }

    fn error(line: &str) -> Option<Self> {
        if let Some(tool) = ["ptxas", "nvcc"].into_iter().find(|tool| line.starts_with(tool)) {
            let (head, message) = line.split_once(" : ")?;
            let is_error = head.contains("error") || head.contains("fatal");
            let is_summary = message.contains("aborted due to errors");
            let message = format!("{tool}: {}", message.trim());
            return (is_error && !is_summary).then(|| Self { message, places: Vec::new() });
        }
        let kinds =
            [": error: ", ": error #", ": fatal error: ", ": catastrophic error: ", ": Error: "];
        let (place, message) = kinds.iter().find_map(|kind| line.split_once(kind))?;
        let places = vec![Place::parse(place).filter(|_| !line.starts_with(' '))?];
        Some(Self { message: without_variant_namespaces(message), places })
    }

    fn continue_with(&mut self, line: &str, previous: &str) {
        if line.trim() == "^" {
            if let Some(place @ Place { column: Column::Unknown, .. }) = self.places.first_mut() {
                place.column = Column::After(previous.chars().take(line.len() - 1).collect());
            }
        } else if let Some((place, _)) = line.split_once(": note: in ") {
            self.places.extend(Place::parse(place));
        } else if line.contains("argument types are") {
            self.message += &format!("; {}", without_variant_namespaces(line.trim()));
        } else if let Some((_, place)) = line.rsplit_once("\" at line ") {
            let file = self.places.first().map(|place| place.file.as_str()).unwrap_or_default();
            let (line, file) = place.trim().split_once(" of ").unwrap_or((place.trim(), file));
            let place = Place::new(file, line, Column::Unknown);
            self.places.extend(place);
        }
    }
}

fn without_variant_namespaces(message: &str) -> String {
    let mut pieces = message.split("ks_variant_");
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(head, |text, piece| {
        let rest = piece.trim_start_matches(|next: char| next.is_alphanumeric() || next == '_');
        text + rest.trim_start_matches("::")
    })
}
