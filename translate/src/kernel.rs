//! Makes a [`Spec`] of a `#[kernel]`: one element's code for each variant.

use kernsmith_abi::Role;
use kernsmith_abi::call::{MAX_PARAMS, MAX_RANK};
use kernsmith_abi::stencil::{MAX_STENCIL_BYTES, MAX_WINDOW_DIMS, Reach, TILE_AXES};
use kernsmith_syntax::{
    Analysis, Builtin, Cost, FoldKind, Operand, Param, ParamKind, ParamType, PreludePart,
    RustKernel, Spec, Type, TypeDeclaration, parse_kernel,
};
use proc_macro2::Span;
use syn::spanned::Spanned as _;

use crate::context::Context;
use crate::cpp::{Element, Fragments, Namer, PanicSite, Program, Slot, elementwise};
use crate::declared::{Meaning, Site};
use crate::error::{Result, mistake, unsupported};
use crate::lanes::SingleFold;
use crate::solve::Solver;
use crate::source::{Def, ItemKind, Namespace};
use crate::tree::Instance;
use crate::ty::{Head, Ty};

const PROLOGUE: &str = "using namespace rs::primitive;\n";

/// A kernel in C++.
#[derive(Clone, Debug)]
pub struct Translation {
    /// What to compile.
    pub spec: Spec,
    /// What the numbers of its panics stand for.
    pub panics: Vec<PanicSite>,
    /// What a call passes for each of its parameters.
    pub arguments: Vec<Argument>,
}

/// An operand, as the runtime is given it.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// One may be passed twice: for before a fold, and for after it.
    pub operand: Operand,
    /// How the templates treat it.
    pub role: Role,
    /// Whether it has an element for each result of a fold, which `post` reads.
    pub is_per_result: bool,
    /// The rank that it must have, if any.
    pub rank: Option<usize>,
    /// How far it reaches, if it is a window.
    pub reach: Option<Reach>,
}

impl Argument {
    /// Each of a kernel's operands, once.
    pub fn all(kernel: &RustKernel) -> Vec<Self> {
        let plain = |operand| Self {
            operand,
            role: kernel.role(operand),
            is_per_result: false,
            rank: None,
            reach: None,
        };
        kernel.operands().into_iter().map(plain).collect()
    }

    /// What the `map` and the `post` of a single fold need of it.
    fn split(self, kernel: &RustKernel, single: &SingleFold) -> Vec<Self> {
        match self.operand {
            Operand::Param(at) if kernel.params[at].kind == ParamKind::Element => {
                let (need, late) =
                    (single.needs[at], Self { role: Role::RawInput, is_per_result: true, ..self });
                need.in_map
                    .then_some(self)
                    .into_iter()
                    .chain(need.in_post.then_some(late))
                    .collect()
            }
            _ => vec![self],
        }
    }
}

