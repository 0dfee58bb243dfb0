//! A computation as plain data, from which come our call, the reference and the Python peers' calls.

mod operand;
mod reference;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use operand::Operand;
pub use reference::Expected;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Add,
    Sum,
    Argmax,
    MulSum,
    MinPlus,
    L1Distance,
    /// A running sum. Only the Python peers take it from here.
    Cumsum,
    /// Only PyTorch takes it from here.
    Softmax,
    /// With a weight and a bias along the axis. Only PyTorch takes it from here.
    LayerNorm,
    /// The population's variance. Only PyTorch takes it from here.
    Var,
    /// Only PyTorch takes it from here.
    Logsumexp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    U8,
    F16,
    F32,
    F64,
}

impl Type {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workload {
    pub op: Op,
    pub element: Type,
    /// All of one rank. An extent of one broadcasts.
    pub inputs: Vec<Operand>,
    /// The axes that are reduced, in ascending order.
    pub axes: Vec<usize>,
    /// The output is contiguous, and starts this many elements into its allocation.
    pub output_offset: usize,
}

impl Workload {
    pub fn new(op: Op, inputs: impl Into<Vec<Operand>>, axes: &[usize]) -> Self {
        Self { op, element: Type::F32, inputs: inputs.into(), axes: axes.into(), output_offset: 0 }
    }

    pub fn add(x: Operand, y: Operand) -> Self {
        Self::new(Op::Add, [x, y], &[])
    }

    pub fn sum(shape: &[usize], axes: &[usize]) -> Self {
        Self::new(Op::Sum, [Operand::contiguous(shape)], axes)
    }

    pub fn of(self, element: Type) -> Self {
        Self { element, ..self }
    }

    /// The shape that the inputs broadcast to.
    pub fn shape(&self) -> Vec<usize> {
        let extent = |axis: usize| self.inputs.iter().fold(1, |most, x| x.shape[axis].max(most));
        (0..self.inputs[0].shape.len()).map(extent).collect()
    }

    pub fn kept_axes(&self) -> Vec<usize> {
        (0..self.inputs[0].shape.len()).filter(|axis| !self.axes.contains(axis)).collect()
    }

    pub fn output_shape(&self) -> Vec<usize> {
        let shape = self.shape();
        self.kept_axes().into_iter().map(|axis| shape[axis]).collect()
    }

    /// Every input read once, and the output written once.
    pub fn least_bytes(&self) -> usize {
        let output_element = match (self.op, self.element) {
            (Op::Argmax, _) | (Op::Sum, Type::U8) => size_of::<i64>(),
            _ => self.element.bytes(),
        };
        let read: usize = self.inputs.iter().map(|x| x.shape.iter().product::<usize>()).sum();
        read * self.element.bytes() + self.output_shape().iter().product::<usize>() * output_element
    }

    /// The same layouts, with some thousands of elements.
    pub fn shrunk(&self) -> Self {
        let long_axes = self.shape().iter().filter(|&&extent| extent > 4).count();
        let most = 1 << (13 / long_axes.max(1)).max(2);
        let shrink = |extent: usize| if extent > most { most - extent % 3 } else { extent };
        Self { inputs: self.inputs.iter().map(|x| x.resized(shrink)).collect(), ..self.clone() }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = format!("{:?} {:?} {:?}", self.op, self.element, self.shape()).to_lowercase();
        f.write_str(&head)?;
        if !self.axes.is_empty() {
            write!(f, " on axes {:?}", self.axes)?;
        }
        let layouts: Vec<_> = self.inputs.iter().map(ToString::to_string).collect();
        write!(f, ", strides {}", layouts.join(" and "))?;
        if self.output_offset > 0 {
            write!(f, ", output +{}", self.output_offset)?;
        }
        Ok(())
    }
}
