// Lanes of any layout and element type. Each fold reads its elements again, through the caches.
#pragma once
#include "ks/lane/tiles.cuh"

namespace ks::lane {

template <class K>
struct StridedRows {
  using Index = i64;
  using Loaded = typename K::Inputs::Values;
  static constexpr int V = 1;
  static constexpr int U = K::heavy ? 1 : greatest(1, least(abi::LANE_SINGLE_LOADS, 64 / greatest(K::Inputs::total_bytes, 1)));
  static constexpr int store_loads = U;
  static constexpr bool has_short_tail = false;

  Lane<K> lane;
  i64 first, count;

  KS_FN StridedRows for_store() const { return *this; }
  template <bool> KS_FN Packing<i64> packing() const { return {0, lane.plan.teams.lane_rank > 1 ? 0 : count}; }
  KS_FN void prefetch(const Packing<i64>&, i64) const {}
  template <bool> KS_FN void load(const Packing<i64>&, i64 k, Loaded& loaded) const { loaded = lane.read(lane.along(first + k)); }
  template <bool> KS_FN void unpack(const Packing<i64>&, i64, const Loaded& loaded, Loaded (&values)[1]) const { values[0] = loaded; }
  KS_FN void store(const Packing<i64>&, i64 k, const typename K::Outputs::Values (&values)[1]) const { lane.write(lane.along(first + k), values[0]); }
  KS_FN Loaded read(i64 k) const { return lane.read(first + k); }
  KS_FN void write(i64 k, const typename K::Outputs::Values& values) const { lane.write(lane.locate(first + k), values); }
};

template <class K>
struct Strided {
  static constexpr int threads = abi::LANE_MAX_THREADS;
  static constexpr int resident_blocks = 1;
  using Plan = PlanOf<K>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    Seat<K> seat(plan.teams);
    KS_ROLLED for (i64 number = blockIdx.x; number < plan.teams.tiles; number += gridDim.x) {
      const auto tile = Tile<K>::template find<false>(args, plan, number);
      if (seat.own_lane < tile.neighbours) seat.run(StridedRows<K>{tile.first.beside(seat.own_lane), seat.first, seat.count}, plan.teams.len);
    }
  }
};

}  // namespace ks::lane
