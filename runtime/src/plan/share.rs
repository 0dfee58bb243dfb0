//! Shares a reduction's steps among the threads of a team and the blocks of a grid.

use kernsmith_abi::Traits;
use kernsmith_abi::reduce::Share;
use kernsmith_abi::tuning::reduce::{
    LONG_BLOCK_ROUNDS, LONG_WAVE_BLOCKS, MAX_LEAN_ACCUMULATOR_BYTES, MAX_WAVES, MIN_ROUNDS,
    PARTIALS_PER_THREAD, REDUCE_RESIDENT_BLOCKS, SHORT_WAVE_BLOCKS,
};

use super::{Launch, Nest, Target};

/// The most blocks along a grid's second dimension.
const MAX_SPLITS: u64 = 65_535;

/// The threads that share a result. Both numbers are powers of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Team {
    pub size: usize,
    /// The distance between members.
    pub pitch: usize,
}

/// Whether folding an element may cost more than reading it. `ks::reduce::laborious` is the C++ twin.
pub(super) fn is_laborious(target: &Target) -> bool {
    !target.traits.has(Traits::CHEAP) || target.accumulator_bytes > MAX_LEAN_ACCUMULATOR_BYTES
}

/// Whether the kernel needs few registers. `ks::reduce::lean` is the C++ twin.
pub(super) fn is_lean(nest: &Nest, target: &Target) -> bool {
    !is_laborious(target) && nest.inputs == 1
}

/// The splits that fill the GPU, for `tiles` of results that each need `rounds` rounds of loads.
pub(super) fn splits_to_fill(nest: &Nest, tiles: u64, rounds: u64, target: &Target) -> u64 {
    if rounds <= MIN_ROUNDS as u64 {
        return 1;
    }
    let is_long = tiles.saturating_mul(rounds)
        >= LONG_WAVE_BLOCKS * target.multiprocessors * LONG_BLOCK_ROUNDS;
    let resident = match (is_lean(nest, target), is_long) {
        (true, _) => REDUCE_RESIDENT_BLOCKS as u64,
        (false, true) => LONG_WAVE_BLOCKS,
        (false, false) => SHORT_WAVE_BLOCKS,
    };
    let wave = target.multiprocessors * resident;
    let time = |splits: u64| {
        let overhead = if splits > 1 { MIN_ROUNDS as u64 } else { 1 };
        (tiles * splits).div_ceil(wave) * (rounds.div_ceil(splits) + overhead)
    };
    let most =
        if tiles >= wave * MAX_WAVES as u64 || tiles * rounds <= wave { 1 } else { MAX_WAVES };
    let whole_waves = (1..=most as u64).map(|waves| (waves * wave / tiles).clamp(1, rounds));
    [1].into_iter().chain(whole_waves).min_by_key(|&splits| time(splits)).unwrap_or(1)
}

/// One way to share out a nest.
pub(super) struct Sharing {
    pub team: Team,
    pub steps: u64,
    /// A split takes a multiple of this many steps.
    pub grain: u64,
    pub splits: u64,
    /// The accumulators that each team holds.
    pub accumulators: usize,
    /// The number of elements in each result.
    pub count: u64,
}

impl Sharing {
    /// Gives `launch` its splits and scratch, and returns the block that tells the kernel.
    pub(super) fn settle(&self, nest: &Nest, target: &Target, launch: &mut Launch) -> Share {
        let splits = target.forced.splits.unwrap_or(self.splits).clamp(1, MAX_SPLITS);
        let steps_per_split = self.steps.div_ceil(splits).max(1).next_multiple_of(self.grain);
        launch.splits = self.steps.div_ceil(steps_per_split).max(1) as u32;

        // `combine_splits` climbs the same tree.
        let block_bytes =
            self.accumulators * (launch.threads / self.team.size) * word_bytes(target);
        let mut nodes = launch.splits as usize;
        while nodes > 1 {
            launch.scratch_bytes += launch.blocks as usize * nodes * block_bytes;
            nodes = nodes.div_ceil(PARTIALS_PER_THREAD * self.team.size);
            launch.counter_bytes += launch.blocks as usize * nodes * size_of::<u32>();
        }
        Share {
            results: nest.size(nest.kept_dims()) as i64,
            steps: self.steps as i64,
            steps_per_split: steps_per_split as i64,
            count: self.count as i64,
            first_index: nest.first_index,
            first_result: nest.first_result,
            reduced_rank: nest.reduced as i32,
            slices_log2: self.team.size.trailing_zeros() as i32,
            pitch_log2: self.team.pitch.trailing_zeros() as i32,
            ..Share::default()
        }
    }
}

/// The size of an accumulator as threads exchange it.
pub(super) fn word_bytes(target: &Target) -> usize {
    target.accumulator_bytes.next_multiple_of(4)
}
