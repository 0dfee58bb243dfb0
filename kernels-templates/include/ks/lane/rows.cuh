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

// The same rows with neighbouring threads on neighbouring elements, which need no alignment.
template <class K, class Rows>
struct Singles {
  static constexpr int V = 1, U = 1, store_loads = greatest(1, abi::LANE_SINGLE_BYTES / K::Inputs::largest_bytes());
  static constexpr bool has_short_tail = false;
  using Loaded = typename K::Inputs::Values;

  const Rows& rows;

  // Warps then store whole lines. On an H100, a layer norm of rows of 8191 floats is 17% faster for it.
  template <bool>
  KS_FN Packing<int> packing() const {
    const int head = least<int>(rows.count, -rows.low[last_lane<K>] % 128 / (abi::WIDE_BYTES / Rows::V));
    return {head, rows.count - head};
  }

  KS_FN void prefetch(const Packing<int>&, int) const {}
  template <bool> KS_FN void load(const Packing<int>& packing, int k, Loaded& loaded) const { loaded = rows.read(packing.head + k); }
  template <bool> KS_FN void unpack(const Packing<int>&, int, const Loaded& loaded, Loaded (&values)[1]) const { values[0] = loaded; }
  KS_FN void store(const Packing<int>& packing, int k, const typename K::Outputs::Values (&values)[1]) const { rows.write(packing.head + k, values[0]); }
};

// What is known of rows when the kernel is compiled.
enum class Placing {
  // The plan says which operands are staged.
  planned,
  // The first input is staged, by its team, and nothing else.
  fetched,
  // Nothing is staged, and the planner has not seen the rows: those with gaps go an element at a time.
  unseen,
};

// With `Realigns`, which needs lanes whose elements have one size, rows may start anywhere: a fold's
// packs then follow the alignment of the first input, and a store's that of the last output. Other
// inputs are shifted to suit. Without it, the planner aligns every row.
template <class K, bool Realigns, Placing Placed = Placing::planned>
struct PackedRows {
  static constexpr bool may_stride = Placed == Placing::unseen, is_fetched = Placed == Placing::fetched;
  using Index = int;
  static constexpr int V = PackWidth<K>::get();
  // The many threads of fetched rows hide latency, and have few registers for long packs.
  static constexpr bool is_unrolled = !K::heavy && !(is_fetched && V > 4);
  static constexpr int U = is_unrolled ? abi::LANE_PACK_LOADS : 1;
  // A store tends to read every input. The first is likely to be staged, so it is loaded late, and
  // the registers go to the others, such as weights that come from the second-level cache.
  static constexpr int others = bit_count(K::lane_operands & ~(~0ull << K::Inputs::count)) - 1;
  static constexpr int most_loads = may_stride || !is_unrolled ? 1 : Realigns && V > 4 ? 2 : 4;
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
  // The low bits of those addresses.
  u32 low[operand_count<K>];

  KS_FN PackedRows(const Lane<K>& lane, const Places<K>& staged, i64 first, int count)
      : lane(lane), first(first), count(count), packed(Placed != Placing::planned || lane.plan.teams.packed) {
    for_lanes<K>([&](auto operand) KS_INLINE {
      const abi::LaneOperand& place = lane.plan.operands[operand];
      char* const global = lane.args.data[operand] + lane.origin[operand] + first * step(operand);
      const int skipped = is_fetched || (Realigns && place.moves == abi::MOVES_BY_ROW) ? phase(global) : 0;
      rows[operand] = is_global(operand) ? global : dynamic_shared + (staged.of[operand] + skipped);
      low[operand] = is_global(operand) ? u32(u64(global)) : staged.of[operand] + skipped;
      if constexpr (may_stride) packed &= place.step == operand.bytes && u64(global) % operand.bytes == 0;
    });
    if constexpr (may_stride) {
      for_lane_outputs<K>([&](auto output) KS_INLINE { packed &= phase(rows[output]) == phase(rows[last_lane<K>]); });
    }
  }

  // Shifting several inputs costs more than wide accesses save, unless the elements are narrow.
  KS_FN auto for_store() const {
    if constexpr (Realigns && !may_stride && others > 0 && V <= 4) return Singles<K, PackedRows>{*this};
    else return *this;
  }

  template <bool Stores>
  KS_FN Packing<int> packing() const {
    const int head = Realigns ? -low[Stores ? last_lane<K> : first_lane<K>] % abi::WIDE_BYTES / (abi::WIDE_BYTES / V) : 0;
    return {head, packed ? int(u32(greatest(count - head, 0)) / V) : 0};
  }

  // A thread has too few loads in flight to hide the latency of global memory.
  KS_FN void prefetch(const Packing<int>& packing, int pack) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      if (!is_fetched && input == first_lane<K> && pack < (is_global(input) ? packing.packs : 0)) prefetch_line(whole(input, packing, pack));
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
      values[input] = may_stride && !lane.args.data[input] ? K::value(lane.args, input) : *element(input, k);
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

  KS_FN bool is_global(int operand) const {
    if (is_fetched) return operand != first_lane<K>;
    return may_stride || lane.plan.operands[operand].offset == abi::NOT_STAGED;
  }

  template <class Tag>
  KS_FN i64 step(Tag operand) const { return may_stride ? lane.plan.operands[operand].step : Tag::bytes; }

  template <bool Stores, class Tag>
  KS_FN u32 shift(Tag input, const Packing<int>& packing) const {
    return !Stores && input == first_lane<K> ? 0 : (low[input] + packing.head * Tag::bytes) % 8;
  }

  // Item number `k` of `Bytes` each, from `skipped` bytes into the row, in one instruction.
  template <int Bytes, class Tag>
  KS_FN char* item(Tag operand, int skipped, int k) const {
    char* const start = rows[operand] + skipped;
    if constexpr (is_fetched && Tag::value == first_lane<K>) return start + k * Bytes;
    else return computed_once<is_fetched>(start) + u64(u32(k)) * Bytes;
  }

  template <class Tag>
  KS_FN char* whole(Tag operand, const Packing<int>& packing, int pack, int back = 0) const {
    return item<V * Tag::bytes>(operand, packing.head * Tag::bytes - back, pack);
  }

  template <class Tag>
  KS_FN TypeOf<Tag>* element(Tag operand, int k) const {
    return reinterpret_cast<TypeOf<Tag>*>(may_stride ? rows[operand] + k * step(operand) : item<Tag::bytes>(operand, 0, k));
  }
};

}  // namespace ks::lane
