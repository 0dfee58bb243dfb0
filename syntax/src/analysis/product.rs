//! Whether a reduction is certainly a plain sum of products, which tensor cores can compute.

use kernsmith_abi::Role;

use crate::{Builtin, Fold, FoldKind, Param, ParamType, Type, cpp};

/// What is known of a reduction as a sum of products.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Product {
    /// It is nothing like one.
    #[default]
    Other,
    /// It may be one, but this is in the way.
    NearMiss(&'static str),
    /// It adds the products of its only two plain inputs, in any order, from zero.
    Plain {
        /// The types of the accumulator and of each cast. With none, halves are multiplied and
        /// added as `float`, and other factors as they are.
        through: Vec<Precision>,
        /// Whether `f32` factors may be rounded to tf32.
        tf32: bool,
    },
}

/// A type that the factors or their sum pass through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Precision {
    ty: ParamType,
    /// Whether `float` stands in for a half.
    widens: bool,
}

impl Product {
    /// A dot product whose accumulator is `float` for halves, and else the factors' type.
    pub const fn dot(tf32: bool) -> Self {
        Self::Plain { through: Vec::new(), tf32 }
    }

    /// Why no variant can take the tensor cores, if none can.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self {
            Self::Other => Some("this is no sum of the products of two inputs"),
            Self::NearMiss(reason) => Some(reason),
            Self::Plain { .. } => None,
        }
    }

    /// The factors' type in the variant for `types`, if tensor cores can take it. Otherwise why
    /// not, which is empty unless it is a near miss.
    pub fn factor(&self, params: &[Param], types: &[Type]) -> Result<Builtin, &'static str> {
        let (through, tf32) = match self {
            Self::Other => return Err(""),
            Self::NearMiss(reason) => return Err(reason),
            Self::Plain { through, tf32 } => (through, *tf32),
        };
        let inputs = params.iter().filter(|param| param.role == Role::Input);
        let factor = match inputs.map(|param| param.ty.resolve(types)).collect::<Vec<_>>()[..] {
            [Type::Builtin(x), Type::Builtin(y)] if x == y => *x,
            _ => return Err("the factors are not two numbers of one type"),
        };
        let is_the_sum = |precision: &Precision| match precision.ty.resolve(types) {
            Type::Builtin(ty) if precision.widens => widened(*ty) == widened(factor),
            ty => *ty == Type::Builtin(widened(factor)),
        };
        match widened(factor) {
            Builtin::F32 | Builtin::F64 if !through.iter().all(is_the_sum) => {
                Err("they add halves and `f32` in `float`, and `f64` in `double`")
            }
            _ if factor == Builtin::F32 && !tf32 => {
                Err("they would round `f32` factors, which only the flag `tf32` allows")
            }
            Builtin::F32 | Builtin::F64 => Ok(factor),
            _ => Err("they take only real floating-point factors"),
        }
    }
}

fn widened(ty: Builtin) -> Builtin {
    if matches!(ty, Builtin::F16 | Builtin::Bf16) { Builtin::F32 } else { ty }
}

/// What a fold's words mean.
pub(crate) struct Words<'a> {
    pub(crate) params: &'a [Param],
    pub(crate) placeholders: &'a [String],
    /// Whether other code could give this word another meaning.
    pub(crate) is_redefined: &'a dyn Fn(&str) -> bool,
}

impl Words<'_> {
    pub(crate) fn recognise(&self, fold: &Fold, tf32: bool) -> Product {
        let inputs = self.params.iter().filter(|param| param.role == Role::Input);
        let inputs: Vec<_> = inputs.map(|param| &param.name[..]).collect();
        let map = cpp::tokens(&fold.map);
        if fold.kind != FoldKind::Reduction || inputs.len() < 2 || !map.contains(&"*") {
            return Product::Other;
        }
        self.precisions(fold, &map, &inputs)
            .map_or_else(Product::NearMiss, |through| Product::Plain { through, tf32 })
    }

    fn precisions(
        &self,
        fold: &Fold,
        map: &[&str],
        inputs: &[&str],
    ) -> Result<Vec<Precision>, &'static str> {
        let reduce = cpp::tokens(&fold.reduce);
        if !matches!(bare(&reduce), ["a", "+", "b"] | ["b", "+", "a"]) {
            return Err("`reduce` is not `a + b`");
        }
        let identity = cpp::tokens(fold.identity.as_deref().unwrap_or("0"));
        if !["0", "0.", "0.0", "0.f", "0.0f"].contains(&&*identity.concat()) {
            return Err("`identity` is not `0`");
        }
        if fold.ordered {
            return Err("they do not add in order, as `ordered` asks");
        }

        let named = fold.reduce_type.as_deref().map(cpp::tokens);
        let accumulator = match &named {
            Some(tokens) => self.precision(tokens),
            None => (self.params.iter().find(|param| param.role.is_output()))
                .map(|output| Precision { ty: output.ty.clone(), widens: true }),
        };
        let mut through = vec![accumulator.ok_or("`reduce_type` is not `float` or `double`")?];
        let sides = bare(map).split(|&token| token == "*");
        let factors: Option<Vec<_>> = sides.map(|side| self.factor(side, &mut through)).collect();
        if !matches!(factors.as_deref(), Some(&[x, y]) if inputs == [x, y] || inputs == [y, x]) {
            return Err("`map` is not just the product of the only two inputs");
        }

        let mut words = map.iter().chain(&reduce).chain(&identity).chain(named.iter().flatten());
        if words.any(|word| (self.is_redefined)(word)) {
            return Err("a macro, a header or the preamble could change what the code means");
        }
        Ok(through)
    }

    /// The name in `x`, `T(x)`, `(T)x` or `static_cast<T>(x)`. A cast's type joins `through`.
    fn factor<'t>(&self, tokens: &[&'t str], through: &mut Vec<Precision>) -> Option<&'t str> {
        let (ty, name) = match *bare(tokens) {
            [name] => return Some(name),
            [ty, "(", name, ")"]
            | ["(", ty, ")", name]
            | ["(", ty, ")", "(", name, ")"]
            | ["static_cast", "<", ty, ">", "(", name, ")"] => (ty, name),
            _ => return None,
        };
        if ty != "_type_reduce" {
            through.push(self.precision(&[ty])?);
        }
        Some(name)
    }

    fn precision(&self, tokens: &[&str]) -> Option<Precision> {
        let text = tokens.join(" ").replace(": :", "::").replace(" :: ", "::");
        // The ready-made kernels' accumulator.
        let wrapped = text.strip_prefix("ks::numeric::Wrapping < ");
        let name = wrapped.map_or(Some(&*text), |rest| rest.strip_suffix(" >"))?;
        let ty = match (self.placeholders.iter().position(|it| it == name), name) {
            (Some(index), _) => ParamType::Placeholder(index),
            (None, "float") => ParamType::Concrete(Type::Builtin(Builtin::F32)),
            (None, "double") => ParamType::Concrete(Type::Builtin(Builtin::F64)),
            _ => return None,
        };
        Some(Precision { ty, widens: wrapped.is_some() })
    }
}

/// `tokens` without the parentheses that enclose them all.
fn bare<'s, 't>(tokens: &'s [&'t str]) -> &'s [&'t str] {
    let ["(", inner @ .., ")"] = tokens else { return tokens };
    let depth = inner.iter().try_fold(0usize, |depth, &token| match token {
        "(" => Some(depth + 1),
        ")" => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { bare(inner) } else { tokens }
}
