// Transposed, misaligned and short-rowed operands: each is read in its own order into shared
// memory, where the body can take elements in any order cheaply. Bodies here never read `i`.
#pragma once
#include "ks/abi/elementwise.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/access.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/staging.cuh"

namespace ks::elementwise {

template <class K>
struct Tiled {
  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int N = operand_count<K>;
  static constexpr int U = K::cheap ? 4 : 1;

  struct Plan {
    abi::LinePlan lines;
    typename Tile<N>::Tiles nest;
    abi::Stage stages[N];
  };

  template <class Tag>
  static constexpr bool staged_output = Tag::bytes < abi::DIRECT_OUTPUT_BYTES;

  // Where each operand's element lies, or how far away the next does. The compiler drops the
  // global offsets of inputs, and of staged outputs that the body does not read.
  struct Cursor {
    int shared[N];
    i64 global[N];

    KS_FN void advance(const Plan& plan, int slot, int steps) {
      KS_UNROLL for (int j = 0; j < N; ++j) {
        shared[j] += steps * plan.stages[j].shared[slot];
        global[j] += u32(steps) * plan.stages[j].global[slot];
      }
    }

    KS_FN void advance(const Cursor& step) {
      KS_UNROLL for (int j = 0; j < N; ++j) shared[j] += step.shared[j], global[j] += step.global[j];
    }

    template <class Tag>
    KS_FN TypeOf<Tag>& element(Tag operand) const {
      return *reinterpret_cast<TypeOf<Tag>*>(dynamic_shared + shared[operand]);
    }
  };

  template <int Count, class Body>
  static KS_FN void compute(const typename K::Args& args, Cursor& cursor, const Cursor& step, Body& body) {
    Element<K> element[Count];
    Cursor ahead = cursor;
    KS_UNROLL for (int u = 0; u < Count; ++u, ahead.advance(step)) {
      K::Inputs::for_each([&](auto input) KS_INLINE { element[u].inputs[input] = ahead.element(input); });
      K::Outputs::for_each([&](auto output) KS_INLINE {
        element[u].outputs[output] = read_output(args, output, ahead.global[output]);
      });
    }
    KS_UNROLL for (int u = 0; u < Count; ++u, cursor.advance(step)) {
      body(0, element[u].inputs, element[u].outputs);
      K::Outputs::for_each([&](auto output) KS_INLINE {
        if constexpr (staged_output<decltype(output)>) {
          cursor.element(output) = element[u].outputs[output];
        } else {
          *output.at(args, cursor.global[output]) = element[u].outputs[output];
        }
      });
    }
  }

  template <class Body>
  static KS_FN void compute_lines(const typename K::Args& args, const Plan& plan, const Tile<N>& tile,
                                  Body& body) {
    const abi::LinePlan& lines = plan.lines;
    const int pace = lines.slots[lines.sweep].lanes.extent;
    Cursor step = {};
    step.advance(plan, lines.sweep, pace);

    KS_ROLLED for (int line = threadIdx.x; line < int(lines.lines); line += threads) {
      Cursor cursor;
      KS_UNROLL for (int j = 0; j < N; ++j) {
        cursor.shared[j] = tile.origin(args, plan.stages[j], j);
        cursor.global[j] = tile.offsets[j];
      }
      u32 rest = line;
      int left = 0;
      bool inside = true;
      KS_UNROLL for (int s = 0; s < abi::TILE_SLOTS; ++s) {
        if (s == lines.slot_count) break;
        const int coordinate = take(rest, lines.slots[s].lanes);
        const int room = tile.extent(lines.slots[s]) - coordinate;
        inside &= room > 0;
        if (s == lines.sweep) left = room;
        cursor.advance(plan, s, coordinate);
      }
      if (!inside) continue;
      if constexpr (U > 1) {
        KS_ROLLED for (; left > (U - 1) * pace; left -= U * pace) compute<U>(args, cursor, step, body);
      }
      KS_ROLLED for (; left > 0; left -= pace) compute<1>(args, cursor, step, body);
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (greatest(K::Inputs::largest_bytes(), K::Outputs::largest_bytes()) <= abi::WIDE_BYTES) {
      const Tile<N> tile = Tile<N>{}.moved(plan.nest, 0, plan.nest.space.rank, blockIdx.x);
      tile.template fetch<K, threads>(args, plan.lines.slots, plan.stages, dynamic_shared);
      await_copies();
      K::run(args, [&](auto body) KS_INLINE { compute_lines(args, plan, tile, body); });

      if constexpr (K::Outputs::smallest_bytes() < abi::DIRECT_OUTPUT_BYTES) __syncthreads();
      K::Outputs::for_each([&](auto output) KS_INLINE {
        if constexpr (staged_output<decltype(output)>) {
          tile.template for_each_chunk<threads>(
              args, plan.lines.slots, plan.stages[output], output,
              [&](int shared, char* global, int begin, int end)
                  KS_INLINE { store_chunk(global, dynamic_shared + shared, begin, end); });
        }
      });
    }
  }
};

}  // namespace ks::elementwise
