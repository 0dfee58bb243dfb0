// Combines the accumulators of a team's threads, then of the blocks that split a result, in one
// launch. The tree is fixed and keeps operands in order, so every run gives the same bits.
#pragma once
#include "ks/abi/plan/reduce.cuh"
#include "ks/abi/tuning/reduce.cuh"
#include "ks/access.cuh"
#include "ks/block.cuh"
#include "ks/fold.cuh"
#include "ks/space.cuh"

namespace ks::reduce {

// A reduction's nest has one more operand, which counts positions; `abi::reduce` explains it.
template <class K, bool MayBeWide = false>
using ReductionNest = Nest<operand_count<K> + 1, MayBeWide>;

template <class K>
constexpr int loads_in_flight = K::heavy ? 1 : K::cheap ? abi::REDUCE_LOADS : abi::REDUCE_LOADS_COSTLY;

// The same for packs of `V` elements. `plan::reduce` has the twin.
template <class K, int V>
constexpr int packs_in_flight =
    !K::heavy && V * abi::REDUCE_LOADS <= abi::COSTLY_ROUND_ELEMENTS ? abi::REDUCE_LOADS : loads_in_flight<K>;

// Zero, which the compiler takes to depend on every one of `packs`. Branches that test it come after
// all their loads, each of which would otherwise move behind its branch, and be in flight alone.
template <class K, int V, int U>
KS_FN u32 zero_after(const Packs<typename K::Inputs, V> (&packs)[U], const abi::Share& share) {
  u32 zero = u32(u64(share.count) >> 63);
  KS_UNROLL for (int u = 0; u < U; ++u) {
    K::Inputs::for_each([&](auto input) KS_INLINE { zero &= packs[u][input].words[0]; });
  }
  return zero;
}

// Whether folding an element may cost more than reading it. `plan::reduce` has the twin.
template <class K>
constexpr bool laborious = !K::cheap || sizeof(typename Fold<K>::Acc) > abi::MAX_LEAN_ACCUMULATOR_BYTES;

// Whether a kernel needs few registers. `plan::reduce` has the twin.
template <class K>
constexpr bool lean = !laborious<K> && K::Inputs::count == 1;

template <class K>
constexpr int resident_blocks_for = lean<K> ? abi::REDUCE_RESIDENT_BLOCKS : 0;

// The threads that share a result.
struct Team {
  int size;    // the number of members
  int pitch;   // the distance between them
  int member;  // this thread's place in its team
  int teams;   // the number of teams in the block
  int number;  // this team's place in the block

  static KS_FN Team of(const abi::Share& share) {
    const int size = 1 << share.slices_log2, pitch = 1 << share.pitch_log2;
    const int thread = threadIdx.x, upper = thread >> share.pitch_log2;
    return {size, pitch, upper & (size - 1), abi::REDUCE_THREADS >> share.slices_log2,
            (upper >> share.slices_log2) * pitch + (thread & (pitch - 1))};
  }

  KS_FN bool leads() const { return member == 0; }
};

// The steps that this block takes.
template <class Index>
struct Steps {
  Index begin, end;

