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
      const int count = int(seat.count);
      for_each_tile<K>(args, plan, [&](const Lane<K>& tile, int lanes) KS_INLINE {
        const auto start = [&](auto operand) KS_INLINE {
          return args.data[operand] + tile.origin[operand] + seat.first * plan.operands[operand].step;
        };
        for_lane_inputs<K>([&](auto input) KS_INLINE {
          constexpr int bytes = decltype(input)::bytes;
          const abi::LaneOperand& place = plan.operands[input];
          if (place.offset == abi::NOT_STAGED) return;
          if (!place.keeps_phase) return move_tile<true, bytes>(start(input), place, lanes, count);
          KS_ROLLED for (int row = seat.first_lane; row < lanes; row += seat.lanes_abreast) {
            fetch_row<bytes, Realigns>(start(input) + row * place.lane_step, place.offset + row * place.pitch, count, seat.crew.rank(), seat.crew.threads());
          }
        });
        await_copies();
        KS_ROLLED for (int row = seat.first_lane; row < lanes; row += seat.lanes_abreast) {
          seat.crew.team_log = afresh(plan.teams.team_log);
          seat.run(PackedRows<K, Realigns>(tile.beside(row), row, seat.first, afresh(count)));
        }
        for_lane_outputs<K>([&](auto output) KS_INLINE {
          if (plan.operands[output].offset == abi::NOT_STAGED) return;
          __syncthreads();
          move_tile<false, decltype(output)::bytes>(start(output), plan.operands[output], lanes, count);
        });
        if (gridDim.x < plan.teams.tiles) __syncthreads();
      });
    }
  }
};

template <class K>
using Ragged = Packed<K, true>;

}  // namespace ks::lane
