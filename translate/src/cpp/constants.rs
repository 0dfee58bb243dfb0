//! Literals, and tables of constants.

use super::Program;
use super::types::is_unsized;
use crate::arithmetic::{least, widen};
use crate::error::Result;
use crate::ty::{Head, Ty};
use crate::value::Value;

/// How many elements of a table stand on a line.
const ELEMENTS_PER_LINE: usize = 8;

impl Program<'_> {
    /// A constant expression.
    pub(super) fn constant(&mut self, value: &Value, ty: &Ty) -> Result<String> {
        Ok(match (value, ty.referent()) {
            (Value::Bits(bits), _) if ty.is_scalar() => scalar(*bits, ty, &self.ty(ty)?),
            (Value::Pointer(place), Some(inner)) if inner.head() == Some(Head::Slice) => {
                let (elements, element) = (place.read(), &inner.args()[0]);
                let length = elements.fields().len();
                let table = self.table(
                    &elements,
                    &Ty::apply(Head::Array, [element.clone(), Ty::Value(length as u128)]),
                )?;
                format!(
                    "{}{{const_cast<{}*>({table}.at), {length}}}",
                    self.ty(ty)?,
                    self.ty(element)?
                )
            }
            (Value::Pointer(place), Some(inner)) if !is_unsized(inner) => {
                format!("const_cast<{}>(&{})", self.ty(ty)?, self.table(&place.read(), inner)?)
            }
            (Value::Parts(variant, fields), None) => {
                let types = match ty.element() {
                    Some(element) => vec![element.clone(); fields.len()],
                    None => self.cx.variants(ty)?.swap_remove(*variant),
                };
                let fields = fields
                    .iter()
                    .zip(&types)
                    .map(|(field, ty)| self.constant(field, ty))
                    .collect::<Result<_>>()?;
                self.aggregate(ty, *variant, fields)?
            }
            _ => format!("{}{{}}", self.ty(ty)?),
        })
    }

    /// A tuple, array, struct or variant of these fields.
    pub(super) fn aggregate(
        &mut self,
        ty: &Ty,
        variant: usize,
        fields: Vec<String>,
    ) -> Result<String> {
        let name = self.ty(ty)?;
        if ty.element().is_some() {
            let lines: Vec<_> =
                fields.chunks(ELEMENTS_PER_LINE).map(|line| line.join(", ")).collect();
            return Ok(format!("{name}{{{{{}}}}}", lines.join(",\n    ")));
        }
        let tag = self.tag(ty, variant)?;
        let skipped = if tag.is_some() && !fields.is_empty() {
            self.members(ty)?[..variant].concat().len()
        } else {
            0
        };
        let members: Vec<_> =
            tag.into_iter().chain(vec!["{}".to_owned(); skipped]).chain(fields).collect();
        Ok(format!("{name}{{{}}}", members.join(", ")))
    }

    /// The name of a constant in memory.
    pub(super) fn table(&mut self, value: &Value, ty: &Ty) -> Result<String> {
        let key = (ty.clone(), value.to_string());
        if let Some(name) = self.tables.get(&key) {
            return Ok(name.clone());
        }
        let (contents, name) = (self.constant(value, ty)?, self.namer.name("Table"));
        let definition = format!("KS_TABLE {} const {name} = {contents};", self.ty(ty)?);
        self.definitions.push(definition);
        self.tables.insert(key, name.clone());
        Ok(name)
    }
}

/// A literal of exactly the type `name`.
fn scalar(bits: u128, ty: &Ty, name: &str) -> String {
    let Some(int) = ty.as_int() else {
        let (value, is_single) = (widen(bits, ty), *ty == Ty::Float(32));
        let (suffix, payload) =
            if is_single { ("f", bits & 0x3f_ffff) } else { ("", bits & 0x7_ffff_ffff_ffff) };
        let size = match value.abs() {
            size if size.is_nan() => format!("__builtin_nan{suffix}(\"{payload:#x}\")"),
            f64::INFINITY => format!("__builtin_huge_val{suffix}()"),
            size if is_single => format!("{:?}f", size as f32),
            size => format!("{size:?}"),
        };
        return if bits >> if is_single { 31 } else { 63 } == 1 {
            format!("-{size}")
        } else {
            size
        };
    };
    let number = int.extend(bits) as i128;
    let digits =
        if number > 0xffff && !int.is_signed { format!("{number:#x}") } else { number.to_string() };
    match (int.bits, int.is_signed) {
        (1, _) => (bits == 1).to_string(),
        (128, _) => format!("{name}(u128({:#x}ull) << 64 | {:#x}ull)", bits >> 64, bits as u64),
        (32 | 64, true) if bits == least(int) => format!("{name}({bits:#x}ull)"),
        (32, true) => digits,
        (32, false) => digits + "u",
        (64, true) => digits + "ll",
        (64, false) => digits + "ull",
        _ => format!("{name}({digits})"),
    }
}
