// Lanes as contiguous rows, in wide accesses. A tile that fits on the chip is staged in shared
// memory, which straightens any layout, and is read from global memory once. Operands whose rows are
// aligned may stay where they are: results, weights that every lane shares, and giant lanes.
#pragma once
#include "ks/lane/rows.cuh"
#include "ks/lane/stage.cuh"

namespace ks::lane {

template <class K, bool Realigns = false>
struct Packed {
  static constexpr int threads = abi::LANE_PACKED_THREADS;
  static constexpr int resident_blocks = 1;
  using Plan = PlanOf<K>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (PackWidth<K>::get(Realigns) == 0) {
      refuse_plan();
    } else {
      Seat<K> seat(plan.teams);
      for_each_staged_tile<K, true>(args, plan, seat, [&](const Tile<K>& tile, const Places<K>& places, int count) KS_INLINE {
        seat.for_own(tile.lanes(), [&](int row) KS_INLINE {
          seat.crew.team_log = afresh(plan.teams.team_log);
          seat.run(PackedRows<K, Realigns>(tile.first.beside(row), places.beside(plan, row), seat.first, afresh(count)), plan.teams.len);
        });
      });
    }
  }
};

template <class K>
using Ragged = Packed<K, true>;

}  // namespace ks::lane
