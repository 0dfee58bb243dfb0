// Transposed, misaligned and short-rowed operands: each is read in its own order into shared
// memory, where the body can take elements in any order cheaply.
#pragma once
#include "ks/abi/plan/lines.cuh"
#include "ks/lines.cuh"

namespace ks::elementwise {

// Where the body reads `i`, one more operand counts it.
template <class K>
constexpr int tiled_operands = operand_count<K> + K::reads_position;

template <class K>
using TiledLines = Lines<K, tiled_operands<K>, abi::LinesPlan, abi::TILE_SLOTS, true>;

template <class K>
struct Tiled : TiledLines<K> {
  using Base = TiledLines<K>;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    if constexpr (Base::possible) {
      Tile<tiled_operands<K>> tile;
      if (!Base::find_tile(plan, tile)) return;
      const Base block(args, plan, tile);
      K::run(args, [&](auto body) KS_INLINE {
        block.walk([&](auto count, const auto& at, auto& outputs) KS_INLINE {
          KS_UNROLL for (int u = 0; u < count; ++u) {
            body(K::reads_position ? at[u].global[tiled_operands<K> - 1] : 0, at[u].template read<typename K::Inputs>(), outputs[u]);
          }
        });
      });
      block.store();
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::elementwise
