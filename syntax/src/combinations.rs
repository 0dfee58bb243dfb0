//! `types(..)`: the combinations of types to compile.

use proc_macro2::{Delimiter, Span, TokenTree};

use crate::Builtin::{self, *};
use crate::Type;
use crate::errors::one_of;
use crate::keys::Key;
use crate::parser::Parser;
use crate::tokens::{self, error_at, is_punct, is_word};

/// The most combinations of types that one kernel may have.
pub const MAX_COMBINATIONS: usize = 1024;

const GROUPS: &[(&str, &[Builtin])] = &[
    ("floats", &[F16, Bf16, F32, F64]),
    ("ints", &[I8, I16, I32, I64, U8, U16, U32, U64]),
    ("complexes", &[Complex64, Complex128]),
];

type Rows = Vec<Vec<Type>>;

impl Parser<'_> {
    /// One row for each variant, with one type for each of `placeholders`.
    pub(crate) fn combinations(
        &mut self,
        types: Option<&Key>,
        placeholders: &[String],
    ) -> Option<Rows> {
        let Some(Key { span, value }) = types else {
            let all = |ty| vec![Type::Builtin(ty); placeholders.len()];
            return Some(distinct(vec![all(F32), all(F64)]));
        };
        let Some(entries) = tokens::list(value, Delimiter::Parenthesis) else {
            return self.fail(*span, "expected parentheses: write `types(T = [f32, f64])`");
        };

        let mut columns = Vec::new();
        let tables =
            self.each(entries, |parser, entry| parser.entry(&entry, placeholders, &mut columns))?;
        let order = self.each(placeholders, |parser, name| {
            columns.iter().position(|column| column == name).or_else(|| {
                parser.fail(*span, format!("`types` lacks `{name}`: add `{name} = [f32, f64]`"))
            })
        })?;
        let rows = self.product(tables, *span)?;
        Some(rows.iter().map(|row| order.iter().map(|&at| row[at].clone()).collect()).collect())
    }

    /// Parses `T = [..]` or `(S, T) = [(..), ..]`, and appends its placeholders to `columns`.
    fn entry(
        &mut self,
        entry: &[TokenTree],
        placeholders: &[String],
        columns: &mut Vec<String>,
    ) -> Option<Rows> {
        let (left, right) = match entry {
            [left, equals, right @ ..] if is_punct(equals, '=') && !right.is_empty() => {
                (std::slice::from_ref(left), right)
            }
            _ => {
                let message = "expected `T = [f32, f64]` or `(S, T) = [(u8, f32), (f32, f32)]`";
                self.report(error_at(entry, message));
                return None;
            }
        };
        let names = self.each(tuple(left), |parser, tokens| {
            let name = tokens::stringify(&tokens);
            let problem = if columns.contains(&name) {
                "is listed twice: keep one list".to_owned()
            } else if placeholders.contains(&name) {
                columns.push(name);
                return Some(());
            } else if placeholders.is_empty() {
                "is not a placeholder: this kernel has none, so remove `types`".to_owned()
            } else {
                format!("is not a placeholder of this kernel: expected {}", one_of(placeholders))
            };
            parser.fail(tokens[0].span(), format!("`{name}` {problem}"))
        });

        let width = tuple(left).len();
        let list = tokens::list(right, Delimiter::Bracket).unwrap_or_else(|| vec![right.to_vec()]);
        if list.is_empty() {
            return self.fail(right[0].span(), "this list is empty: name at least one type");
        }
        let rows = self.each(list, |parser, row| parser.row(&row, width));
        names.and(rows).map(|rows| distinct(rows.concat()))
    }

    /// One element of a list: several rows, where it names a group.
    fn row(&mut self, row: &[TokenTree], width: usize) -> Option<Rows> {
        let cells = tuple(row);
        if cells.len() != width {
            let found = cells.len();
            let message = format!("expected one type for each placeholder: {width}, not {found}");
            self.report(error_at(row, message));
            return None;
        }
        let tables = self.each(cells, |parser, cell| {
            match GROUPS.iter().find(|(name, _)| matches!(&cell[..], [word] if is_word(word, name)))
            {
                Some((_, group)) => Some(group.iter().map(|&ty| vec![Type::Builtin(ty)]).collect()),
                None => Some(vec![vec![parser.rust_type(&cell)?]]),
            }
        })?;
        self.product(tables, row[0].span())
    }

    fn product(&mut self, tables: Vec<Rows>, span: Span) -> Option<Rows> {
        let count = tables.iter().fold(1, |count: usize, table| count.saturating_mul(table.len()));
        if count > MAX_COMBINATIONS {
            let message = format!(
                "these are {count} combinations of types, and the limit is {MAX_COMBINATIONS}: \
                 list those you need as tuples, as in `(S, T) = [(u8, f32), (f32, f32)]`"
            );
            return self.fail(span, message);
        }
        Some(tables.iter().fold(vec![Vec::new()], |rows, table| {
            let extend = |row: &Vec<Type>| -> Rows {
                table.iter().map(|more| [&row[..], more].concat()).collect()
            };
            rows.iter().flat_map(extend).collect()
        }))
    }
}

/// The members of a tuple, or else the one thing that `tokens` is.
fn tuple(tokens: &[TokenTree]) -> Vec<tokens::Tokens> {
    tokens::list(tokens, Delimiter::Parenthesis).unwrap_or_else(|| vec![tokens.to_vec()])
}

fn distinct(mut rows: Rows) -> Rows {
    let mut seen = std::collections::HashSet::new();
    rows.retain(|row| seen.insert(row.clone()));
    rows
}
