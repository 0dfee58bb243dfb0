//! What a call costs when its kernel has next to nothing to do.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

use anyhow::{Result, anyhow};
use kernsmith::{Array, Graph, Stream};

use super::{Row, contraction};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::kernels::{add, rust_add, sum};
use crate::peers::floor::{self, Floor, LEN};
use crate::peers::{self, cub};
use crate::problem::{self, Problem};
use crate::record::{OURS, PythonMethod};
use crate::target::{Measure, Target};
use crate::timing::{self, CALLS, Method};
use crate::workload::{Operand, Workload};

const THREADS: usize = 8;

pub fn rows() -> Vec<Row> {
    let first = |name, title, workload: Workload| {
        Row::new(name, title, move |bench| first_call(bench, &workload))
            .target(Target::from(Measure::Micros).must(5000.0).goal(500.0))
    };
    let of_floor = || Target::time_of(floor::LAUNCH);
    let of_cub = || Target::time_of(cub::NAME).must(0.65).goal(0.45);
    vec![
        first("first-add", "first call, elementwise", small_add()),
        first("first-sum", "first call, sum", Workload::sum(&[LEN], &[0])),
        first("first-matmul", "first call, matmul 128³", contraction::matmul([128; 3])),
        Row::new("into", "elementwise `into`", into).target(of_floor().must(1.10).goal(1.02)),
        Row::new("allocating", "elementwise, allocating", allocating)
            .target(of_floor().must(1.20).goal(1.05)),
        Row::new("rust-into", "a Rust body, `into`", rust_into)
            .target(of_floor().must(1.10).goal(1.02)),
        Row::new("rust-allocating", "a Rust body, allocating", rust_allocating)
            .target(of_floor().must(1.20).goal(1.05)),
        Row::new("transposed", "1024² + its transpose", |bench| {
            let (x, y) = (Operand::contiguous(&[1024; 2]), Operand::permuted(&[1024; 2], &[1, 0]));
            let workload = bench.sized(&Workload::add(x, y));
            bench.python(&workload, PythonMethod::CallCost);
            problem::race(bench, &workload, Method::CallCost)
        }),
        Row::new("sum", "sum", |bench| flat_sum(bench, LEN))
            .target(of_floor().must(1.15).goal(1.02)),
        Row::new("sum-1e5", "sum of 10^5", |bench| flat_sum(bench, 100_000)).target(of_cub()),
        Row::new("sum-1e6", "sum of 10^6", |bench| flat_sum(bench, 1_000_000)).target(of_cub()),
        super::scan::call(),
        super::segmented::call(),
        super::sort::call(),
        Row::new("graph", "graph replay, per kernel", replay)
            .target(Target::time_of(floor::GRAPH).must(1.15).goal(1.0)),
        Row::new("threads-into", "`into`, 8 threads", |bench| threads(bench, false))
            .target(of_floor()),
        Row::new("threads-allocating", "allocating, 8 threads", |bench| threads(bench, true))
            .target(of_floor()),
    ]
}

fn small_add() -> Workload {
    Workload::add(Operand::contiguous(&[LEN]), Operand::contiguous(&[LEN]))
}

fn first_call(bench: &mut Bench, workload: &Workload) -> Result<()> {
    bench.python(workload, PythonMethod::FirstCall);
    problem::race(bench, workload, Method::FirstCall)?;
    if bench.wants(floor::LOAD) {
        bench.outcome(floor::LOAD, Floor::first_call());
    }
    Ok(())
}

/// The small addition, with its inputs as whole arrays: the way that most calls are written.
struct SmallAdd {
    problem: Problem<f32>,
    x: Array<f32>,
    y: Array<f32>,
}

impl SmallAdd {
    fn new() -> Result<Self> {
        let problem = Problem::<f32>::new(&small_add())?;
        let inputs = problem.inputs()?;
        let (x, y) = (inputs[0].to_owned()?, inputs[1].to_owned()?);
        Ok(Self { problem, x, y })
    }

    fn race(&self, bench: &mut Bench, method: Method, all: Vec<Contender<'_, f32>>) -> Result<()> {
        bench.race(method, &mut self.problem.output()?, |z| self.problem.check(z), all);
        Ok(())
    }
}

fn into(bench: &mut Bench) -> Result<()> {
    let case = SmallAdd::new()?;
    bench.python(&small_add(), PythonMethod::CallCost);
    bench.explained(&add::explain(&case.x, &case.y)?);
    let ours = Contender::ours(|z| add::into(&case.x, &case.y, z));
    case.race(bench, Method::CallCost, vec![ours, floor::launch(), floor::early_launch()])
}

fn allocating(bench: &mut Bench) -> Result<()> {
    let case = SmallAdd::new()?;
    bench.python(&small_add(), PythonMethod::AllocatingCallCost);
    let ours = Contender::allocating(|| add(&case.x, &case.y));
    case.race(bench, Method::CallCost, vec![ours, floor::launch()])?;
    if bench.record.micros(floor::LAUNCH).is_some() {
        bench.record.parts = breakdown(&case, bench.size(Method::CallCost.rounds(), 1))?;
    }
    Ok(())
}

fn rust_into(bench: &mut Bench) -> Result<()> {
    let case = SmallAdd::new()?;
    let ours = Contender::ours(|z| rust_add::into(&case.x, &case.y, z));
    case.race(bench, Method::CallCost, vec![ours, floor::launch()])
}

