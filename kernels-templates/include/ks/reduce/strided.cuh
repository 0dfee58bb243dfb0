// Any layout and any operator, an element at a time.
#pragma once
#include "ks/reduce/combine.cuh"

namespace ks::reduce {

template <class K>
struct Strided : Direct<K, true> {
  using Base = Direct<K, true>;
  static constexpr int resident_blocks = 0;
  static constexpr int U = loads_in_flight<K>;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    const Fold<K> fold{args};
    const Base self(plan);
    const abi::Share& share = plan.share;

    // Members take turns, unless order matters: then each takes one stretch.
    auto steps = Steps<i64>::of(share);
    const int pace = K::ordered ? 1 : self.team.size;
    if constexpr (K::ordered) {
      const i64 stretch = (share.steps_per_split + self.team.size - 1) >> share.slices_log2;
      steps.begin += self.team.member * stretch;
      steps.end = least(steps.end, steps.begin + stretch);
    } else {
      steps.begin += self.team.member;
    }

    typename Fold<K>::Acc acc[] = {fold.identity()};
    KS_ROLLED for (i64 step = steps.begin; self.active && step < steps.end; step += U * pace) {
      // Past the end, a thread loads its first element again, so that loads need no branch.
      typename Base::Offsets offsets[U];
      i64 position[U];
      KS_UNROLL for (int u = 0; u < U; ++u) {
        position[u] = step + u * pace < steps.end ? step + u * pace : step;
        offsets[u] = self.origin;
      }
      plan.nest.locate(0, share.reduced_rank, position, offsets);
      typename K::Inputs::Values inputs[U];
      KS_UNROLL for (int u = 0; u < U; ++u) inputs[u] = fold.read(offsets[u]);
      KS_UNROLL for (int u = 0; u < U; ++u) {
        if (step + u * pace >= steps.end) break;
        const Place place{offsets[u][Base::counter], self.result, share.count};
        acc[0] = fold.reduce(acc[0], fold.map(inputs[u], place));
      }
    }
    if (combine(fold, share, self.team, acc) && self.active) {
      fold.write(acc[0], {0, self.result, share.count}, self.origin);
    }
  }
};

}  // namespace ks::reduce
