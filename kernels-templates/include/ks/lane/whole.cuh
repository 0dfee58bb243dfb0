// Whole contiguous lanes that start anywhere. Each team fetches its own rows of the first input into
// shared memory, and reaches the other operands where they lie. Without crews and other layouts, a
// thread needs few registers, and few instructions besides the body's.
#pragma once
#include "ks/lane/rows.cuh"
#include "ks/lane/stage.cuh"

namespace ks::lane {

template <class K>
struct Whole {
  static constexpr int threads = abi::LANE_MAX_THREADS;
  static constexpr int resident_blocks = 1;
  using Plan = PlanOf<K>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (PackWidth<K>::get(true) == 0) {
      refuse_plan();
    } else {
      const abi::TeamPlan& teams = plan.teams;
      constexpr int j = first_lane<K>;
      const int len = int(teams.len);
      Seat<K> seat(teams);
      seat.take_whole_lanes(teams, teams.team_log, threadIdx.x >> teams.team_log, 1 << teams.abreast_log);
      // The grid has the two kept dimensions, which follow the lane's own in the nest.
      Lane<K> sheet{args, plan, {}};
      plan.nest.advance(sheet.origin, 2, blockIdx.y);
      const u64 before = u64(blockIdx.x) * u32(teams.tile_lanes);
      const Tile<K> tile{sheet.beside(before), i64(teams.lanes - before)};
      Places<K> places = {};
      places.of[j] = plan.operands[j].offset;

      seat.for_own(tile.lanes(), [&](int row) KS_INLINE {
        char* const global = args.data[j] + tile.first.beside(row).origin[j];
        fetch_run(global, places.beside(plan, row).of[j], len * int(plan.operands[j].step), seat.crew.rank(), seat.crew.threads());
      });
      prefetch_ahead<false>(tile, 0, len);
      await_own_copies();
      if (seat.crew.threads() > warp_threads) __syncthreads();
      else __syncwarp();

      seat.for_own(tile.lanes(), [&](int row) KS_INLINE {
        seat.run(PackedRows<K, true, Placing::fetched>(tile.first.beside(row), places.beside(plan, row), 0, len), len);
      });
    }
  }
};

}  // namespace ks::lane