impl Context {
    pub(crate) fn translate_kernel(&self, def: Def) -> Result<Translation> {
        let kernel = parse_kernel(self.world.mark_arguments(def), def.tokens.clone())?;
        let (operands, mut namer) = (kernel.operands(), Namer::default());
        let names: Vec<_> =
            operands.iter().map(|operand| namer.variable(&kernel.name_of(*operand))).collect();
        let instances = (kernel.combinations.iter())
            .map(|types| self.kernel_instance(def, types))
            .collect::<Result<Vec<_>>>()?;
        let lowering =
            kernel.has_lanes().then(|| self.lowering(&kernel, &instances)).transpose()?;
        let single = lowering.as_ref().and_then(|lowering| lowering.single.as_ref());
        let mut analysis = Analysis {
            cost: Cost::Cheap,
            prelude: [PreludePart::Rust].into(),
            ..Analysis::default()
        };
        let (mut panics, mut variants, mut programs) = (Vec::new(), Vec::new(), Vec::new());
        let mut scans = 0;
        for (number, instance) in instances.iter().enumerate() {
            let mut program = Program::new(self, &mut panics);
            program.folds_leave = single.is_some();
            let mut facts = program.survey.function(instance)?;
            let slots = operands
                .iter()
                .map(|operand| self.slot(&kernel, *operand, instance, &mut program))
                .collect::<Result<Vec<_>>>()?;
            check_windows(&slots, &program, def.span)?;
            program.has_windows = slots.iter().any(|slot| slot.reach.is_some());
            let element =
                Element { kernel: &kernel, operands: &operands, names: &names, slots: &slots };
            let mut definition = element.function(&mut program, instance)?;
            scans = scans.max(program.function(instance)?.team.scans);
            for lane in self.returned_lanes(&kernel, instance)? {
                facts.add(program.survey.function(&lane)?);
            }
            match (&lowering, single) {
                (Some(lowering), Some(single)) => {
                    let (fold, identity) = &lowering.folds[number];
                    definition += &program.algebra(fold, identity.as_ref(), def.span)?;
                    if single.kind != FoldKind::Scan {
                        analysis.has_costly_epilogue |= facts.is_costly;
                        facts = facts.repeating_only(program.survey.function(fold)?);
                    }
                }
                (Some(_), None) => definition += &program.accumulator_list(),
                _ => {}
            }
            facts.enter(&mut analysis, program.has_windows);
            programs.push(format!("{PROLOGUE}{}\n{definition}", program.definitions.join("\n")));
            variants.push(slots);
        }
        analysis.can_fault = !panics.is_empty();
        analysis.product = lowering.as_ref().map(|it| it.product(&kernel)).unwrap_or_default();
        if let (Some(flag), Some(reason)) = (kernel.tf32, analysis.product.obstacle()) {
            return unsupported(
                flag,
                format!("`tf32` is for the tensor cores, but {reason}: remove it"),
            );
        }
        // Every thread of a team reads what one of them then writes.
        analysis.updates_outputs = lowering.is_some()
            && single.is_none()
            && kernel.params.iter().any(|param| param.kind == ParamKind::Updated);

        let slot_of = |argument: &Argument| {
            operands.iter().position(|known| *known == argument.operand).unwrap_or(0)
        };
        let mut arguments = Argument::all(&kernel);
        for argument in &mut arguments {
            let slot = &variants[0][slot_of(argument)];
            (argument.rank, argument.reach) = (slot.rank, slot.reach);
        }
        if let Some(single) = single {
            arguments = arguments
                .into_iter()
                .flat_map(|argument| argument.split(&kernel, single))
                .collect();
            analysis.reads_index = lowering.as_ref().is_some_and(|lowering| lowering.reads_index);
            analysis.reads_result_index =
                analysis.reads_position || arguments.iter().any(|argument| argument.is_per_result);
        }
        let (Ok(scans), true) = (u8::try_from(scans), arguments.len() <= MAX_PARAMS) else {
            return unsupported(def.span, "this kernel has too many parameters or scans: split it");
        };

        let (mut placeholders, mut combinations) = (Vec::new(), vec![Vec::new(); variants.len()]);
        let mut params = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let at = slot_of(argument);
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
            let name = if lowering.is_some() { format!("p{position}") } else { names[at].clone() };
            params.push(Param { name, ty, role: argument.role });
        }
        for name in variants.iter().flatten().filter_map(|slot| {
            if let Type::Struct(name) = &slot.element { Some(name) } else { None }
        }) {
            analysis.declared_types.insert(name.clone(), TypeDeclaration::Alias);
        }
        let spec = Spec {
            name: def.name.clone(),
            algorithm: match &lowering {
                Some(lowering) => {
                    Fragments { kernel: &kernel, arguments: &arguments, analysis: &analysis }
                        .algorithm(lowering, scans)
                }
                None => elementwise::algorithm(&kernel, &params, &variants, &mut analysis),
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
        Ok(Translation { spec, panics, arguments })
    }

    /// The functions that give the elements of the lanes that a kernel returns.
    pub(crate) fn returned_lanes(
        &self,
        kernel: &RustKernel,
        instance: &Instance,
    ) -> Result<Vec<Instance>> {
        let output = self.instance(instance)?.output.clone();
        let results =
            if kernel.returns_tuple { output.args() } else { std::slice::from_ref(&output) };
        let lanes = results.iter().filter(|result| result.is_lane());
        Ok(lanes
            .map(|lane| Instance::new(self.lane_method("here"), lane.args().to_vec()))
            .collect())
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
        let mut args = types.iter().map(argument).collect::<Result<Vec<_>>>()?;
        let sources = self.generics(def)?.params.iter().filter(|param| param.is_source).count();
        let input = |at| Ty::apply(Head::Data(self.known("LaneInput")), [Ty::Value(at as u128)]);
        args.extend((0..sources).map(input));
        let instance = Instance::new(def, args);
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

    fn is_option(&self, ty: &Ty) -> bool {
        ty.head() == Some(Head::Data(self.known("Option")))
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
        let output = match body.output.args() {
            [kept] if kernel.is_filter && self.is_option(&body.output) => kept,
            _ if kernel.is_filter => {
                let message = "this is not std's `Option`, which makes a filter: rename it";
                return unsupported(kernel.signature.output.span(), message);
            }
            _ => &body.output,
        };
        let (whole, kind) = match operand {
            _ if kernel.is_count(operand) => {
                (&Ty::primitive("i64").expect("it is one"), ParamKind::Element)
            }
            Operand::Param(at) => (&body.params[at].ty, kernel.params[at].kind),
            Operand::Result(at) if kernel.returns_tuple => (&output.args()[at], ParamKind::Element),
            Operand::Result(_) => (output, ParamKind::Element),
        };
        let span = kernel.element(operand).span();
        let inner = whole.referent().unwrap_or(whole);
        let is = |name| inner.head() == Some(Head::Data(self.known(name)));
        let mut reach = None;
        let (ty, rank) = match (kind, inner.args()) {
            (ParamKind::Window, [element, Ty::Value(dims), Ty::Value(radius)]) if is("Window") => {
                reach = Some(Reach { dims: *dims as usize, radius: *radius as usize });
                (element, None)
            }
            (_, [element, _]) if kernel.is_lane(operand) && is("Lane") => (element, None),
            (ParamKind::Size, _) if matches!(whole, Ty::Int(int) if int.is_size) => {
                let element =
                    Type::Builtin(if *whole == Ty::USIZE { Builtin::U64 } else { Builtin::I64 });
                return Ok(Slot {
                    ty: whole.clone(),
                    element,
                    rank: None,
                    reach,
                    sole_update: None,
                });
            }
            (ParamKind::Element, _) if !kernel.is_lane(operand) => (whole, None),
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
        // Which `Scatter` an update is for is known only by its type.
        let mut updates = program.survey.updates_of(ty).filter(|_| kind == ParamKind::Scatter);
        let sole_update = updates.next().filter(|first| updates.all(|other| other == *first));
        Ok(Slot {
            ty: ty.clone(),
            element,
            rank,
            reach,
            sole_update: sole_update.map(str::to_owned),
        })
    }
}

/// The windows of one element must fit a block's shared memory.
fn check_windows(slots: &[Slot], program: &Program, span: Span) -> Result<()> {
    let mut bytes = 0usize;
    for (reach, ty) in slots.iter().filter_map(|slot| Some((slot.reach?, &slot.ty))) {
        if !(1..=MAX_WINDOW_DIMS).contains(&reach.dims) {
            let dims = reach.dims;
            return unsupported(
                span,
                format!("a window spans 1 to {MAX_WINDOW_DIMS} axes, and not {dims}"),
            );
        }
        let reach = Reach { radius: reach.radius.min(MAX_STENCIL_BYTES), ..reach };
        bytes = bytes.saturating_add(reach.bytes([1; TILE_AXES], program.survey.bytes(ty)?));
    }
    if bytes > MAX_STENCIL_BYTES {
        return unsupported(
            span,
            format!(
                "the windows of one element may take {MAX_STENCIL_BYTES} bytes, and these take more: lessen the radius, or take a `&Raw<T, N>` and a `Position`"
            ),
        );
    }
    Ok(())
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
        _ if ty.has_lane() => {
            "write a lane as `&Lane<T>` among the parameters, and as `Lane<T>` among the results"
        }
        (_, Some(Head::Data(def))) if def.is_library() && def.name == "Option" => {
            "a filter returns one `Option`, written out, around all of its results"
        }
        (_, Some(Head::Array)) => "wrap it in a `#[derive(Element)]` struct, or take a slice",
        (_, Some(Head::Tuple)) => {
            "take its parts one by one, or return them as a tuple that is written out"
        }
        _ => "use a number, a `bool` or a `#[derive(Element)]` struct",
    };
    unsupported(span, format!("`{ty}` is not an element type: {cure}"))
}