fn rust_allocating(bench: &mut Bench) -> Result<()> {
    let case = SmallAdd::new()?;
    let ours = Contender::allocating(|| rust_add(&case.x, &case.y));
    case.race(bench, Method::CallCost, vec![ours, floor::launch()])
}

/// Where the host's time goes in queueing a call, from outside the library: by differences.
fn breakdown(SmallAdd { problem, x, y }: &SmallAdd, rounds: usize) -> Result<Vec<(String, f64)>> {
    let (floor, mut z) = (Floor::new()?, problem.output::<f32>()?);
    let times = timing::in_turns(4, rounds, |k| match k {
        0 => timing::queueing(&mut || Ok(black_box(add::explain(x, y)).map(drop)?)),
        1 => timing::queueing(&mut || floor.launch_early()),
        2 => timing::queueing(&mut || Ok(add::into(x, y, &mut z)?)),
        _ => timing::queueing(&mut || Ok(add(x, y).map(drop)?)),
    });
    let times = times.into_iter().collect::<Result<Vec<_>>>()?;
    let [planning, launch, into, allocating] = [0, 1, 2, 3].map(|k| times[k]);
    Ok(vec![
        ("planning".into(), planning),
        ("ordering and the rest".into(), into - launch - planning),
        ("allocation".into(), allocating - into),
        ("launch".into(), launch),
    ])
}

fn flat_sum(bench: &mut Bench, len: usize) -> Result<()> {
    let workload = Workload::sum(&[len], &[0]);
    let problem = Problem::<f32>::new(&workload)?;
    let inputs = problem.inputs()?;
    bench.python(&workload, PythonMethod::CallCost);
    bench.explained(&sum::explain(inputs[0], ..)?);
    let mut all = vec![Contender::ours(|total| sum::into(inputs[0], .., total)), floor::launch()];
    all.extend(peers::native(&workload, &inputs));
    bench.race(Method::CallCost, &mut problem.output::<f32>()?, |out| problem.check(out), all);
    Ok(())
}

fn replay(bench: &mut Bench) -> Result<()> {
    let case = SmallAdd::new()?;
    let ours = Contender::prepared(OURS, |z| {
        let calls = || (0..CALLS).try_for_each(|_| add::into(&case.x, &case.y, &mut *z));
        let (graph, ()) = Graph::capture(calls)?;
        Ok(move || Ok(graph.launch()?))
    });
    case.race(bench, Method::Replay, vec![ours, floor::graph()])
}

/// A thread's own stream and arrays.
struct Lane {
    stream: Stream,
    case: SmallAdd,
    z: Array<f32>,
    floor: Result<Floor>,
}

/// Each thread's time for a call while the others make theirs.
fn threads(bench: &mut Bench, allocating: bool) -> Result<()> {
    let lane = |_| {
        let stream = Stream::new()?;
        let _guard = stream.enter();
        let (case, z) = (SmallAdd::new()?, Array::full([LEN], f32::NAN)?);
        Ok(Lane { stream: stream.clone(), case, z, floor: Floor::new() })
    };
    let mut lanes = (0..THREADS).map(lane).collect::<Result<Vec<_>>>()?;
    let ours = |Lane { case, z, .. }: &mut Lane| {
        if allocating {
            *z = add(&case.x, &case.y)?;
        } else {
            add::into(&case.x, &case.y, z)?;
        }
        Ok(())
    };
    let bare = |lane: &mut Lane| lane.floor.as_ref().map_err(|error| anyhow!("{error}"))?.launch();

    let names = [OURS, floor::LAUNCH];
    let contenders = 1 + usize::from(bench.wants(floor::LAUNCH) && lanes[0].floor.is_ok());
    let rounds = if bench.settings.once { 1 } else { bench.size(21, 1) };
    let times = timing::in_turns(contenders, rounds, |k| match k {
        0 => side_by_side(&mut lanes, ours),
        _ => side_by_side(&mut lanes, bare),
    });
    names.into_iter().zip(times).for_each(|(name, micros)| bench.outcome(name, micros));
    for Lane { case, z, floor, .. } in lanes {
        case.problem.check(&z)?;
        if bench.wants(floor::LAUNCH)
            && let Err(error) = floor.and_then(|floor| floor.check())
        {
            bench.outcome(floor::LAUNCH, Err(error));
        }
    }
    Ok(())
}

fn side_by_side(lanes: &mut [Lane], call: impl Fn(&mut Lane) -> Result<()> + Sync) -> Result<f64> {
    let start = Barrier::new(lanes.len());
    let work = |lane: &mut Lane| {
        let stream = lane.stream.clone();
        let _guard = stream.enter();
        // A new thread needs a context, unless on the host, and its first call is slow.
        let _ = peers::stream();
        let ready = timing::wall(1, &mut || call(lane));
        start.wait();
        ready.and_then(|_| timing::wall(CALLS, &mut || call(lane)))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = lanes.iter_mut().map(|lane| scope.spawn(|| work(lane))).collect();
        let times =
            threads.into_iter().map(|t| t.join().map_err(|_| anyhow!("a thread panicked"))?);
        times.collect::<Result<_>>().map(timing::median)
    })
}
