// A body whose raw arrays are all contiguous. A subscript is then an addition with no branch, and
// the loads of several elements' bodies can be in flight together.
#pragma once
#include "ks/abi/plan/nest.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/space.cuh"

namespace ks::elementwise {

template <class K>
struct Dense {
  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int U = K::heavy ? 1 : abi::STRIDED_ELEMENTS_PER_THREAD;

  using Plan = abi::NestPlan<Nest<operand_count<K>>>;
  using Offsets = typename Nest<operand_count<K>>::Offsets;

  // Stores come last, since the compiler cannot know that they leave the raw arrays alone.
  template <int Count, class Body>
  static KS_FN void compute(const typename K::Args& args, const Plan& plan, i64 first, Body& body) {
    i64 position[Count];
    KS_UNROLL for (int u = 0; u < Count; ++u) position[u] = first + u * threads;
    Offsets offsets[Count] = {};
    plan.nest.locate(0, plan.nest.space.rank, position, offsets);

    Element<K> element[Count];
    KS_UNROLL for (int u = 0; u < Count; ++u) element[u].load(args, offsets[u]);
    KS_UNROLL for (int u = 0; u < Count; ++u) body(position[u], element[u].inputs, element[u].outputs);
    KS_UNROLL for (int u = 0; u < Count; ++u) element[u].store(args, offsets[u]);
  }

  template <class Body>
  static KS_FN void take(const typename K::Args& args, const Plan& plan, i64 first, Body& body) {
    if (first + (U - 1) * threads < args.head.size) {
      compute<U>(args, plan, first, body);
    } else if constexpr (U > 1) {
      KS_ROLLED for (i64 i = first; i < args.head.size; i += threads) compute<1>(args, plan, i, body);
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    K::template run<true>(args, [&](auto body) KS_INLINE { take(args, plan, i64(blockIdx.x) * (threads * U) + threadIdx.x, body); });
  }
};

// Few blocks take all the elements, so that each fills and empties its tables once: see `rust::Gathering`.
template <class K>
struct Gathered : Dense<K> {
  using Base = Dense<K>;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    constexpr i64 span = Base::threads * Base::U;
    K::template run<true>(args, [&](auto body) KS_INLINE {
      KS_ROLLED for (i64 first = blockIdx.x * span + threadIdx.x; first < args.head.size; first += gridDim.x * span) {
        Base::take(args, plan, first, body);
      }
    });
  }
};

}  // namespace ks::elementwise
