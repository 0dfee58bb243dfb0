// Short lanes, a thread for each. Every operand is staged, and read from there an element at a time,
// so a lane costs little more than its body's own instructions.
#pragma once
#include "ks/lane/rows.cuh"
#include "ks/lane/stage.cuh"

namespace ks::lane {

// A whole lane in shared memory, at any alignment.
template <class K>
struct ShortRows {
  using Index = int;
  static constexpr int V = K::heavy || K::Inputs::total_bytes > 32 ? 1 : 4, U = 1, store_loads = 1;
  static constexpr bool has_short_tail = true;
  static constexpr i64 first = 0;
  using Loaded = typename K::Inputs::Values[V];

  Lane<K> lane;
  Places<K> places;
  int count;

  KS_FN ShortRows for_store() const { return *this; }
  template <bool> KS_FN Packing<int> packing() const { return {0, int(u32(count) / V)}; }
  KS_FN void prefetch(const Packing<int>&, int) const {}

  template <bool>
  KS_FN void load(const Packing<int>&, int pack, Loaded& loaded) const {
    KS_UNROLL for (int v = 0; v < V; ++v) loaded[v] = read(pack * V + v);
  }

  template <bool>
  KS_FN void unpack(const Packing<int>&, int, const Loaded& loaded, Loaded& values) const {
    KS_UNROLL for (int v = 0; v < V; ++v) values[v] = loaded[v];
  }

  KS_FN void store(const Packing<int>&, int pack, const typename K::Outputs::Values (&values)[V]) const {
    KS_UNROLL for (int v = 0; v < V; ++v) write(pack * V + v, values[v]);
  }

  KS_FN typename K::Inputs::Values read(int k) const {
    typename K::Inputs::Values values;
    for_lane_inputs<K>([&](auto input) KS_INLINE { values[input] = element(input, k); });
    return values;
  }

  KS_FN void write(int k, const typename K::Outputs::Values& values) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE { element(output, k) = values[output]; });
  }

  template <class Tag>
  KS_FN TypeOf<Tag>& element(Tag operand, int k) const { return reinterpret_cast<TypeOf<Tag>*>(dynamic_shared + places.of[operand])[k]; }
};

template <class K>
struct Short {
  static constexpr int threads = abi::LANE_SHORT_THREADS;
  static constexpr int resident_blocks = abi::LANE_MAX_THREADS / threads;
  using Plan = PlanOf<K>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (PackWidth<K>::get() == 0) {
      refuse_plan();
    } else {
      Seat<K> seat(plan.teams);
      seat.take_whole_lanes(plan.teams, 0, spread(plan.operands[first_lane<K>].pitch), threads);
      for_each_staged_tile<K, false>(args, plan, seat, [&](const Tile<K>& tile, const Places<K>& places, int count) KS_INLINE {
        const auto run_own = [&](int len) KS_INLINE {
          seat.for_own(tile.lanes(), [&](int row) KS_INLINE { seat.run(ShortRows<K>{tile.first.beside(row), places.beside(plan, row), len}, len); });
        };
        // A lone element cannot pay for the loops and branches around it.
        if (!K::heavy && count == 1) run_own(1);
        else run_own(count);
      });
    }
  }

  // The thread's row. Those of a warp are whole words apart, or else they would share banks.
  static KS_FN int spread(int pitch) {
    static_assert(threads % (4 * warp_threads) == 0);
    const int apart = pitch % 2 ? 4 : pitch % 4 ? 2 : 1, warp = threadIdx.x / warp_threads;
    return (warp & -apart) * warp_threads + (warp & (apart - 1)) + threadIdx.x % warp_threads * apart;
  }
};

}  // namespace ks::lane
