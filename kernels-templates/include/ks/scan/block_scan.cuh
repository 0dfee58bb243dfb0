// A scan across the threads of a block, which restarts at every head.
#pragma once
#include "ks/abi/tuning/scan.cuh"
#include "ks/block.cuh"
#include "ks/scan/semigroup.cuh"

namespace ks::scan {

// Twin of `abi::scan::block_threads`.
KS_CONSTEXPR int block_threads(int accumulator_bytes) {
  int threads = abi::SCAN_THREADS;
  while (threads > warp_threads && threads * accumulator_bytes > abi::SCAN_EXCHANGE_BYTES) threads /= 2;
  return threads;
}

// The blocks to leave registers for. Only small, cheap code can be held to `wanted` without spills.
template <class K>
KS_CONSTEXPR int residency(int wanted) {
  if (K::heavy || sizeof(typename K::Accumulator) > 16) return 1;
  return K::cheap && K::Inputs::total_bytes <= 4 ? wanted : least(wanted, abi::SCAN_COSTLY_RESIDENT_BLOCKS);
}

// Passes `count` slots, `pitch` apart, to `step`, and keeps its changes if `Stores`. Cheap code reads
// `Ahead` words at a time, which the compiler cannot know to be safe.
template <class K, bool Stores, int Ahead, class Acc, class Step>
KS_FN void sweep(Acc* at, int pitch, int count, Step step) {
  constexpr int ahead = K::cheap ? Ahead / Words<Acc>::count : 1;
  if constexpr (ahead > 1) {
    KS_ROLLED for (; count >= ahead; count -= ahead, at += ahead * pitch) {
      Words<Acc> values[ahead];
      KS_UNROLL for (int k = 0; k < ahead; ++k) values[k] = Words<Acc>::of(Acc(at[k * pitch]));
      KS_UNROLL for (int k = 0; k < ahead; ++k) {
        Acc value = values[k].get();
        step(value);
        if (Stores) at[k * pitch] = value;
      }
    }
  }
  KS_ROLLED for (; count > 0; --count, at += pitch) step(*at);
}

// Returns the fold of the earlier threads' values, back to the nearest head among them, to the
// threads that set `wanted`. Thread 0 is a head, as is every thread that has no value or follows
// one that has none. Two calls need a barrier between them.
template <class K, class Acc>
KS_FN Acc fold_earlier(const Semigroup<K>& op, Acc value, bool head, bool wanted) {
  constexpr int most_warps = abi::SCAN_THREADS / warp_threads;
  __shared__ Words<Acc> warp_totals[most_warps];
  __shared__ bool warp_has_head[most_warps];

  const int lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
  const u32 heads = __ballot_sync(all_lanes, head);
  const int reach = least(lane, int(__clz(heads << (31 - lane))));
  const auto double_reach = [&](int distance) KS_INLINE {
    const Acc earlier = shuffle_up(value, distance);
    if (distance <= reach) value = op.reduce(earlier, value);
  };
  if constexpr (K::cheap) {
    KS_UNROLL for (int step = 0; step < 5; ++step) double_reach(1 << step);
  } else {
    KS_ROLLED for (int step = 0; step < 5; ++step) double_reach(1 << step);
  }
  if (lane == warp_threads - 1) {
    warp_totals[warp] = Words<Acc>::of(value);
    warp_has_head[warp] = heads != 0;
  }
  value = shuffle_up(value, 1);
  __syncthreads();

  if (!wanted) return value;
  int other = warp;
  bool complete = (heads & ((1u << lane) - 1)) != 0;
  if (lane == 0) {
    value = warp_totals[--other].get();
    complete = warp_has_head[other];
  }
  KS_ROLLED while (!complete) {
    value = op.reduce(warp_totals[--other].get(), value);
    complete = warp_has_head[other];
  }
  return value;
}

}  // namespace ks::scan
