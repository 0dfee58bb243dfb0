//! Makes a [`Spec`] of a `#[kernel]`: one element's code for each variant.

use kernsmith_abi::call::MAX_RANK;
use kernsmith_syntax::{
    Algorithm, Analysis, Builtin, Cost, Operand, Param, ParamKind, ParamType, PreludePart,
    RustKernel, Spec, Type, TypeDeclaration, parse_kernel,
};
use proc_macro2::Span;
use syn::spanned::Spanned as _;

use crate::context::Context;
use crate::cpp::{Element, Namer, PanicSite, Program, Slot, element_call};
use crate::declared::{Meaning, Site};
use crate::error::{Result, mistake, unsupported};
use crate::solve::Solver;
use crate::source::{Def, ItemKind, Namespace};
use crate::tree::Instance;
use crate::ty::{Head, Ty};

const PROLOGUE: &str = "using namespace rs::primitive;\n";

/// A kernel in C++.
#[derive(Clone, Debug)]
pub struct Translation {
    /// What to compile. Its parameters are the kernel's [`RustKernel::operands`].
    pub spec: Spec,
    /// What the numbers of its panics stand for.
    pub panics: Vec<PanicSite>,
    /// For each operand, the rank that it must have, if any.
    pub ranks: Vec<Option<usize>>,
}

impl Context {
    pub(crate) fn translate_kernel(&self, def: Def) -> Result<Translation> {
        let kernel = parse_kernel(self.world.mark_arguments(def), def.tokens.clone())?;
        let (operands, mut namer) = (kernel.operands(), Namer::default());
        let names: Vec<_> =
            operands.iter().map(|operand| namer.variable(&kernel.name_of(*operand))).collect();
        let mut analysis = Analysis {
            cost: Cost::Cheap,
            prelude: [PreludePart::Rust].into(),
            ..Analysis::default()
        };
        let (mut panics, mut variants, mut programs) = (Vec::new(), Vec::new(), Vec::new());
        for types in &kernel.combinations {
            let instance = self.kernel_instance(def, types)?;
            let mut program = Program::new(self, &mut panics);
            program.survey.function(&instance)?.enter(&mut analysis);
            let slots = operands
                .iter()
                .map(|operand| self.slot(&kernel, *operand, &instance, &mut program))
                .collect::<Result<Vec<_>>>()?;
            let element =
                Element { kernel: &kernel, operands: &operands, names: &names, slots: &slots };
            let (definition, can_panic) = element.function(&mut program, &instance)?;
            analysis.can_fault |= can_panic;
            programs.push(format!("{PROLOGUE}{}\n{definition}", program.definitions.join("\n")));
            variants.push(slots);
        }

        let (mut placeholders, mut combinations) = (Vec::new(), vec![Vec::new(); variants.len()]);
        let mut params = Vec::new();
        for (at, (operand, name)) in operands.iter().zip(&names).enumerate() {
            let types: Vec<_> = variants.iter().map(|slots| slots[at].element.clone()).collect();
            let ty = if types.iter().all(|ty| *ty == types[0]) {
                ParamType::Concrete(types[0].clone())
            } else {
                let known = (0..placeholders.len()).find(|&column| {
                    combinations.iter().map(|row: &Vec<Type>| &row[column]).eq(&types)
                });
                ParamType::Placeholder(known.unwrap_or_else(|| {
                    placeholders.push(format!("T{}", placeholders.len()));
                    combinations.iter_mut().zip(types).for_each(|(row, ty)| row.push(ty));
                    placeholders.len() - 1
                }))
            };
            params.push(Param { name: name.clone(), ty, role: kernel.role(*operand) });
        }
        for name in variants.iter().flatten().filter_map(|slot| {
            if let Type::Struct(name) = &slot.element { Some(name) } else { None }
        }) {
            analysis.declared_types.insert(name.clone(), TypeDeclaration::Alias);
        }
        let spec = Spec {
            name: def.name.clone(),
            algorithm: Algorithm::Elementwise {
                body: element_call(&params, &analysis),
                loop_prep: String::new(),
            },
            params,
            placeholders,
            combinations,
            checked: false,
            preamble: String::new(),
            translations: programs,
            options: kernel.options,
            analysis,
        };
        Ok(Translation { spec, panics, ranks: variants[0].iter().map(|slot| slot.rank).collect() })
    }

