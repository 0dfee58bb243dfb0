// Results of so few elements that a tile holds at least one whole result for each thread. The
// tile's kept slots come first.
#pragma once
#include "ks/lines.cuh"
#include "ks/reduce/combine.cuh"

namespace ks::reduce {

constexpr int first_reduced = abi::TILE_SLOTS - abi::REDUCED_SLOTS;

template <class K>
using ShortLines = Lines<K, operand_count<K> + 1, abi::ShortPlan, first_reduced, false>;

template <class K>
struct Short : ShortLines<K> {
  static constexpr int resident_blocks = resident_blocks_for<K>;
  static constexpr int counter = operand_count<K>;

  using Base = ShortLines<K>;
  using Position = Cursor<counter + 1>;
  using Plan = typename Base::Plan;

  // Calls `visit(from_first)` for each element of a result, in order.
  template <int Slot, class Visit>
  static KS_FN void for_each_element(const Plan& plan, Position from_first, Visit& visit) {
    int left = plan.lines.slots[Slot].extent;
    KS_ROLLED do {
      if constexpr (Slot == first_reduced) {
        visit(from_first);
      } else {
        for_each_element<Slot - 1>(plan, from_first, visit);
      }
      from_first.advance(plan.stages, Slot, 1);
    } while (--left > 0);
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (Base::possible) {
      const Fold<K> fold{args};
      Tile<counter + 1> tile;
      if (!Base::find_tile(plan, tile)) return;
      const Base block(args, plan, tile);
      block.walk([&](auto count, const auto& at, auto& outputs) KS_INLINE {
        const auto place = [&](int u, i64 index) KS_INLINE {
          const abi::Share& share = plan.share;
          return Place{share.first_index + index, share.first_result + at[u].global[counter], share.count};
        };
        typename Fold<K>::Acc acc[decltype(count)::value];
        KS_UNROLL for (int u = 0; u < count; ++u) acc[u] = fold.identity();
        const auto visit = [&](const Position& from_first) KS_INLINE {
          KS_UNROLL for (int u = 0; u < decltype(count)::value; ++u) {
            Position element = at[u];
            element.advance(from_first);
            const auto inputs = element.template read<typename K::Inputs>();
            acc[u] = fold.reduce(acc[u], fold.map(inputs, place(u, from_first.global[counter])));
          }
        };
        for_each_element<abi::TILE_SLOTS - 1>(plan, {}, visit);
        KS_UNROLL for (int u = 0; u < count; ++u) fold.post(acc[u], place(u, 0), outputs[u]);
      });
      block.store();
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::reduce
