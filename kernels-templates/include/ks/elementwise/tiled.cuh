// Transposed, misaligned and short-rowed operands: each is read in its own order into shared
// memory, where the body can take elements in any order cheaply. Bodies here never read `i`.
#pragma once
#include "ks/abi/plan/lines.cuh"
#include "ks/lines.cuh"

namespace ks::elementwise {

template <class K>
using TiledLines = Lines<K, operand_count<K>, abi::LinesPlan, abi::TILE_SLOTS, true>;

template <class K>
struct Tiled : TiledLines<K> {
  using Base = TiledLines<K>;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    if constexpr (Base::possible) {
      Tile<operand_count<K>> tile;
      if (!Base::find_tile(plan, tile)) return;
      const Base block(args, plan, tile);
      K::run(args, [&](auto body) KS_INLINE {
        block.walk([&](auto count, const auto& at, auto& outputs) KS_INLINE {
          KS_UNROLL for (int u = 0; u < count; ++u) body(0, at[u].template read<typename K::Inputs>(), outputs[u]);
        });
      });
      block.store();
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::elementwise
