// Reads the long segments once, to count every digit of every key and to ready the tiles.
#pragma once
#include "ks/sort/tiles.cuh"

namespace ks::sort {

// Counts keys [begin, end) of one segment, and adds them to its record.
template <class Key, int Threads>
KS_FN void count_keys(const Job& job, u32 index, i64 begin, i64 end) {
  constexpr int DIGITS = sizeof(Key), BATCH = abi::KEY_LOADS;
  __shared__ u32 counts[DIGITS * RADIX];
  for (int k = threadIdx.x; k < DIGITS * RADIX; k += Threads) counts[k] = 0;
  __syncthreads();

  LongSegment& segment = job.long_segments[index];
  const Key* keys = static_cast<const Key*>(job.keys) + segment.begin;
  const Word<Key> first = canonical(encode(__ldg(keys), job.coding), job.coding);
  Word<Key> varying = 0;
  bool ties = false;
  const auto count = [&](Key key) KS_INLINE {
    const Word<Key> exact = encode(key, job.coding), code = canonical(exact, job.coding);
    varying |= code ^ first, ties |= may_tie(exact, job.coding);
    KS_UNROLL
    for (int d = 0; d < DIGITS; ++d) atomicAdd(&counts[d * RADIX + u8(code >> 8 * d)], 1u);
  };
  i64 at = begin + threadIdx.x;
  for (; at + (BATCH - 1) * Threads < end; at += BATCH * Threads) {
    Key batch[BATCH];
    KS_UNROLL
    for (int k = 0; k < BATCH; ++k) batch[k] = __ldg(keys + at + k * Threads);
    KS_UNROLL
    for (int k = 0; k < BATCH; ++k) count(batch[k]);
  }
  for (; at < end; at += Threads) count(__ldg(keys + at));

  u32 varying_digits = 0;
  KS_UNROLL
  for (int d = 0; d < DIGITS; ++d) {
    if (__syncthreads_or(u8(varying >> 8 * d))) varying_digits |= 1 << d;
  }
  const bool has_ties = __syncthreads_or(ties);
  if (threadIdx.x == 0) {
    atomicOr(&segment.varying_digits, varying_digits);
    if (has_ties) atomicOr(&segment.has_ties, 1u);
  }
  u64* histogram = job.histograms + u64(index) * DIGITS * RADIX;
  for (int k = threadIdx.x; k < DIGITS * RADIX; k += Threads) {
    if (counts[k] != 0) atomicAdd(&histogram[k], u64(counts[k]));
  }
}

// Each block takes an equal run of tiles, which may span several segments.
template <class Key, int Threads>
KS_FN void count_tiles(const Job& job) {
  if (job.control->bad_offsets) {
    return copy_unsorted<Key>(job, i64(blockIdx.x) * Threads + threadIdx.x, i64(gridDim.x) * Threads);
  }
  const u64 tiles = listed_tiles(job);
  u32 tile = tiles * blockIdx.x / gridDim.x;
  const u32 last = tiles * (blockIdx.x + 1) / gridDim.x;
  if (tile == last) return;

  for (u64 k = u64(tile) * RADIX + threadIdx.x; k < u64(last) * RADIX; k += Threads) {
    job.tile_states[k] = 0;
  }

  const auto is_later = [&](i64 s) { return job.long_segments[s].first_tile > tile; };
  for (u32 index = warp_search(0, job.control->listed >> 32, is_later) - 1; tile < last; ++index) {
    const LongSegment& segment = job.long_segments[index];
    const i64 begin = i64(tile - segment.first_tile) * job.tile_keys;
    const i64 end = least(i64(last - segment.first_tile) * job.tile_keys, segment.length);
    const u32 count = u64(end - begin + job.tile_keys - 1) / job.tile_keys;
    for (u32 k = threadIdx.x; k < count; k += Threads) job.tile_segments[tile + k] = index;
    count_keys<Key, Threads>(job, index, begin, end);
    tile += count;
  }
}

}  // namespace ks::sort
