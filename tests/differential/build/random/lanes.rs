//! Random bodies on lanes.
//!
//! Their operators give the same bits in any grouping. Only `min`, `max` and a subscript of an empty
//! lane panic, since a kernel does not run the closures of a lane that it never uses.

use super::Writer;
use super::scope::Scope;
use super::types::{Type, U32, U64, USIZE};

const ELEMENTS: [Type; 6] = [
    Type::Integer("u8"),
    Type::Integer("i16"),
    Type::Integer("i32"),
    U64,
    Type::Float("f32"),
    Type::Float("f64"),
];

#[derive(Clone)]
struct Lane {
    /// An expression that can be a method's receiver.
    text: String,
    item: Type,
}

/// What is in sight.
#[derive(Clone)]
struct Sight {
    scope: Scope,
    lanes: Vec<Lane>,
    /// The items of the lane that is returned, if one is.
    returned: Option<Type>,
    /// Whether operators and lanes keep to what a reduction or a scan can run.
    is_simple: bool,
}

/// A kernel and its test. Of eight seeds in a row, three aim at a reduction or a scan.
pub fn lane_kernel(seed: u64) -> String {
    let mut writer = Writer::new(seed, false);
    let helper = writer.function(format!("lane_helper_{seed}"));
    let [x, y, item] = [(); 3].map(|()| writer.pick(ELEMENTS));
    let mut scope = Scope { traced: true, may_return: false, ..Scope::returning(U64) };
    scope.bind("plain", U64, false);
    let lanes =
        [("x", &x), ("y", &y)].map(|(name, ty)| Lane { text: name.into(), item: ty.clone() });
    let (kind, is_segmented) = (seed % 8, matches!(seed % 8, 1 | 3));
    let returned = matches!(kind, 2..6).then_some(item.clone());
    let mut sight = Sight { scope, lanes: lanes.into(), returned, is_simple: kind < 3 };

    let (result, parts, body) = match kind {
        0 | 1 => ("u64".into(), "(None::<Lane<u8>>, Some(r))", writer.one_fold(&mut sight)),
        2 => (format!("Lane<{item}>"), "(Some(r), None)", writer.one_scan(&mut sight, &item)),
        3..6 => (format!("(Lane<{item}>, u64)"), "(Some(r.0), Some(r.1))", writer.team(&mut sight)),
        _ => ("u64".into(), "(None::<Lane<u8>>, Some(r))", writer.team(&mut sight)),
    };
    let (key, harness) =
        if is_segmented { (", segmented", "between_offsets") } else { ("", "along_axes") };
    let arrays = parts.replace("::<Lane<u8>>", "");
    format!(
        "{helper}#[kernel(strict{key})]
        fn lanes_{seed}(x: &Lane<{x}>, y: &Lane<{y}>, plain: u64) -> {result} {{
            let mut trace = 0u64;
            {body}
        }}

        #[test]
        fn lanes_{seed}_agree_with_rustc() {{
            {harness}::<{x}, {y}, _>(
                |x, y, i| {{ let r = lanes_{seed}::body(x, y, i); {parts} }},
                |x, y, i, along| lanes_{seed}(x, y, i, along).map(|r| {arrays}),
            );
        }}\n\n"
    )
}

impl Writer {
    fn one_fold(&mut self, sight: &mut Sight) -> String {
        let mut text = self.new_lane(sight) + &self.new_lane(sight) + &self.new_total(sight);
        self.fuel = 10;
        text += &self.statement(&mut sight.scope);
        text + &sight.scope.notes(0) + "trace"
    }

    fn one_scan(&mut self, sight: &mut Sight, item: &Type) -> String {
        let text = self.new_lane(sight) + &self.new_lane(sight);
        let prefixes = self.prefixes(sight);
        format!("{text}{}", self.mapped(&Scope::returning(U64), &prefixes, item))
    }

    fn team(&mut self, sight: &mut Sight) -> String {
        let steps: String = (0..7).map(|_| self.step(sight, 2)).collect();
        steps + &self.new_total(sight) + &sight.scope.notes(0) + &self.outcome(sight)
    }

    fn outcome(&mut self, sight: &Sight) -> String {
        match &sight.returned {
            Some(item) => format!("({}, trace)", self.lane_of(sight, item)),
            None => "trace".into(),
        }
    }

    fn step(&mut self, sight: &mut Sight, depth: u32) -> String {
        self.fuel = 5;
        let inner = |writer: &mut Self, mut sight: Sight| {
            let steps: String = (0..2).map(|_| writer.step(&mut sight, depth - 1)).collect();
            format!("{{\n{steps}}}")
        };
        match self.rng.u32(..if depth == 0 { 9 } else { 12 }) {
            ..4 => self.new_lane(sight),
            4..7 => self.new_total(sight),
            7 => self.statement(&mut sight.scope),
            8 => {
                let condition = self.lane_condition(sight);
                format!("if {condition} && plain % 3 == 0 {{ return {}; }}\n", self.outcome(sight))
            }
            9 | 10 => {
                let (condition, yes) = (self.lane_condition(sight), inner(self, sight.clone()));
                format!("if {condition} {yes} else {}\n", inner(self, sight.clone()))
            }
            _ => {
                let (label, turn, mut sight) =
                    (self.unique("'turns"), self.unique("turn"), sight.clone());
                sight.scope = sight.scope.under(&label, true, None);
                sight.scope.bind(&turn, U64, false);
                format!("{label}: for {turn} in 0..(trace ^ plain) % 4 {}\n", inner(self, sight))
            }
        }
    }

