// How blocks find their stretches of the path, and finish the segments that span several.
#pragma once
#include "ks/scan/block_scan.cuh"
#include "ks/segmented/path.cuh"

namespace ks::segmented {

// The start of `stretch`. A whole warp calls it.
template <class K>
KS_FN Point find_start(const Path<K>& path, i64 stretch) {
  const bool is_end = stretch == path.plan.stretches;
  const auto is_open = [&](i64 segment) KS_INLINE { return !path.ended(segment, stretch); };
  return path.start(stretch, warp_search(is_end ? path.segments() : 0, stretch == 0 ? 0 : path.segments(), is_open));
}

// Run by the last block: scans what each stretch left of its last segment, in order. Thread 0
// repeats the last seam of the round before, with all that came before it folded in.
template <class K>
KS_FN void join_seams(const Path<K>& path, const abi::Strides* strides) {
  using Acc = typename K::Accumulator;
  const Semigroup<K> op{path.args};
  const int count = path.plan.stretches, round = blockDim.x - 1;
  const auto* seams = reinterpret_cast<const Seam<Acc>*>(path.plan.seams);
  const auto fetch = [&](int k) KS_INLINE {
    return collect<Seam<Acc>>(reinterpret_cast<const u32*>(seams + least(k, count - 1)), 1);
  };
  Acc& carry = *reinterpret_cast<Acc*>(dynamic_shared);

  Seam<Acc> next = fetch(threadIdx.x);
  KS_ROLLED for (int first = 0; first + 1 < count; first += round) {
    const int k = first + threadIdx.x;
    const Seam<Acc> seam = next;
    const bool follows = threadIdx.x > 0 && k < count && __ldcg(&seams[k - 1].has_elements);
    next = fetch(k + round);

    const bool head = !(follows && seam.passes_through);
    const Acc open = threadIdx.x == 0 && first > 0 ? carry : seam.last.get();
    const Acc earlier = scan::fold_earlier(op, open, head, follows);
    if (follows && seam.finished_length > 0) {
      path.write(strides, seam.segment, seam.finished_length, op.reduce(earlier, seam.first.get()));
    }
    if (threadIdx.x == round) carry = head ? open : op.reduce(earlier, open);
    __syncthreads();
  }
}

}  // namespace ks::segmented
