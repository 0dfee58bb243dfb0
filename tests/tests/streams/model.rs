//! Random programs over several streams and threads must give what they would give in sequence.
//!
//! Threads take turns to queue the steps, so the sequence is known, but nothing waits for the work.
//! Every element of an array has the same value, so the model keeps one number for each.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use kernsmith::{Array, Graph, Result, Stream};

use crate::kernels::{add, mix, spin};
use crate::support::turn;

const SEEDS: u64 = 30;
const STEPS: usize = 120;
const ARRAYS: usize = 5;
const STREAMS: usize = 3;
const THREADS: usize = 3;
const LEN: usize = 256;

struct World {
    rng: Rng,
    streams: Vec<Stream>,
    /// Each array, with its index in `values`.
    arrays: Vec<(Array<u32>, usize)>,
    /// The model: one value for every array that there has been.
    values: Vec<u32>,
    /// Each graph mixes two arrays into a third, whether or not they are still in `arrays`.
    graphs: Vec<(Graph, [usize; 3])>,
    log: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Result<Self> {
        Ok(Self {
            rng: Rng::with_seed(seed),
            streams: (0..STREAMS).map(|_| Stream::new()).collect::<Result<_>>()?,
            arrays: (0..ARRAYS)
                .map(|k| Ok((Array::full([LEN], k as u32)?, k)))
                .collect::<Result<_>>()?,
            values: (0..ARRAYS as u32).collect(),
            graphs: Vec::new(),
            log: vec![format!("seed {seed}")],
        })
    }

    fn step(&mut self) -> Result<()> {
        // One index past the shared streams stands for the thread's own.
        let on = self.rng.usize(..=STREAMS);
        let _guard = self.streams.get(on).map(Stream::enter);
        self.rng.shuffle(&mut self.arrays);
        let [(z, k), (x, i), (y, j), ..] = &mut self.arrays[..] else { unreachable!() };
        let (operands, random) = ([*i, *j, *k], self.rng.u32(..));

        let action = match self.rng.u32(..100) {
            0..30 => {
                mix::into(&*x, &*y, z)?;
                model_mix(&mut self.values, operands);
                "mix"
            }
            30..48 => {
                self.values.push(self.values[*i].wrapping_add(self.values[*k]));
                (*z, *k) = (add(&*x, &*z)?, self.values.len() - 1);
                "allocate and drop"
            }
            48..52 => {
                z.copy_from_slice(&[random; LEN])?;
                self.values[*k] = random;
                "upload"
            }
            52..66 => {
                let pause = Duration::from_micros(u64::from(random % 1000));
                Stream::current()?.host_fn(move || thread::sleep(pause))?;
                "sleep"
            }
            66..76 => {
                spin::into(random % 100_000, &mut Array::zeros([1])?)?;
                "spin"
            }
            76..80 => {
                self.graphs.push((Graph::capture(|| mix::into(&*x, &*y, z))?.0, operands));
                "capture"
            }
            80..92 if !self.graphs.is_empty() => {
                let (graph, operands) = &self.graphs[random as usize % self.graphs.len()];
                graph.launch()?;
                model_mix(&mut self.values, *operands);
                "launch"
            }
            92..94 => {
                self.graphs.pop();
                "drop a graph"
            }
            94..97 => {
                self.streams[random as usize % STREAMS] = Stream::new()?;
                "replace a stream"
            }
            _ => self.check(0).map(|()| "check")?,
        };
        self.log.push(format!("{action} {operands:?} on {on}"));
        Ok(())
    }

    fn check(&self, slot: usize) -> Result<()> {
        let (array, index) = &self.arrays[slot];
        let is_right = array.to_vec()? == [self.values[*index]; LEN];
        assert!(is_right, "array {index} is wrong after {}", self.log.join("; "));
        Ok(())
    }
}

fn model_mix(values: &mut [u32], [x, y, z]: [usize; 3]) {
    let inputs = values[x].wrapping_mul(7).wrapping_add(values[y]);
    values[z] = values[z].wrapping_mul(31).wrapping_add(inputs);
}

#[test]
fn stress_random_programs_equal_their_sequential_result() -> Result<()> {
    let _turn = turn()?;
    thread::scope(|scope| {
        let threads: [_; THREADS] = std::array::from_fn(|_| {
            let ((send, inbox), (reply, receive)) = (mpsc::channel::<World>(), mpsc::channel());
            let step = move |mut world: World| reply.send(world.step().map(|()| world)).unwrap();
            scope.spawn(|| inbox.into_iter().for_each(step));
            (send, receive)
        });
        for seed in 0..SEEDS {
            let mut world = World::new(seed)?;
            for _ in 0..STEPS {
                let (send, receive) = &threads[world.rng.usize(..THREADS)];
                send.send(world).unwrap();
                world = receive.recv().expect("the step panicked")?;
            }
            (0..ARRAYS).try_for_each(|slot| world.check(slot))?;
        }
        Ok(())
    })
}