    /// One that often differs between neighbouring lanes.
    fn lane_condition(&mut self, sight: &Sight) -> String {
        if self.rng.bool() {
            "((trace ^ plain) & 4 == 0)".into()
        } else {
            self.condition(&sight.scope)
        }
    }

    /// Mostly a recent one, so that little goes unused.
    fn lane(&mut self, sight: &Sight) -> Lane {
        let recent = if self.one_in(3) { 0 } else { sight.lanes.len() - 2 };
        self.pick(&sight.lanes[recent..]).clone()
    }

    fn mapped(&mut self, scope: &Scope, lane: &Lane, to: &Type) -> String {
        if lane.item == *to && self.rng.bool() {
            return format!("{}.clone()", lane.text);
        }
        // The element always counts, whatever the rest of the closure does.
        let (mut inner, digest) = (scope.in_closure(to, false), lane.item.digest("element"));
        inner.bind("element", lane.item.clone(), false);
        inner.bind("digest", U64, false);
        self.fuel = 4;
        let mut value = self.own(&inner, to);
        if to.is_number() {
            value = format!("{value} + (digest % 251) as {to}");
        }
        format!("{}.map(|element| -> {to} {{ let digest: u64 = {digest}; {value} }})", lane.text)
    }

    fn lane_of(&mut self, sight: &Sight, item: &Type) -> String {
        let lane = self.lane(sight);
        self.mapped(&sight.scope, &lane, item)
    }

    fn new_lane(&mut self, sight: &mut Sight) -> String {
        let (Lane { text: a, item }, b) = (self.lane(sight), self.lane(sight));
        let pairs = |first, second| Type::Tuple(vec![first, second]);
        let (text, item) = match self.rng.u32(..if sight.is_simple { 5 } else { 9 }) {
            0 | 1 => (format!("{a}.zip(&{})", b.text), pairs(item, b.item)),
            2 => (format!("{a}.enumerate()"), pairs(USIZE, item)),
            3 | 4 => {
                let item = self.any_type(1);
                (self.lane_of(sight, &item), item)
            }
            5 | 6 => {
                let Lane { text, item } = self.prefixes(sight);
                (text, item)
            }
            7 => {
                let other = format!("{0}[(k * 7 + 3) % {0}.len()]", b.text);
                (format!("{a}.enumerate().map(|(k, v)| (v, {other}))"), pairs(item, b.item))
            }
            _ => {
                let (condition, other) = (self.lane_condition(sight), self.lane_of(sight, &item));
                (format!("if {condition} {{ {a}.clone() }} else {{ {other} }}"), item)
            }
        };
        let name = self.unique("lane");
        sight.lanes.push(Lane { text: name.clone(), item });
        format!("let {name} = {text};\n")
    }

    /// Odd, so that a long product is not zero.
    fn affine_maps(&mut self, sight: &Sight) -> Lane {
        let text = format!("{}.map(|v| (v | 1, v))", self.lane_of(sight, &U32));
        Lane { text, item: Type::Tuple(vec![U32, U32]) }
    }

    /// One that commutes, and its identity.
    fn operator(&mut self, sight: &Sight, ty: &Type) -> (String, String) {
        match self.rng.u32(..if sight.is_simple { 3 } else { 4 }) {
            0 => ("|a, b| a + b".into(), "0".into()),
            1 => ("|a, b| a ^ b".into(), "0".into()),
            2 => (format!("{ty}::max"), format!("{ty}::MIN")),
            _ => {
                let shift = format!("(trace as {ty})");
                (format!("|a, b| a + b - {shift}"), shift)
            }
        }
    }

    fn prefixes(&mut self, sight: &Sight) -> Lane {
        if self.one_in(3) {
            let Lane { text, item } = self.affine_maps(sight);
            return Lane { text: format!("{text}.scan(compose)"), item };
        }
        let item = self.integer_type();
        let (lane, (operator, _)) = (self.lane_of(sight, &item), self.operator(sight, &item));
        Lane { text: format!("{lane}.scan({operator})"), item }
    }

    fn new_total(&mut self, sight: &mut Sight) -> String {
        let ty = self.integer_type();
        let lane = self.lane_of(sight, &ty);
        let (value, ty) = match self.rng.u32(..if sight.is_simple { 7 } else { 8 }) {
            0 => (format!("{lane}.map(|v| v | 1).product()"), ty),
            1 => (format!("{lane}.{}()", self.pick(["min", "max"])), ty),
            2 if !ty.to_string().ends_with("size") => {
                (format!("{lane}.dot(&{})", self.lane_of(sight, &ty)), ty)
            }
            2 | 3 => (format!("{lane}.sum()"), ty),
            4 | 5 => {
                let (operator, identity) = self.operator(sight, &ty);
                (format!("{lane}.reduce({identity}, {operator})"), ty)
            }
            6 => {
                let Lane { text, item } = self.affine_maps(sight);
                (format!("{text}.reduce_ordered((1, 0), compose)"), item)
            }
            _ => (format!("{lane}[trace as usize % x.len().max(1)]"), ty),
        };
        let name = self.unique("total");
        let note = format!("trace = mix(trace, {});", ty.digest(&name));
        sight.scope.bind(&name, ty, true);
        format!("let mut {name} = {value};\n{note}\n")
    }
}
