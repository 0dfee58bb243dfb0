//! A workload with its data on the device.

use anyhow::{Result, bail};
use kernsmith::{Array, Explanation, View, ViewMut, f16, s};

use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::kernels::{add, argmax, in_lanes, l1_distance, min_plus, mul_sum, sum};
use crate::peers;
use crate::record::STRING;
use crate::timing::Method;
use crate::workload::{Expected, Op, Type, Workload};

pub struct Problem<T: Random> {
    pub workload: Workload,
    buffers: Vec<Array<T>>,
    expected: Expected,
}

impl<T: Random> Problem<T> {
    pub fn new(workload: &Workload) -> Result<Self> {
        Self::with_data(workload, T::random, T::at)
    }

    /// Input `k` is `make(k, len)`, whose elements are `at(k, index)`.
    pub fn with_data(
        workload: &Workload,
        make: impl Fn(u64, usize) -> kernsmith::Result<Array<T>>,
        at: impl Fn(u64, usize) -> T + Sync,
    ) -> Result<Self> {
        let buffers = (0..).zip(&workload.inputs).map(|(seed, input)| make(seed, input.len));
        Ok(Self {
            workload: workload.clone(),
            buffers: buffers.collect::<kernsmith::Result<_>>()?,
            expected: Expected::of(workload, &at),
        })
    }

    pub fn inputs(&self) -> kernsmith::Result<Vec<View<'_, T>>> {
        self.workload.inputs.iter().zip(&self.buffers).map(|(x, buffer)| x.view(buffer)).collect()
    }

    /// An array for the result: of its shape, or flat and longer if the result has an offset.
    pub fn output<U: Value>(&self) -> kernsmith::Result<Array<U>> {
        let shape = self.workload.output_shape();
        match self.workload.output_offset {
            0 => Array::zeros(shape),
            offset => Array::zeros([offset + shape.iter().product::<usize>()]),
        }
    }

    /// Expects the outputs as [`Expected::then`] changes them.
    pub fn then(self, times: f64, finish: impl Fn(usize, f64) -> f64) -> Self {
        Self { expected: self.expected.then(times, finish), ..self }
    }

    pub fn check<U: Value>(&self, out: &Array<U>) -> Result<()> {
        self.expected.check(out)
    }
}

type IntoCall<T, U> = fn(&[View<'_, T>], &[usize], ViewMut<'_, U>) -> kernsmith::Result<()>;

struct Kernel<T: Random, U: Value> {
    call: IntoCall<T, U>,
    explain: fn(&[View<'_, T>], &[usize]) -> kernsmith::Result<Explanation>,
}

/// Races our kernel for `workload` against the native peers that can compute it.
pub fn race(bench: &mut Bench, workload: &Workload, method: Method) -> Result<()> {
    macro_rules! fold {
        ($($kernel:ident)::+($($k:literal),*), $T:ty, $U:ty) => {
            Kernel::<$T, $U> {
                call: |x, axes, out| $($kernel)::+::into($(x[$k],)* axes, out),
                explain: |x, axes| $($kernel)::+::explain($(x[$k],)* axes),
            }
        };
    }
    macro_rules! with {
        (add, $T:ty) => {
            Kernel::<$T, $T> {
                call: |x, _, z| add::into(x[0], x[1], z),
                explain: |x, _| add::explain(x[0], x[1]),
            }
            .race(None, bench, workload, method)
        };
        (only $($call:tt)*) => { fold!($($call)*).race(None, bench, workload, method) };
        ($($call:tt)*) => {
            match bench.in_lanes {
                true => fold!(in_lanes::$($call)*).race(Some(fold!($($call)*)), bench, workload, method),
                false => with!(only $($call)*),
            }
        };
    }
    match (workload.op, workload.element) {
        (Op::Add, Type::U8) => with!(add, u8),
        (Op::Add, Type::F16) => with!(add, f16),
        (Op::Add, Type::F32) => with!(add, f32),
        (Op::Add, Type::F64) => with!(add, f64),
        (Op::Sum, Type::U8) => with!(only sum(0), u8, i64),
        (Op::Sum, Type::F16) => with!(sum(0), f16, f16),
        (Op::Sum, Type::F32) => with!(sum(0), f32, f32),
        (Op::Sum, Type::F64) => with!(only sum(0), f64, f64),
        (Op::Argmax, Type::F32) => with!(argmax(0), f32, i64),
        (Op::MulSum, Type::F32) => with!(mul_sum(0, 1), f32, f32),
        (Op::MinPlus, Type::F32) => with!(min_plus(0, 1), f32, f32),
        (Op::L1Distance, Type::F32) => with!(l1_distance(0, 1), f32, f32),
        _ => bail!("no kernel is declared for {workload}"),
    }
}

impl<T: Random, U: Value> Kernel<T, U> {
    fn race(
        &self,
        string: Option<Self>,
        bench: &mut Bench,
        workload: &Workload,
        method: Method,
    ) -> Result<()> {
        let problem = Problem::<T>::new(workload)?;
        let (inputs, mut out) = (problem.inputs()?, problem.output::<U>()?);
        let (shape, offset) = (workload.output_shape(), workload.output_offset);

        let (inputs, shape) = (&inputs, &shape);
        let contender = |call: IntoCall<T, U>| {
            Contender::ours(move |out| {
                let out = match offset {
                    0 => out.view_mut(),
                    _ => out.slice_mut(s![offset..])?.reshape(shape)?,
                };
                call(inputs, &workload.axes, out)
            })
        };
        let mut contenders = vec![contender(self.call)];
        if method == Method::Throughput {
            match string {
                Some(string) => {
                    contenders.push(Contender { name: STRING, ..contender(string.call) })
                }
                None => contenders.extend(peers::native(workload, inputs)),
            }
            bench.moves(workload.least_bytes());
        }
        bench.race(method, &mut out, |out| problem.check(out), contenders);

        bench.record.workload = Some(workload.clone());
        bench.explained(&(self.explain)(inputs, &workload.axes)?);
        Ok(())
    }
}
