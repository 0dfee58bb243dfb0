// Lanes of any layout and element type. Each fold reads its elements again, through the caches.
#pragma once
#include "ks/lane/tiles.cuh"

namespace ks::lane {

template <class K>
struct StridedRows {
  using Index = i64;
  using Loaded = typename K::Inputs::Values;
  static constexpr int V = 1, head = 0;
  static constexpr int U = K::heavy ? 1 : greatest(1, least(abi::LANE_SINGLE_LOADS, 64 / greatest(K::Inputs::total_bytes, 1)));
  static constexpr int store_loads = U;

  Lane<K> lane;
  i64 first, count, packs;

  KS_FN StridedRows(const Lane<K>& lane, i64 first, i64 count)
      : lane(lane), first(first), count(count), packs(lane.plan.teams.lane_rank > 1 ? 0 : count) {}

  KS_FN void load(i64 k, Loaded& loaded) const { loaded = lane.read(lane.along(first + k)); }
  static KS_FN const Loaded& unpack(const Loaded& loaded, int) { return loaded; }
  KS_FN void store(i64 k, const typename K::Outputs::Values (&values)[1]) const { lane.write(lane.along(first + k), values[0]); }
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
    for_each_tile<K>(args, plan, [&](const Lane<K>& first, int lanes) KS_INLINE {
      if (seat.first_lane < lanes) seat.run(StridedRows<K>(first.beside(seat.first_lane), seat.first, seat.count));
    });
  }
};

}  // namespace ks::lane
