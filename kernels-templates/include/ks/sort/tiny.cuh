// The whole of a sort of very few keys, where only latency matters. A key's place is the number of
// keys in its segment that go before it, and a few lanes count those for each key.
#pragma once
#include "ks/block.cuh"
#include "ks/sort/job.cuh"

namespace ks::sort {

// The job has at most `Keys` keys, and at most `Threads` offsets.
template <class Key, int Keys, int Threads, int Lanes>
KS_FN void sort_by_counting(const Job& job) {
  constexpr int BATCH = abi::KEY_LOADS;
  static_assert(Keys % (BATCH * Threads) == 0);
  __shared__ Word<Key> codes[Keys];
  __shared__ int offsets[Threads];
  const int thread = threadIdx.x, length = job.length, segments = job.segments;

  // Every block reads all the keys, so that it need not wait for the offsets first.
  const int segment = least(thread, segments);
  const i64 offset = offset_of(job, segment);
  const i64 next_offset = offset_of(job, least(segment + 1, segments));
  KS_ROLLED
  for (int first = thread; first < length; first += BATCH * Threads) {
    const Key* keys = computed_once(static_cast<const Key*>(job.keys) + first);
    Key batch[BATCH];
    KS_UNROLL
    for (int k = 0; k < BATCH; ++k) {
      batch[k] = k * Threads < length - first ? __ldg(keys + k * Threads) : 0;
    }
    KS_UNROLL
    for (int k = 0; k < BATCH; ++k) {
      codes[first + k * Threads] = canonical(encode(batch[k], job.coding), job.coding);
    }
  }
  offsets[thread] = offset;
  const bool is_bad = !is_valid(job, offset, next_offset);
  if (__syncthreads_or(is_bad)) {
    if (is_bad && blockIdx.x == 0) report_segment(job, segment, offset);
    return copy_unsorted<Key>(job, blockIdx.x * Threads + thread, gridDim.x * Threads);
  }

  const int at = (blockIdx.x * Threads + thread) / Lanes;
  const bool exists = at < length;
  int begin = at, end = at + 1;
  if (job.offsets) {
    int last = 0;
    KS_UNROLL
    for (int step = Threads / 2; step > 0; step /= 2) last += offsets[last + step] <= at ? step : 0;
    if (last < segments && offsets[last] <= at) begin = offsets[last], end = offsets[last + 1];
  } else {
    begin = at - at % int(job.row_length), end = begin + job.row_length;
  }

  const Word<Key> code = exists ? codes[at] : 0;
  int place = 0;
#pragma unroll 4
  for (int k = begin + thread % Lanes; k < (exists ? end : 0); k += Lanes) {
    const Word<Key> other = codes[k];
    place += (other < code) | ((other == code) & (k < at));
  }
  KS_UNROLL
  for (int step = 1; step < Lanes; step *= 2) place += __shfl_xor_sync(all_lanes, place, step);
  if (exists && thread % Lanes == 0) {
    move<Key>(job, begin + place, at, job.positions_in_segment ? at - begin : at);
  }
}

}  // namespace ks::sort
