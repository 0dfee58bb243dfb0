// A block with one tile: it fetches the inputs, each thread walks a few lines of results, and the
// outputs leave directly or through shared memory.
#pragma once
#include "ks/abi/space.cuh"
#include "ks/abi/tuning/lines.cuh"
#include "ks/staging.cuh"

namespace ks {

// `N` counts the kernel's operands, and any counter after them. The plan has `lines`, `group`, `nest`
// and `stages`. Results lie along a tile's first `Slots` slots. Where `Realigns`, the plan may stage
// outputs for being misaligned, and otherwise only for being narrow.
template <class K, int N, template <class> class PlanOf, int Slots, bool Realigns>
struct Lines {
  static constexpr int threads = abi::LINE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int U = K::cheap ? abi::LINE_UNROLL : 1;
  static constexpr bool possible =
      greatest(K::Inputs::largest_bytes(), K::Outputs::largest_bytes()) <= abi::WIDE_BYTES;

  using Plan = PlanOf<typename Tile<N>::Tiles>;

  const typename K::Args& args;
  const Plan& plan;
  const Tile<N> tile;

  // Finds this block's tile, which a group at the edge of the nest may lack.
  static KS_FN bool find_tile(const Plan& plan, Tile<N>& tile) {
    const u32 group = quotient(blockIdx.x, plan.group.size);
    u32 rest = blockIdx.x - group * u32(plan.group.size.extent);
    tile = Tile<N>{}.moved(plan.nest, 0, plan.nest.space.rank, group);
    KS_ROLLED for (int g = 0; g < int(plan.group.slot_count); ++g) {
      const abi::GroupSlot& slot = plan.group.slots[g];
      const int coordinate = take(rest, slot.tiles.lanes), room = tile.extent(slot.tiles) - coordinate;
      if (room <= 0) return false;
      if (room > 1) tile.last_along &= ~slot.tiles.dim_bit;
      const u32 elements = coordinate * plan.lines.slots[slot.along].extent;
      KS_UNROLL for (int j = 0; j < N; ++j) tile.offsets[j] += elements * plan.stages[j].global[slot.along];
    }
    return true;
  }

  KS_FN Lines(const typename K::Args& args, const Plan& plan, const Tile<N>& tile)
      : args(args), plan(plan), tile(tile) {
    tile.template fetch<K, threads>(args, plan.lines.slots, plan.stages, dynamic_shared);
    await_copies();
  }

  KS_FN bool stages_outputs() const {
    return K::Outputs::smallest_bytes() < abi::DIRECT_OUTPUT_BYTES ||
           (Realigns && plan.stages[K::Inputs::count].lines > 0);
  }

  // Calls `compute(count, at, outputs)` for this thread's results, `U` at a time where it can.
  // Each of the cursors `at` is on a result, whose `outputs` are as they were before the call.
  template <class Compute>
  KS_FN void walk(Compute compute) const {
    const abi::LinePlan& lines = plan.lines;
    const int pace = lines.slots[lines.sweep].lanes.extent;
    const int passes = lines.repeat < 0 ? 1 : tile.extent(lines.slots[lines.repeat]);
    Cursor<N> step = {}, next_pass = {};
    step.advance(plan.stages, lines.sweep, pace);
    next_pass.advance(plan.stages, greatest(lines.repeat, 0), 1);

    KS_ROLLED for (int line = threadIdx.x; line < lines.lines; line += threads) {
      Cursor<N> start = {{}, tile.offsets};
      KS_UNROLL for (int j = 0; j < operand_count<K>; ++j) start.shared[j] = tile.origin(args.data, plan.stages, j);
      u32 rest = line;
      int length = 0;
      bool inside = true;
      KS_UNROLL for (int s = 0; s < Slots; ++s) {
        if (s == lines.slot_count) break;
        const int coordinate = take(rest, lines.slots[s].lanes);
        const int room = tile.extent(lines.slots[s]) - coordinate;
        inside &= room > 0;
        if (s == lines.sweep) length = room;
        start.advance(plan.stages, s, coordinate);
      }
      if (!inside) continue;
      u32 paces = length - 1;
      take(paces, lines.slots[lines.sweep].lanes);
      const u32 count = paces + 1;
      KS_ROLLED for (int pass = 0; pass < passes; ++pass, start.advance(next_pass)) {
        Cursor<N> cursor = start;
        // The odd ones come first, so that nothing needs the cursor after the main loop.
        KS_ROLLED for (u32 left = U > 1 ? count % U : count; left > 0; --left) take_results<1>(cursor, step, compute);
        if constexpr (U > 1) {
          KS_ROLLED for (u32 left = count / U; left > 0; --left) take_results<U>(cursor, step, compute);
        }
      }
    }
  }

  template <int Count, class Compute>
  KS_FN void take_results(Cursor<N>& cursor, const Cursor<N>& step, Compute& compute) const {
    Cursor<N> at[Count];
    typename K::Outputs::Values outputs[Count];
    KS_UNROLL for (int u = 0; u < Count; ++u, cursor.advance(step)) {
      at[u] = cursor;
      K::Outputs::for_each(
          [&](auto output) KS_INLINE { outputs[u][output] = read_output(args, output, cursor.global[output]); });
    }
    compute(Int<Count>{}, at, outputs);
    KS_UNROLL for (int u = 0; u < Count; ++u) {
      K::Outputs::for_each([&](auto output) KS_INLINE {
        if (stages_outputs()) {
          at[u].element(output) = outputs[u][output];
        } else {
          *output.at(args, at[u].global[output]) = outputs[u][output];
        }
      });
    }
  }

  KS_FN void store() const {
    if (!stages_outputs()) return;
    __syncthreads();
    K::Outputs::for_each([&](auto output) KS_INLINE {
      constexpr int grain = alignof(TypeOf<decltype(output)>);
      using Piece = If<grain == 1, u8, If<grain == 2, u16, If<grain == 4, u32, u64>>>;
      char* const first = args.data[output] + tile.offsets[output];
      const Runs<threads> runs(plan.lines.slots, plan.stages[output], tile.last_along, first, dynamic_shared);
      runs.template store<Piece>();
    });
  }
};

}  // namespace ks
