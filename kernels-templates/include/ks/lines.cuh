// A block with one tile: it fetches the inputs, each thread walks a few lines of results, and the
// outputs leave in aligned chunks.
#pragma once
#include "ks/abi/space.cuh"
#include "ks/abi/tuning/lines.cuh"
#include "ks/staging.cuh"

namespace ks {

// `N` counts the kernel's operands, and any counter after them.
template <class K, int N>
struct Lines {
  static constexpr int threads = abi::LINE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int U = K::cheap ? 4 : 1;
  static constexpr bool possible =
      greatest(K::Inputs::largest_bytes(), K::Outputs::largest_bytes()) <= abi::WIDE_BYTES;

  struct Plan {
    abi::LinePlan lines;
    typename Tile<N>::Tiles nest;
    abi::Stage stages[N];
  };

  template <class Tag>
  static constexpr bool staged_output = Tag::bytes < abi::DIRECT_OUTPUT_BYTES;

  const typename K::Args& args;
  const Plan& plan;
  const Tile<N> tile;

  KS_FN Lines(const typename K::Args& args, const Plan& plan)
      : args(args), plan(plan), tile(Tile<N>{}.moved(plan.nest, 0, plan.nest.space.rank, blockIdx.x)) {
    tile.template fetch<K, threads>(args, plan.lines.slots, plan.stages, dynamic_shared);
    await_copies();
  }

  // Calls `compute(count, at, outputs)` for this thread's results, `U` at a time where it can.
  // Each of the cursors `at` is on a result, whose `outputs` are as they were before the call.
  template <class Compute>
  KS_FN void walk(Compute compute) const {
    const abi::LinePlan& lines = plan.lines;
    const int pace = lines.slots[lines.sweep].lanes.extent;
    Cursor<N> step = {};
    step.advance(plan.stages, lines.sweep, pace);

    KS_ROLLED for (int line = threadIdx.x; line < int(lines.lines); line += threads) {
      Cursor<N> cursor = {{}, tile.offsets};
      KS_UNROLL for (int j = 0; j < operand_count<K>; ++j) cursor.shared[j] = tile.origin(args, plan.stages[j], j);
      u32 rest = line;
      int left = 0;
      bool inside = true;
      KS_UNROLL for (int s = 0; s < abi::TILE_SLOTS; ++s) {
        if (s == lines.slot_count) break;
        const int coordinate = take(rest, lines.slots[s].lanes);
        const int room = tile.extent(lines.slots[s]) - coordinate;
        inside &= room > 0;
        if (s == lines.sweep) left = room;
        cursor.advance(plan.stages, s, coordinate);
      }
      if (!inside) continue;
      if constexpr (U > 1) {
        KS_ROLLED for (; left > (U - 1) * pace; left -= U * pace) take_results<U>(cursor, step, compute);
      }
      KS_ROLLED for (; left > 0; left -= pace) take_results<1>(cursor, step, compute);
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
        if constexpr (staged_output<decltype(output)>) {
          at[u].element(output) = outputs[u][output];
        } else {
          *output.at(args, at[u].global[output]) = outputs[u][output];
        }
      });
    }
  }

  KS_FN void store() const {
    if constexpr (K::Outputs::smallest_bytes() < abi::DIRECT_OUTPUT_BYTES) __syncthreads();
    K::Outputs::for_each([&](auto output) KS_INLINE {
      if constexpr (staged_output<decltype(output)>) {
        tile.template for_each_chunk<threads, abi::SECTOR_BYTES>(
            args, plan.lines.slots, plan.stages[output], output, dynamic_shared,
            [](const char* shared, char* global, int begin, int end)
                KS_INLINE { store_chunk<alignof(TypeOf<decltype(output)>)>(global, shared, begin, end); });
      }
    });
  }
};

}  // namespace ks
