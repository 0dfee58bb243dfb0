// Lanes as contiguous rows, in wide accesses. A tile that fits on the chip is staged in shared
// memory, which straightens any layout, and is read from global memory once. Operands whose rows are
// aligned may stay where they are: results, weights that every lane shares, and giant lanes.
#pragma once
#include "ks/access.cuh"
#include "ks/lane/stage.cuh"
#include "ks/lane/tiles.cuh"

namespace ks::lane {

// Twin of the planner's `Nest::lanes`, over the operands that are lanes; zero if they do not pack.
template <class K, class In = typename K::Inputs, class Out = typename K::Outputs>
struct PackWidth;
template <class K, int F, class... I, class N, int G, class... O, class M>
struct PackWidth<K, OperandList<F, Types<I...>, N>, OperandList<G, Types<O...>, M>> {
  static KS_CONSTEXPR int get() {
    const int sizes[] = {int(sizeof(I))..., int(sizeof(O))...};
    int smallest = abi::WIDE_BYTES, largest = 1;
    for (int j = 0; j < operand_count<K>; ++j) {
      if (!(K::lane_operands >> j & 1)) continue;
      if (sizes[j] > abi::WIDE_BYTES || sizes[j] & (sizes[j] - 1)) return 0;
      smallest = least(smallest, sizes[j]), largest = greatest(largest, sizes[j]);
    }
    return lanes(smallest, largest);
  }
};

template <class K>
struct PackedRows {
  using Index = int;
  static constexpr int V = PackWidth<K>::get(), U = K::heavy ? 1 : abi::LANE_PACK_LOADS;

  // Plain operands have a member too, which is never touched.
  template <class T, int>
  using Member = Pack<If<V * sizeof(T) % 4 == 0, T, u32>, V>;
  using Loaded = typename K::Inputs::template Each<Member, 0>;

  Lane<K> lane;
  i64 first;
  int count, packs;
  // In either memory.
  char* rows[operand_count<K>];

  KS_FN PackedRows(const Lane<K>& tile, int row, i64 first, int count)
      : lane(tile.beside(row)), first(first), count(count), packs(tile.plan.teams.packed ? u32(count) / V : 0) {
    for_lanes<K>([&](auto operand) KS_INLINE {
      const abi::LaneOperand& staged = lane.plan.operands[operand];
      rows[operand] = staged.offset == abi::NOT_STAGED ? lane.args.data[operand] + lane.origin[operand] + first * operand.bytes
                                                       : dynamic_shared + (staged.offset + row * staged.pitch);
    });
  }

  template <class Tag>
  KS_FN TypeOf<Tag>* element(Tag operand, int k) const { return reinterpret_cast<TypeOf<Tag>*>(rows[operand]) + u32(k); }

  KS_FN void load(int pack, Loaded& loaded) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE { loaded[input].load(element(input, pack * V)); });
  }

  static KS_FN typename K::Inputs::Values unpack(const Loaded& loaded, int v) {
    typename K::Inputs::Values values;
    for_lane_inputs<K>([&](auto input) KS_INLINE { values[input] = loaded[input].get(v); });
    return values;
  }

  KS_FN void store(int pack, const typename K::Outputs::Values (&values)[V]) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE {
      Pack<TypeOf<decltype(output)>, V> packed;
      KS_UNROLL for (int v = 0; v < V; ++v) packed.put(v, values[v][output]);
      packed.store(element(output, pack * V));
    });
  }

  KS_FN typename K::Inputs::Values read(int k) const {
    typename K::Inputs::Values values;
    for_lane_inputs<K>([&](auto input) KS_INLINE { values[input] = *element(input, k); });
    return values;
  }

  KS_FN void write(int k, const typename K::Outputs::Values& values) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE { *element(output, k) = values[output]; });
  }
};

template <class K>
struct Packed {
  static constexpr int threads = abi::LANE_MAX_THREADS;
  static constexpr int resident_blocks = 1;
  using Plan = PlanOf<K>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (PackWidth<K>::get() == 0) {
      refuse_plan();
    } else {
      Seat<K> seat(plan.teams);
      const int count = int(seat.count);
      for_each_tile<K>(args, plan, [&](const Lane<K>& tile, int lanes) KS_INLINE {
        const auto move = [&](auto inwards, auto operand) KS_INLINE {
          const abi::LaneOperand& staged = plan.operands[operand];
          if (staged.offset == abi::NOT_STAGED) return;
          char* const global = args.data[operand] + tile.origin[operand] + seat.first * staged.step;
          move_tile<decltype(inwards)::value != 0, decltype(operand)::bytes>(global, staged, lanes, count);
        };
        for_lane_inputs<K>([&](auto input) KS_INLINE { move(Int<true>{}, input); });
        await_copies();
        KS_ROLLED for (int row = seat.first_lane; row < lanes; row += seat.lanes_abreast) {
          seat.run(PackedRows<K>(tile, row, seat.first, count));
        }
        __syncthreads();
        for_lane_outputs<K>([&](auto output) KS_INLINE { move(Int<false>{}, output); });
        __syncthreads();
      });
    }
  }
};

}  // namespace ks::lane