  static KS_FN Steps of(const abi::Share& share) {
    const Index begin = blockIdx.y * Index(share.steps_per_split);
    return {begin, begin + least(Index(share.steps_per_split), Index(share.steps) - begin)};
  }
};

// Leaves each team's totals with its leader. `exchange` has room for an accumulator per thread.
template <class K, int V>
KS_FN void combine_team(const Fold<K>& fold, const Team& team, typename Fold<K>::Acc (&acc)[V],
                        char* exchange) {
  using Acc = typename Fold<K>::Acc;
  const int span = team.size * team.pitch;
  KS_ROLLED for (int distance = team.pitch; distance < least(span, warp_threads); distance *= 2) {
    KS_UNROLL for (int v = 0; v < V; ++v) acc[v] = fold.reduce(acc[v], shuffle_down(acc[v], distance));
  }
  const int distance = greatest(team.pitch, warp_threads);
  if (span <= distance) return;

  Words<Acc>* const mine = reinterpret_cast<Words<Acc>*>(exchange) + threadIdx.x;
  KS_UNROLL for (int v = 0; v < V; ++v) {
    *mine = Words<Acc>::of(acc[v]);
    __syncthreads();
    if (team.leads()) {
      KS_ROLLED for (int other = distance; other < span; other += distance) {
        acc[v] = fold.reduce(acc[v], mine[other].get());
      }
    }
    __syncthreads();
  }
}

// Climbs the tree of a tile's splits: each block publishes its totals, and the last of each group
// to arrive goes on with the group's. `within_block()` combines a team's accumulators. Returns
// true in the one block that reaches the root, whose leaders then hold the results.
// `Sharing::settle` sizes the memory.
template <class K, int V, class WithinBlock>
KS_FN bool combine_splits(const Fold<K>& fold, const abi::Share& share, const Team& team,
                          typename Fold<K>::Acc (&acc)[V], WithinBlock within_block) {
  using Acc = typename Fold<K>::Acc;
  const int value_words = Words<Acc>::count * team.teams;
  const u32 block_words = V * value_words;
  const u32 fan_in = abi::PARTIALS_PER_THREAD * team.size;
  // Shifts, since the compiler cannot know that a team's size is a power of two.
  const auto per_member = [&](u32 n) KS_INLINE { return n >> share.slices_log2; };
  u32* level = reinterpret_cast<u32*>(share.partials);
  u32* counters = reinterpret_cast<u32*>(share.counters);

  KS_ROLLED for (u32 node = blockIdx.y, nodes = gridDim.y;;) {
    within_block();
    if (nodes == 1) return true;

    u32* const partials = level + i64(blockIdx.x) * nodes * block_words + team.number;
    if (team.leads()) {
      KS_UNROLL for (int v = 0; v < V; ++v) {
        publish(partials + u64(node) * block_words + v * value_words, team.teams, acc[v]);
      }
    }
    const u32 group = per_member(node) / abi::PARTIALS_PER_THREAD;
    const u32 groups = per_member(nodes - 1) / abi::PARTIALS_PER_THREAD + 1;
    const u32 members = least(fan_in, nodes - group * fan_in);
    if (!arrive_last(counters + i64(blockIdx.x) * groups + group, members)) return false;

    const u32 each = per_member(members - 1) + 1;
    const u32 end = least(members, (team.member + 1) * each);
    KS_UNROLL for (int v = 0; v < V; ++v) acc[v] = fold.identity();
    constexpr int fitting = abi::PARTIAL_LOAD_BYTES / (V * sizeof(Acc));
    constexpr int batch = K::cheap ? greatest(least(abi::PARTIAL_LOADS, fitting), 1) : 1;
    KS_ROLLED for (u32 other = team.member * each; other < end; other += batch) {
      Acc theirs[batch][V];
      KS_UNROLL for (int b = 0; b < batch; ++b) {
        const u32* from = partials + u64(group * fan_in + least(other + b, end - 1)) * block_words;
        KS_UNROLL for (int v = 0; v < V; ++v) theirs[b][v] = collect<Acc>(from + v * value_words, team.teams);
      }
      KS_UNROLL for (int b = 0; b < batch; ++b) {
        if (other + b >= end) break;
        KS_UNROLL for (int v = 0; v < V; ++v) acc[v] = fold.reduce(acc[v], theirs[b][v]);
      }
    }
    level += i64(gridDim.x) * nodes * block_words;
    counters += i64(gridDim.x) * groups;
    node = group, nodes = groups;
  }
}

// Both combinations. Returns true in the threads that hold finished results.
template <class K, int V>
KS_FN bool combine(const Fold<K>& fold, const abi::Share& share, const Team& team,
                   typename Fold<K>::Acc (&acc)[V], char* exchange = dynamic_shared) {
  const auto within_block = [&]() KS_INLINE { combine_team(fold, team, acc, exchange); };
  return combine_splits(fold, share, team, acc, within_block) && team.leads();
}

// What the rows, columns and strided schedules have in common: a team reads straight from global
// memory for one position in the kept dimensions.
template <class K, bool MayBeWide = false>
struct Direct {
  static constexpr int threads = abi::REDUCE_THREADS;
  static constexpr int resident_blocks = resident_blocks_for<K>;
  static constexpr int counter = operand_count<K>;

  using Offsets = typename ReductionNest<K, MayBeWide>::Offsets;

  using Plan = abi::DirectPlan<ReductionNest<K, MayBeWide>>;

  Team team;
  bool active;     // false past the last result
  Offsets origin;  // of the result's first element; its counter is `_index`
  i64 result;      // the result's position in C order

  KS_FN explicit Direct(const Plan& plan) : team(Team::of(plan.share)) {
    const i64 position = i64(blockIdx.x) * team.teams + team.number;
    active = position < plan.share.results;
    origin = plan.nest.locate(plan.share.reduced_rank, plan.nest.space.rank, active ? position : 0);
    result = plan.share.first_result + origin[counter];
    origin[counter] = plan.share.first_index;
  }

  // Some input always moves along a pack.
  static KS_FN u64 repeated(const abi::Share& share) { return K::Inputs::count == 1 ? 0 : share.repeated; }

  // The offsets of a step, and in `first` its coordinate along the first dimension, which they
  // leave out.
  KS_FN Offsets locate_line(const Plan& plan, u32 step, u32& first) const {
    Offsets offsets = origin;
    first = step;
    if (plan.share.reduced_rank > 1) {
      const u32 line = quotient(step, plan.nest.space.dims[0]);
      first -= line * u32(plan.nest.space.dims[0].extent);
      offsets = plan.nest.locate(1, plan.share.reduced_rank, line, offsets);
    }
    return offsets;
  }
};

}  // namespace ks::reduce
