//! Writes one function, and keeps the state that its parts share.

use std::collections::HashMap;

use super::exprs::Code;
use super::names::Namer;
use super::statements::Destination;
use super::team::TeamUse;
use super::types::label;
use super::{Program, Written};
use crate::error::{Error, Result};
use crate::facts::MAX_LIGHT_STENCIL_WEIGHT;
use crate::source::ItemKind;
use crate::tree::{Body, Expr, Form, Instance, Label, LocalId};
use crate::ty::{Head, Ty};

/// The compilers decide whether to inline a function of more operations than this.
const MAX_INLINED_WEIGHT: u64 = 400;

/// Why an expression gives no code.
pub(super) enum Stop {
    /// Its statements never end, so nothing after them is written.
    Diverges,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Flow<T> = std::result::Result<T, Stop>;

/// Statements, and whether control reaches their end.
pub(super) struct Lines {
    pub(super) lines: Vec<String>,
    pub(super) ends: bool,
}

/// A loop or labelled block that is being written.
pub(super) struct Target {
    pub(super) label: Label,
    pub(super) is_loop: bool,
    pub(super) destination: Destination,
    pub(super) is_left: bool,
    /// The names of the labels after it and at the end of its turn, if a `goto` needs them.
    pub(super) after: Option<String>,
    pub(super) next: Option<String>,
}

pub(super) struct Writer<'p, 'a> {
    pub(super) program: &'p mut Program<'a>,
    pub(super) body: &'p Body,
    pub(super) namer: Namer,
    names: HashMap<LocalId, String>,
    pub(super) lines: Vec<String>,
    /// Temporaries that are borrowed. They live as long as the function, and so long enough.
    pub(super) storage: Vec<String>,
    pub(super) targets: Vec<Target>,
    /// What each loop's counter is known to be less than.
    pub(super) bounds: HashMap<LocalId, u128>,
    /// The indexings that need no check in the copy of a loop that is being written.
    pub(super) checked_ahead: Vec<*const Expr>,
    /// The variable in which that copy notes any other bad index, if it goes on after one.
    pub(super) bad_index: Option<String>,
    pub(super) panics: bool,
    pub(super) team: TeamUse,
    /// `Some` in the library.
    pub(super) relayed: Option<Vec<String>>,
}

pub(super) fn write(program: &mut Program, instance: &Instance) -> Result<Written> {
    let (cx, def) = (program.cx, instance.def);
    let (facts, body) = (program.survey.function(instance)?, cx.instance(instance)?);
    let mut writer = Writer {
        program,
        body: &body,
        namer: Namer::default(),
        names: HashMap::new(),
        lines: Vec::new(),
        storage: Vec::new(),
        targets: Vec::new(),
        bounds: HashMap::new(),
        checked_ahead: Vec::new(),
        bad_index: None,
        panics: false,
        team: TeamUse::default(),
        relayed: def.is_library().then(Vec::new),
    };
    let mut params = Vec::new();
    let Lines { lines, .. } = writer.nested(|writer| {
        params = writer.parameters(instance)?;
        writer.deliver(&body.value, &Destination::Return)
    })?;
    let Writer { storage, panics, relayed, team, .. } = writer;
    params.extend(team.is_needed.then(|| "const _ks_Team& _team".to_owned()));
    let relayed = relayed.unwrap_or_default();
    params.extend((!relayed.is_empty()).then(|| "int site".to_owned()));
    params.extend(panics.then(|| "int& fault".to_owned()));

    let owner = match def.parent {
        Some(parent) if parent.kind == ItemKind::Impl => {
            Some(cx.signature(parent)?.output.substitute(&instance.args))
        }
        Some(_) => instance.args.first().cloned(),
        None => None,
    };
    let (prefix, suffix) = (
        owner.map(|ty| label(&ty)).unwrap_or_default(),
        if instance.closure.is_some() { "closure" } else { "" },
    );
    let name = program.namer.name(&format!("fn_{prefix}_{}_{suffix}", def.name));
    let output = if body.output.is_void() { "void".to_owned() } else { program.ty(&body.output)? };
    let most = if program.has_windows { MAX_LIGHT_STENCIL_WEIGHT } else { MAX_INLINED_WEIGHT };
    // A team keeps its lane in registers, which a call would spill.
    let qualifier = if facts.weight > most && !team.is_needed { "KS_LARGE" } else { "KS_FN" };
    let lines: String = storage.iter().chain(&lines).map(|line| format!("  {line}\n")).collect();
    program.definitions.push(format!(
        "\n{}static {qualifier} {output} {name}({}) {{\n{lines}}}",
        team.template(),
        params.join(", ")
    ));
    Ok(Written { name, panics, relayed, writes: facts.writes, team })
}

impl Writer<'_, '_> {
    fn parameters(&mut self, instance: &Instance) -> Flow<Vec<String>> {
        let (body, mut params) = (self.body, Vec::new());
        if let Some(number) = instance.closure {
            let inputs = Ty::apply(Head::Tuple, body.params.iter().map(|param| param.ty.clone()));
            let args = [inputs, body.output.clone()].into_iter().chain(instance.args.to_vec());
            let closure = Ty::apply(Head::Closure(instance.def, number), args);
            params.push(format!("{}* env", self.program.ty(&closure)?));
            for (capture, member) in
                body.captures.iter().zip(self.program.members(&closure)?.remove(0))
            {
                let (ty, name) =
                    (self.program.ty(&body.locals[capture.local].ty)?, self.declare(capture.local));
                self.line(format!(
                    "{ty}& {name} = {}env->{member};",
                    if capture.by_reference { "*" } else { "" }
                ));
            }
        }
        for param in &body.params {
            let name = match param.form {
                Form::Bind { local, by_reference: false } if param.parts.is_empty() => {
                    self.declare(local)
                }
                _ => {
                    let name = self.namer.variable("argument");
                    self.bind(param, &Code::variable(name.clone()))?;
                    name
                }
            };
            params.push(format!("{} {name}", self.program.ty(&param.ty)?));
        }
        Ok(params)
    }

    pub(super) fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    /// Gives a local its name in C++.
    pub(super) fn declare(&mut self, local: LocalId) -> String {
        let name = self.namer.variable(&self.body.locals[local].name);
        self.names.insert(local, name.clone());
        name
    }

    pub(super) fn name(&self, local: LocalId) -> String {
        self.names.get(&local).cloned().unwrap_or_default()
    }

    /// The statements that `work` writes, apart.
    pub(super) fn nested(&mut self, work: impl FnOnce(&mut Self) -> Flow<()>) -> Result<Lines> {
        let outer = std::mem::take(&mut self.lines);
        let outcome = work(self);
        let lines = std::mem::replace(&mut self.lines, outer);
        match outcome {
            Err(Stop::Failed(error)) => Err(error),
            _ => Ok(Lines { lines, ends: outcome.is_ok() }),
        }
    }

    /// `head { lines }`
    pub(super) fn braces(&mut self, head: &str, lines: Vec<String>) {
        self.line(format!("{head} {{").trim_start().to_owned());
        self.lines.extend(lines.into_iter().map(|line| format!("  {line}")));
        self.line("}".to_owned());
    }
}

pub(super) fn ends_if(ends: bool) -> Flow<()> {
    if ends { Ok(()) } else { Err(Stop::Diverges) }
}
