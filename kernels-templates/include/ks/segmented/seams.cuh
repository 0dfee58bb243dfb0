// How blocks find their stretches of the path, and finish the segments that span several.
#pragma once
#include "ks/scan/block_scan.cuh"
#include "ks/segmented/path.cuh"

namespace ks::segmented {

// The start of `stretch`. A warp searches together, cutting the range into 33 parts at a time.
template <class K>
KS_FN Point find_start(const Path<K>& path, i64 stretch) {
  i64 low = stretch == path.plan.stretches ? path.segments() : 0;
  i64 high = stretch == 0 ? 0 : path.segments();
  KS_ROLLED while (low < high) {
    const i64 part = (high - low) / warp_threads + 1;
    const i64 probe = low + (threadIdx.x % warp_threads + 1) * part - 1;
    const int passed = __popc(__ballot_sync(~0u, probe < high && path.ended(probe, stretch)));
    low += passed * part;
    high = least(high, low + part - 1);
  }
  return path.start(stretch, low);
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
    const Acc open = threadIdx.x == 0 && first > 0 ? carry : seam.last();
    const Acc earlier = scan::fold_earlier(op, open, head, follows);
    if (follows && seam.finished_length > 0) {
      path.write(strides, seam.segment, seam.finished_length, op.reduce(earlier, seam.first()));
    }
    if (threadIdx.x == round) carry = head ? open : op.reduce(earlier, open);
    __syncthreads();
  }
}

}  // namespace ks::segmented
