// What the host's reduction schedules share.
//
// Dimensions keep their C order where the code asks for positions, so here positions in the nest
// are `_index` and the result's position. Splits do not depend on the number of threads.
#pragma once
#include "ks/abi/plan/reduce.cuh"
#include "ks/fold.cuh"
#include "ks/host/gather.cuh"

namespace ks::host {

template <class K>
struct Reduction {
  using Acc = typename Fold<K>::Acc;

  using Plan = abi::DirectPlan<Loops<operand_count<K> + 1>>;

  Fold<K> fold;
  const abi::Share& share;
  const abi::Strides* strides;
  Dims reduced, kept;

  KS_FN Reduction(const typename K::Args& args, const Plan& plan)
      : fold{args},
        share(plan.share),
        strides(plan.nest.strides),
        reduced{plan.nest.space, 0, plan.share.reduced_rank},
        kept{plan.nest.space, plan.share.reduced_rank, plan.nest.space.rank} {}

  KS_FN i64 splits() const { return greatest(divide_up(share.steps, share.steps_per_split), 1ll); }
  KS_FN Acc* partials(i64 result) const { return reinterpret_cast<Acc*>(share.partials) + result * splits(); }

  __attribute__((noinline)) void write(const Acc& total, i64 result) const {
    i64 offsets[operand_count<K>];
    K::Outputs::for_each([&](auto output) KS_INLINE { offsets[output] = kept.offset(strides[output], result); });
    fold.write(total, {0, result, share.count}, offsets);
  }

  KS_FN void finish(const Acc& total, i64 result, i64 split) const {
    if (share.partials == 0) return write(total, result);
    partials(result)[split] = total;
  }
};

}  // namespace ks::host
