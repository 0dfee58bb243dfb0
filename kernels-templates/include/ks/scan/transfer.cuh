// Maps inputs into accumulators in shared memory, and posts accumulators to outputs, a batch of
// evenly spaced accesses at a time.
#pragma once
#include "ks/abi/scan.cuh"
#include "ks/abi/tuning/scan.cuh"
#include "ks/access.cuh"
#include "ks/scan/semigroup.cuh"

namespace ks::scan {

// Twin of `abi::scan::pack_lanes`.
template <class Operands, class Acc>
KS_CONSTEXPR int pack_lanes() {
  constexpr int bytes = sizeof(Acc);
  if (!packable<Operands> || !packable<OperandList<0, Types<Acc>>>) return 1;
  const int most = lanes(least(Operands::smallest_bytes(), bytes), greatest(Operands::largest_bytes(), bytes));
  return least(most, abi::MAX_PACK_LANES);
}

// Heavy code is compiled for single elements only.
template <class K, class Operands>
constexpr int transfer_lanes = K::heavy ? 1 : pack_lanes<Operands, typename K::Accumulator>();

// How many accesses of `V` elements make a batch: fewer where they would crowd the registers, or
// where each copy of the user's code is costly to compile.
template <class K, class Operands, int V>
KS_CONSTEXPR int batch_size() {
  const int wanted = V > 1 ? abi::SCAN_PACKED_LOADS : abi::SCAN_SINGLE_LOADS;
  const int fitting = abi::SCAN_BATCH_BYTES / greatest(V * Operands::total_bytes, 1);
  return K::heavy ? 1 : greatest(least(K::cheap ? wanted : wanted / 2, fitting), 1);
}

// Loads those of the packs at `offsets[u]` that are `live(u)`, and maps them into the slots from
// `slot(u)`. An input in the mask `repeated` has one element for a pack, at `lone(u, input)`.
// `place(slot)` says where an element stands.
template <int V, class K, int U, class Offsets, class Lone, class Live, class Slot, class Locate>
KS_FN void map_batch(const Semigroup<K>& op, u64 repeated, const Offsets (&offsets)[U], Lone lone,
                     typename K::Accumulator* slots, Live live, Slot slot, Locate place) {
  using Inputs = typename K::Inputs;
  const auto each_live = [&](auto visit) KS_INLINE {
    KS_UNROLL for (int u = 0; u < U; ++u) {
      if (live(u)) visit(u);
    }
  };
  if constexpr (V == 1) {
    typename Inputs::Values values[U];
    Inputs::for_each([&](auto input) KS_INLINE {
      if (op.args.data[input] == nullptr) {
        KS_UNROLL for (int u = 0; u < U; ++u) values[u][input] = K::value(op.args, input);
      } else {
        each_live([&](int u) KS_INLINE { values[u][input] = *input.at(op.args, offsets[u][input]); });
      }
    });
    each_live([&](int u) KS_INLINE { slots[slot(u)] = op.map(values[u], place(slot(u))); });
  } else {
    Packs<Inputs, V> packs[U];
    Inputs::for_each([&](auto input) KS_INLINE {
      if (repeated >> input & 1) return;
      each_live([&](int u) KS_INLINE { packs[u][input].load(input.at(op.args, offsets[u][input])); });
    });
    // These come last, as spreading an element waits for its load.
    Inputs::for_each([&](auto input) KS_INLINE {
      if (!(repeated >> input & 1)) return;
      each_live([&](int u) KS_INLINE { packs[u][input].fill(read_input<K>(op.args, input, lone(u, input))); });
    });
    KS_UNROLL for (int u = 0; u < U; ++u) {
      if (!live(u)) continue;
      Pack<typename K::Accumulator, V> mapped;
      KS_UNROLL for (int v = 0; v < V; ++v) {
        mapped.put(v, op.map(unpack<Inputs, V>(packs[u], v), place(slot(u) + v)));
      }
      // The mask changes nothing, but without it nvcc loses the alignment and splits the store.
      mapped.store(slots + (slot(u) & -V));
    }
  }
}

// Posts the `V` accumulators from `slot` to the outputs at `offsets`.
template <int V, class K, class Offsets, class Locate>
KS_FN void post_pack(const Semigroup<K>& op, const Offsets& offsets,
                     const typename K::Accumulator* slots, int slot, Locate place) {
  using Outputs = typename K::Outputs;
  if constexpr (V == 1) {
    op.write(slots[slot], place(slot), offsets);
  } else {
    Pack<typename K::Accumulator, V> totals;
    Packs<Outputs, V> before, after;
    totals.load(slots + slot);
    load_outputs<K, V>(op.args, offsets, before);
    KS_UNROLL for (int v = 0; v < V; ++v) {
      typename Outputs::Values values = unpack<Outputs, V>(before, v);
      K::post(op.args, place(slot + v), totals.get(v), values);
      Outputs::for_each([&](auto output) KS_INLINE { after[output].put(v, values[output]); });
    }
    Outputs::for_each(
        [&](auto output) KS_INLINE { after[output].store(output.at(op.args, offsets[output])); });
  }
}

}  // namespace ks::scan