    fn kernel_instance(&self, def: Def, types: &[Type]) -> Result<Instance> {
        let site = Site::of(self, def);
        let argument = |ty: &Type| match (ty, Ty::primitive(ty.rust_name())) {
            (Type::Builtin(_), Some(ty)) => Ok(ty),
            (Type::Builtin(Builtin::Complex64), _) => {
                Ok(Ty::apply(Head::Data(self.known("Complex")), [Ty::Float(32)]))
            }
            (Type::Builtin(Builtin::Complex128), _) => {
                Ok(Ty::apply(Head::Data(self.known("Complex")), [Ty::Float(64)]))
            }
            (Type::Builtin(half), _) => Ok(Ty::apply(Head::Data(self.known(half.rust_name())), [])),
            (Type::Struct(name), _) => {
                match site.path(None, &syn::Ident::new(name, def.span).into(), Namespace::Types)? {
                    Meaning::Type(ty) => Ok(ty),
                    _ => mistake(def.span, format!("`{name}` is not a type")),
                }
            }
        };
        let instance = Instance::new(def, types.iter().map(argument).collect::<Result<Vec<_>>>()?);
        let mut solver = Solver::new(site);
        solver.require_bounds(def, &instance.args, def.span)?;
        solver.progress().map(|()| instance)
    }

    /// The element type that `ty` is, if it needs no definition from the user.
    pub(crate) fn builtin(&self, ty: &Ty) -> Option<Builtin> {
        let is_ours = !matches!(ty.head(), Some(Head::Data(def)) if !def.is_library());
        Builtin::ALL
            .iter()
            .copied()
            .find(|builtin| is_ours && builtin.rust_name() == ty.to_string())
    }

    /// The macro went by how the type is written. This goes by what it is.
    fn slot(
        &self,
        kernel: &RustKernel,
        operand: Operand,
        instance: &Instance,
        program: &mut Program,
    ) -> Result<Slot> {
        let body = self.instance(instance)?;
        let (whole, kind) = match operand {
            Operand::Param(at) => (&body.params[at].ty, kernel.params[at].kind),
            Operand::Result(at) if kernel.returns_tuple => {
                (&body.output.args()[at], ParamKind::Element)
            }
            Operand::Result(_) => (&body.output, ParamKind::Element),
        };
        let span = kernel.element(operand).span();
        let inner = whole.referent().unwrap_or(whole);
        let is = |name| inner.head() == Some(Head::Data(self.known(name)));
        let (ty, rank) = match (kind, inner.args()) {
            (ParamKind::Size, _) if matches!(whole, Ty::Int(int) if int.is_size) => {
                let element =
                    Type::Builtin(if *whole == Ty::USIZE { Builtin::U64 } else { Builtin::I64 });
                return Ok(Slot { ty: whole.clone(), element, rank: None });
            }
            (ParamKind::Element, _) => (whole, None),
            (ParamKind::Updated, _) => (inner, None),
            (ParamKind::Slice, [element]) => (element, None),
            (ParamKind::Scatter, [element]) if is("Scatter") => (element, None),
            (ParamKind::Raw, [element, Ty::Value(rank)]) if is("Raw") => {
                (element, Some(*rank as usize))
            }
            _ => {
                return unsupported(
                    span,
                    "this is not the type of kernsmith's that it is named like: rename it",
                );
            }
        };
        if rank.is_some_and(|rank| rank > MAX_RANK) {
            return unsupported(span, format!("an array has at most {} axes", MAX_RANK));
        }
        let element = match (self.builtin(ty), ty.head()) {
            (Some(builtin), _) => Type::Builtin(builtin),
            (None, Some(Head::Data(def))) if def.derives("Element") => {
                Type::Struct(program.ty(ty)?)
            }
            _ => return not_an_element(ty, span),
        };
        Ok(Slot { ty: ty.clone(), element, rank })
    }
}

fn not_an_element<T>(ty: &Ty, span: Span) -> Result<T> {
    let cure = match (ty, ty.head()) {
        (Ty::Int(int), _) if int.is_size => {
            "an array holds `u32`, `i64` or another integer of fixed width, so convert with `as`"
        }
        (_, Some(Head::Data(def))) if def.is_library() && def.name == "Position" => {
            "write the parameter's type as `Position`"
        }
        (_, Some(Head::Data(def))) if !def.is_library() && def.kind == ItemKind::Struct => {
            "put `#[derive(Element)]` and `#[repr(C)]` on it"
        }
        (_, Some(Head::Array)) => "wrap it in a `#[derive(Element)]` struct, or take a slice",
        (_, Some(Head::Tuple)) => {
            "take its parts one by one, or return them as a tuple that is written out"
        }
        _ => "use a number, a `bool` or a `#[derive(Element)]` struct",
    };
    unsupported(span, format!("`{ty}` is not an element type: {cure}"))
}
