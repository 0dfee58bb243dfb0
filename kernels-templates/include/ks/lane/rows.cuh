// A team's part of a lane as contiguous rows, in either memory, in wide accesses.
#pragma once
#include "ks/access.cuh"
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

// The 16 bytes at any address, out of the two aligned chunks that hold them.
template <class T, int N>
KS_FN void load_shifted(Pack<T, N>& pack, const void* from) {
  const u32 shift = u64(from) % abi::WIDE_BYTES;
  const char* const chunk = static_cast<const char*>(from) - shift;
  Pack<T, N> next;
  pack.load(chunk), next.load(chunk + abi::WIDE_BYTES);
  u32 words[8];
  KS_UNROLL for (int w = 0; w < 4; ++w) words[w] = pack.words[w], words[w + 4] = next.words[w];
  KS_UNROLL for (int w = 0; w < 6; ++w) words[w] = shift & 8 ? words[w + 2] : words[w];
  KS_UNROLL for (int w = 0; w < 5; ++w) words[w] = shift & 4 ? words[w + 1] : words[w];
  KS_UNROLL for (int w = 0; w < 4; ++w) {
    pack.words[w] = sizeof(T) >= 4 ? words[w] : u32((u64(words[w + 1]) << 32 | words[w]) >> (shift % 4 * 8));
  }
}

// With `Realigns`, which needs lanes whose elements have one size, rows may start anywhere: packs then follow the alignment
// of the last operand, and inputs are shifted to suit. Otherwise the planner aligns every row.
// `MayStride` is for rows that the planner has not seen: those with gaps go an element at a time.
template <class K, bool Realigns, bool MayStride = false>
struct PackedRows {
  using Index = int;
  static constexpr int V = PackWidth<K>::get(), U = K::heavy ? 1 : abi::LANE_PACK_LOADS;
  // A store tends to read every input, and registers are short.
  static constexpr int store_loads = K::Inputs::count > 1 ? 1 : U;

  // Plain operands have a member too, which is never touched.
  template <class T, int>
  using Member = Pack<If<V * sizeof(T) % 4 == 0, T, u32>, V>;
  using Loaded = typename K::Inputs::template Each<Member, 0>;

  Lane<K> lane;
  i64 first;
  int count, head = 0, packs;
  // Each operand's element number `head`.
  char* rows[operand_count<K>];

  KS_FN PackedRows(const Lane<K>& lane, int row, i64 first, int count) : lane(lane), first(first), count(count) {
    bool packed = MayStride || lane.plan.teams.packed;
    for_lanes<K>([&](auto operand) KS_INLINE {
      const abi::LaneOperand& place = lane.plan.operands[operand];
      char* const global = lane.args.data[operand] + lane.origin[operand] + first * step(operand);
      const int phase = Realigns && place.keeps_phase ? u64(global) % abi::WIDE_BYTES : 0;
      rows[operand] = MayStride || place.offset == abi::NOT_STAGED ? global : dynamic_shared + (place.offset + row * place.pitch + phase);
      if constexpr (Realigns) head = -u32(u64(rows[operand])) % abi::WIDE_BYTES / operand.bytes;
      if constexpr (MayStride) packed &= place.step == operand.bytes && u64(global) % operand.bytes == 0;
    });

    // A shifted load reaches past its pack, which in global memory must not be past the row.
    int margin = 0;
    if constexpr (Realigns) {
      for_lane_inputs<K>([&](auto input) KS_INLINE {
        if (is_shifted(input, head) && (MayStride || lane.plan.operands[input].offset == abi::NOT_STAGED)) margin = V;
      });
      for_lane_outputs<K>([&](auto output) KS_INLINE { packed &= !is_shifted(output, head); });
    }
    packs = packed ? u32(greatest(count - head - 2 * margin, 0)) / V : 0;
    head = packs > 0 ? head + margin : 0;
    for_lanes<K>([&](auto operand) KS_INLINE { rows[operand] += head * operand.bytes; });
  }

  KS_FN void load(int pack, Loaded& loaded) const {
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      if constexpr (Realigns) {
        if (is_shifted(input, 0)) return load_shifted(loaded[input], whole(input, pack));
      }
      loaded[input].load(whole(input, pack));
    });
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
      packed.store(whole(output, pack));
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
  template <class Tag>
  KS_FN i64 step(Tag operand) const { return MayStride ? lane.plan.operands[operand].step : Tag::bytes; }

  template <class Tag>
  KS_FN bool is_shifted(Tag operand, int k) const { return (u32(u64(rows[operand])) + k * Tag::bytes) % abi::WIDE_BYTES != 0; }

  template <class Tag>
  KS_FN char* whole(Tag operand, int pack) const { return rows[operand] + u64(u32(pack)) * (V * Tag::bytes); }

  template <class Tag>
  KS_FN TypeOf<Tag>* element(Tag operand, int k) const { return reinterpret_cast<TypeOf<Tag>*>(rows[operand] + (k - head) * step(operand)); }
};

}  // namespace ks::lane
