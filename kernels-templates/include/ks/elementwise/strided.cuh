// Any layout and any body: neighbouring threads take neighbouring elements.
#pragma once
#include "ks/abi/plan/nest.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/space.cuh"

namespace ks::elementwise {

template <class K>
struct Strided {
  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int U = K::heavy ? 1 : abi::STRIDED_ELEMENTS_PER_THREAD;

  using Plan = abi::NestPlan<Nest<operand_count<K>>>;
  using Offsets = typename Nest<operand_count<K>>::Offsets;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    K::run(args, [&](auto body) KS_INLINE {
      const i64 size = args.head.size;
      const i64 first = i64(blockIdx.x) * (threads * U) + threadIdx.x;
      if (first >= size) return;

      // Past the end, a thread loads its first element again, so that loads need no branch.
      i64 position[U];
      KS_UNROLL for (int u = 0; u < U; ++u) {
        position[u] = first + u * threads < size ? first + u * threads : first;
      }
      Offsets offsets[U] = {};
      plan.nest.locate(0, plan.nest.space.rank, position, offsets);

      Element<K> element[U];
      KS_UNROLL for (int u = 0; u < U; ++u) element[u].load(args, offsets[u]);
      KS_UNROLL for (int u = 0; u < U; ++u) {
        if (first + u * threads >= size) break;
        body(position[u], element[u].inputs, element[u].outputs);
        element[u].store(args, offsets[u]);
      }
    });
  }
};

}  // namespace ks::elementwise
