//! Types, and the definitions of structs.

use super::Program;
use super::names::Namer;
use crate::error::Result;
use crate::source::{Def, ItemKind};
use crate::ty::{Head, Int, Ty};

impl Program<'_> {
    pub(crate) fn ty(&mut self, ty: &Ty) -> Result<String> {
        Ok(match (ty, ty.args()) {
            (Ty::Bool | Ty::Float(_), _) => ty.to_string(),
            (Ty::Char, _) => "u32".to_owned(),
            (Ty::Int(int), _) => Ty::Int(Int { is_size: false, ..*int }).to_string(),
            (Ty::Apply(Head::Array, _), [element, length]) => {
                format!("rs::Array<{}, {length}>", self.ty(element)?)
            }
            (Ty::Apply(Head::Slice, _), [element]) => format!("rs::Slice<{}>", self.ty(element)?),
            (Ty::Apply(Head::Ref | Head::Mut, _), [inner]) if is_unsized(inner) => {
                self.ty(inner)?
            }
            (Ty::Apply(Head::Ref | Head::Mut, _), [inner]) => self.ty(inner)? + "*",
            (Ty::Apply(Head::Data(def), _), args)
                if def.attribute("intrinsic").is_some() && def.is_library() =>
            {
                match args.first() {
                    Some(element) => format!("rs::{}<{}>", def.name, self.ty(element)?),
                    None => format!("rs::{}", def.name),
                }
            }
            (Ty::Apply(Head::Data(_) | Head::Closure(..), _), _)
            | (Ty::Apply(Head::Tuple, _), [_, ..]) => self.structure(ty)?,
            _ => "rs::Unit".to_owned(),
        })
    }

    /// The names of the members that hold the fields of each variant.
    pub(super) fn members(&self, ty: &Ty) -> Result<Vec<Vec<String>>> {
        let mut namer = Namer::default();
        Ok(match ty.head() {
            Some(Head::Data(def)) => (self.cx.data(def)?.variants.iter())
                .map(|variant| {
                    let prefix = if def.kind == ItemKind::Enum {
                        variant.name.to_lowercase()
                    } else {
                        String::new()
                    };
                    variant
                        .fields
                        .iter()
                        .map(|field| namer.variable(&format!("{prefix}_{}", field.name)))
                        .collect()
                })
                .collect(),
            Some(Head::Closure(def, number)) => {
                let closure = &self.cx.infer(def)?.closures[number];
                vec![
                    closure
                        .captures
                        .iter()
                        .map(|capture| namer.variable(&closure.locals[capture.local].name))
                        .collect(),
                ]
            }
            _ => vec![(0..ty.args().len()).map(|at| format!("v{at}")).collect()],
        })
    }

    /// The value of `tag` in a variant, if `ty` is an enum.
    pub(super) fn tag(&self, ty: &Ty, variant: usize) -> Result<Option<String>> {
        Ok(match ty.head() {
            Some(Head::Data(def)) if def.kind == ItemKind::Enum => {
                let variant = &self.cx.data(def)?.variants[variant];
                let number = variant.discriminant as i64;
                Some(format!(
                    "{} /* {} */",
                    if number == i64::MIN {
                        "i64(1ull << 63)".to_owned()
                    } else {
                        number.to_string()
                    },
                    variant.name
                ))
            }
            _ => None,
        })
    }

    /// An enum has a member for each field of each variant. The compiler keeps only those in use.
    fn structure(&mut self, ty: &Ty) -> Result<String> {
        if let Some(name) = self.types.get(ty) {
            return Ok(name.clone());
        }
        // Variables start in lower case, so none can hide it.
        let name = self.namer.name(&capitalized(&label(ty)));
        self.types.insert(ty.clone(), name.clone());
        let (mut members, mut alignment) = (Vec::new(), String::new());
        if let Some(Head::Data(def)) = ty.head() {
            alignment = requested_alignment(def)
                .map(|bytes| format!("alignas{bytes} "))
                .unwrap_or_default();
            let is_wide = self
                .cx
                .data(def)?
                .variants
                .iter()
                .any(|variant| i32::try_from(variant.discriminant).is_err());
            members.extend(
                (def.kind == ItemKind::Enum)
                    .then(|| format!("{} tag;", if is_wide { "i64" } else { "i32" })),
            );
        }
        let mut is_recursive = false;
        for (field, member) in self.cx.variants(ty)?.concat().iter().zip(self.members(ty)?.concat())
        {
            is_recursive |= field.find(&|part| part == ty).is_some();
            members.push(format!("{} {member};", self.ty(field)?));
        }
        let declaration = format!("struct {alignment}{name}");
        if is_recursive {
            self.definitions.insert(0, format!("{declaration};"));
        }
        self.definitions.push(format!("{declaration} {{ {} }};", members.join(" ")));
        Ok(name)
    }
}

pub(super) fn is_unsized(ty: &Ty) -> bool {
    *ty == Ty::Str || ty.head() == Some(Head::Slice)
}

/// `(16)`, of `#[repr(align(16))]`.
fn requested_alignment(def: Def) -> Option<String> {
    let lists = def
        .attrs
        .iter()
        .filter_map(|attr| attr.meta.require_list().ok())
        .filter(|list| list.path.is_ident("repr"));
    let mut hints = lists.flat_map(|list| list.tokens.clone()).map(|hint| hint.to_string());
    hints.find(|hint| hint == "align").and_then(|_| hints.next())
}

fn capitalized(word: &str) -> String {
    format!("{}{}", word[..1].to_uppercase(), &word[1..])
}

/// A few words for a type, to make a name of.
pub(super) fn label(ty: &Ty) -> String {
    let head = match ty.head() {
        Some(Head::Data(def)) => super::safe_name(&def.name),
        Some(Head::Closure(..) | Head::Function(_) | Head::Constructor(..)) => {
            return "Closure".to_owned();
        }
        Some(Head::Ref | Head::Mut) => return label(&ty.args()[0]),
        Some(Head::Tuple) => "Tuple".to_owned(),
        Some(Head::Slice) => "Slice".to_owned(),
        Some(_) => "Array".to_owned(),
        None => return super::safe_name(&ty.to_string()).trim_end_matches('_').to_owned(),
    };
    let simple = ty.args().iter().filter(|arg| arg.is_scalar()).take(3);
    simple.fold(head, |label, arg| format!("{label}{}", capitalized(&arg.to_string())))
}
