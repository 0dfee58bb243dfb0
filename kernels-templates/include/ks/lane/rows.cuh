// A team's part of a lane as contiguous rows, in either memory, in wide accesses.
#pragma once
#include "ks/lane/shift.cuh"
#include "ks/lane/tiles.cuh"

namespace ks::lane {

// Twin of the planner's `Nest::lanes`, over the operands that are lanes; zero if they do not pack.
template <class K, class In = typename K::Inputs, class Out = typename K::Outputs>
struct PackWidth;
template <class K, int F, class... I, class N, int G, class... O, class M>
struct PackWidth<K, OperandList<F, Types<I...>, N>, OperandList<G, Types<O...>, M>> {
  static KS_CONSTEXPR int get(bool only_alike = false) {
    const int sizes[] = {int(sizeof(I))..., int(sizeof(O))...};
    int smallest = abi::WIDE_BYTES, largest = 1;
    for (int j = 0; j < operand_count<K>; ++j) {
      if (!(K::lane_operands >> j & 1)) continue;
      if (sizes[j] > abi::WIDE_BYTES || sizes[j] & (sizes[j] - 1)) return 0;
      smallest = least(smallest, sizes[j]), largest = greatest(largest, sizes[j]);
    }
    return only_alike && smallest != largest ? 0 : lanes(smallest, largest);
  }
};

// With `Realigns`, which needs lanes whose elements have one size, rows may start anywhere: a fold's
// packs then follow the alignment of the first input, and a store's that of the last output. Other
// inputs are shifted to suit. Without it, the planner aligns every row.
// `MayStride` is for rows that the planner has not seen: those with gaps go an element at a time.
template <class K, bool Realigns, bool MayStride = false>
struct PackedRows {
  using Index = int;
  static constexpr int V = PackWidth<K>::get(), U = K::heavy ? 1 : abi::LANE_PACK_LOADS;
  // A store tends to read every input. The first is likely to be staged, so it is loaded late, and
  // the registers go to the others, such as weights that come from the second-level cache.
  static constexpr int others = bit_count(K::lane_operands & ~(~0ull << K::Inputs::count)) - 1;
  static constexpr int most_loads = MayStride || K::heavy ? 1 : Realigns && V > 4 ? 2 : 4;
  static constexpr int store_loads = others == 0 ? U : greatest(1, least(most_loads, abi::LANE_STORE_WORDS / (greatest(others, 1) * (Realigns ? 6 : 4))));
  static constexpr bool has_short_tail = false;

  // Plain operands have a member too, which is never touched.
  template <class T, int>
  using Member = If<Realigns, Unshifted, Pack<If<V * sizeof(T) % 4 == 0, T, u32>, V>>;
  using Loaded = typename K::Inputs::template Each<Member, 0>;

  Lane<K> lane;
  i64 first;
  int count;
  bool packed;
  // Each operand's element number `first`.
  char* rows[operand_count<K>];

  KS_FN PackedRows(const Lane<K>& lane, const Places<K>& staged, i64 first, int count)
      : lane(lane), first(first), count(count), packed(MayStride || lane.plan.teams.packed) {
    for_lanes<K>([&](auto operand) KS_INLINE {
      const abi::LaneOperand& place = lane.plan.operands[operand];
      char* const global = lane.args.data[operand] + lane.origin[operand] + first * step(operand);
      const int skipped = Realigns && place.moves == abi::MOVES_BY_ROW ? phase(global) : 0;
      rows[operand] = is_global(operand) ? global : dynamic_shared + (staged.of[operand] + skipped);
      if constexpr (MayStride) packed &= place.step == operand.bytes && u64(global) % operand.bytes == 0;
    });
    if constexpr (MayStride) {
      for_lane_outputs<K>([&](auto output) KS_INLINE { packed &= phase(rows[output]) == phase(rows[last_lane<K>]); });
    }
  }

  template <bool Stores>
  KS_FN Packing<int> packing() const {
    const int head = Realigns ? -u32(u64(rows[Stores ? last_lane<K> : first_lane<K>])) % abi::WIDE_BYTES / (abi::WIDE_BYTES / V) : 0;
    return {head, packed ? int(u32(greatest(count - head, 0)) / V) : 0};
  }

  // A thread has too few loads in flight to hide the latency of global memory.
  KS_FN void prefetch(const Packing<int>& packing, int pack) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      if (input == first_lane<K> && pack < (is_global(input) ? packing.packs : 0)) prefetch_line(whole(input, packing, pack));
    });
  }

  template <bool Stores>
  KS_FN void load(const Packing<int>& packing, int pack, Loaded& loaded) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      if (!is_late<Stores>(input)) load<Stores>(input, packing, pack, loaded);
    });
  }

  template <bool Stores>
  KS_FN void unpack(const Packing<int>& packing, int number, Loaded& loaded, typename K::Inputs::Values (&values)[V]) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      if (is_late<Stores>(input)) load<Stores>(input, packing, number, loaded);
      using T = TypeOf<decltype(input)>;
      Pack<T, V> pack;
      if constexpr (Realigns) pack = loaded[input].template shifted<T>(shift<Stores>(input, packing));
      else pack = loaded[input];
      KS_UNROLL for (int v = 0; v < V; ++v) values[v][input] = pack.get(v);
    });
  }

  KS_FN void store(const Packing<int>& packing, int pack, const typename K::Outputs::Values (&values)[V]) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE {
      Pack<TypeOf<decltype(output)>, V> results;
      KS_UNROLL for (int v = 0; v < V; ++v) results.put(v, values[v][output]);
      results.store(whole(output, packing, pack));
    });
  }

  KS_FN typename K::Inputs::Values read(int k) const {
    typename K::Inputs::Values values;
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      values[input] = MayStride && !lane.args.data[input] ? K::value(lane.args, input) : *element(input, k);
    });
    return values;
  }

  KS_FN void write(int k, const typename K::Outputs::Values& values) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE { *element(output, k) = values[output]; });
  }

 private:
  template <bool Stores>
  static KS_FN bool is_late(int input) { return Stores && others > 0 && input == first_lane<K>; }

  template <bool Stores, class Tag>
  KS_FN void load(Tag input, const Packing<int>& packing, int pack, Loaded& loaded) const {
    const u32 skipped = Realigns ? shift<Stores>(input, packing) : 0;
    const char* const from = whole(input, packing, pack, skipped);
    if constexpr (!Realigns) loaded[input].load(from);
    else if constexpr (!Stores && Tag::value == first_lane<K>) loaded[input].load_aligned(from);
    else loaded[input].template load<Tag::bytes>(from, skipped);
  }

  KS_FN bool is_global(int operand) const { return MayStride || lane.plan.operands[operand].offset == abi::NOT_STAGED; }

  template <class Tag>
  KS_FN i64 step(Tag operand) const { return MayStride ? lane.plan.operands[operand].step : Tag::bytes; }

  template <bool Stores, class Tag>
  KS_FN u32 shift(Tag input, const Packing<int>& packing) const {
    return !Stores && input == first_lane<K> ? 0 : u32(phase(rows[input]) + packing.head * Tag::bytes) % 8;
  }

  template <class Tag>
  KS_FN char* whole(Tag operand, const Packing<int>& packing, int pack, int back = 0) const {
    return computed_once<false>(rows[operand] + (packing.head * Tag::bytes - back)) + u64(u32(pack)) * (V * Tag::bytes);
  }

  template <class Tag>
  KS_FN TypeOf<Tag>* element(Tag operand, int k) const { return reinterpret_cast<TypeOf<Tag>*>(rows[operand] + k * step(operand)); }
};

}  // namespace ks::lane
