// Aligned operands: each thread moves whole packs between global memory and registers.
#pragma once
#include "ks/abi/plan/wide.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/access.cuh"
#include "ks/coordinates.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/space.cuh"

namespace ks::elementwise {

template <class K>
struct Packed {
  using Inputs = typename K::Inputs;
  using Outputs = typename K::Outputs;
  using Offsets = typename Nest<operand_count<K>, false>::Offsets;

  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr bool possible = packable<Inputs> && packable<Outputs>;
  static constexpr int V = lanes(least(Inputs::smallest_bytes(), Outputs::smallest_bytes()),
                                 greatest(Inputs::largest_bytes(), Outputs::largest_bytes()));
  static constexpr int U = K::cheap || K::heavy ? abi::PACKS_PER_THREAD : 1;

  // A pack of every operand, and where it lies.
  struct Load {
    Offsets offsets;
    Coordinates<i64> coordinates;
    Packs<Inputs, V> inputs;
    Packs<Outputs, V> before;
  };

  template <class Body>
  static KS_FN void compute(const typename K::Args& args, i64 first, Load load, Body& body) {
    const auto run = [&](int k, const auto& elements, auto& outputs) KS_INLINE {
      i64 along[abi::MAX_RANK];
      body(Site(first + k, K::reads_coordinates ? load.coordinates.moved(0, k, 1, along) : nullptr), elements, outputs);
    };
    Packs<Outputs, V> after;
    if constexpr (K::heavy && V > abi::MAX_UNROLLED_LOOPS) {
      after = load.before;
      KS_ROLLED for (int k = 0; k < V; ++k) {
        const auto elements = unpack<Inputs, V>(load.inputs, 0);
        auto outputs = unpack<Outputs, V>(after, 0);
        run(k, elements, outputs);
        Inputs::for_each([&](auto input) KS_INLINE { load.inputs[input].shift(elements[input]); });
        Outputs::for_each([&](auto output) KS_INLINE { after[output].shift(outputs[output]); });
      }
    } else {
      KS_UNROLL for (int k = 0; k < V; ++k) {
        auto outputs = unpack<Outputs, V>(load.before, k);
        run(k, unpack<Inputs, V>(load.inputs, k), outputs);
        Outputs::for_each([&](auto output) KS_INLINE { after[output].put(k, outputs[output]); });
      }
    }
    Outputs::for_each([&](auto output) KS_INLINE { after[output].store(output.at(args, load.offsets[output])); });
  }

  // `locate(packs, offsets, coordinates)` finds this thread's `U` packs.
  template <class Body, class Locate>
  static KS_FN void move_packs(const typename K::Args& args, const abi::PackPlan& plan, Body& body,
                               Locate locate) {
    const i64 first = i64(blockIdx.x) * (threads * U) + threadIdx.x;
    if (first >= plan.packs) return;

    // Past the end, a thread loads its first pack again, so that loads need no branch.
    i64 pack[U];
    KS_UNROLL for (int u = 0; u < U; ++u) {
      pack[u] = first + u * threads < plan.packs ? first + u * threads : first;
    }
    Offsets offsets[U] = {};
    Coordinates<i64> coordinates[U] = {};
    locate(pack, offsets, coordinates);

    Packs<Outputs, V> before[U];
    Packs<Inputs, V> inputs[U];
    KS_UNROLL for (int u = 0; u < U; ++u) load_outputs<K, V>(args, offsets[u], before[u]);
    load_inputs<K, V>(args, plan.repeated, offsets, inputs);

    Load loads[U];
    KS_UNROLL for (int u = 0; u < U; ++u) loads[u] = {offsets[u], coordinates[u], inputs[u], before[u]};
    if constexpr (K::heavy) {
      KS_ROLLED for (int u = 0; u < U && first + u * threads < plan.packs; ++u) {
        compute(args, plan.head + (first + u * threads) * V, loads[0], body);
        KS_UNROLL for (int later = 1; later < U; ++later) loads[later - 1] = loads[later];
      }
    } else {
      KS_UNROLL for (int u = 0; u < U; ++u) {
        if (first + u * threads >= plan.packs) break;
        compute(args, plan.head + pack[u] * V, loads[u], body);
      }
    }
  }
};

// One contiguous dimension, which may start and end inside a pack.
template <class K>
struct Flat : Packed<K> {
  using Base = Packed<K>;
  using Plan = abi::PackPlan;

  static KS_FN typename Base::Offsets offsets_of(const Plan& plan, i64 i) {
    typename Base::Offsets offsets;
    K::Inputs::for_each(
        [&](auto input) KS_INLINE { offsets[input] = plan.repeated >> input & 1 ? 0 : i * input.bytes; });
    K::Outputs::for_each([&](auto output) KS_INLINE { offsets[output] = i * output.bytes; });
    return offsets;
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (Base::possible) {
      K::run(args, [&](auto body) KS_INLINE {
        Base::move_packs(args, plan, body, [&](const auto& pack, auto& offsets, auto&) KS_INLINE {
          KS_UNROLL for (int u = 0; u < Base::U; ++u) {
            offsets[u] = offsets_of(plan, plan.head + pack[u] * Base::V);
          }
        });

        if (blockIdx.x != 0) return;
        const i64 i = threadIdx.x + (threadIdx.x < plan.head ? 0 : plan.packs * Base::V);
        if (i >= args.head.size) return;
        Element<K> edge;
        edge.load(args, offsets_of(plan, i));
        body(i, edge.inputs, edge.outputs);
        edge.store(args, offsets_of(plan, i));
      });
    } else {
      refuse_plan();
    }
  }
};

// Any number of dimensions, the innermost counted in packs.
template <class K>
struct Wide : Packed<K> {
  using Plan = abi::WidePlan<Nest<operand_count<K>, false>>;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (Packed<K>::possible) {
      K::run(args, [&](auto body) KS_INLINE {
        Packed<K>::move_packs(args, plan.packs, body, [&](const auto& pack, auto& offsets, auto& coordinates) KS_INLINE {
          for (auto& own : coordinates) own.rank = plan.nest.space.rank;
          decompose<false>(plan.nest.space, 0, plan.nest.space.rank, pack, [&](int u, int d, u32 coordinate) KS_INLINE {
            plan.nest.advance(offsets[u], d, coordinate);
            if constexpr (K::reads_coordinates) coordinates[u].set(d, i64(coordinate) * (d == 0 ? Packed<K>::V : 1));
          });
        });
      });
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::elementwise
