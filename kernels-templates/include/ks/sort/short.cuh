// The first kernel of every sort: it checks the offsets, sorts each segment that fits in a block,
// and lists the others for the radix passes.
//
// A block owns a range of segments. In each round it takes as many as it has threads for.
#pragma once
#include "ks/sort/job.cuh"
#include "ks/sort/merge.cuh"

namespace ks::sort {

template <class Key, int Threads, int Items>
class ShortSort {
  using W = Word<Key>;
  static constexpr int CAPACITY = Threads * Items;
  static_assert(Items % 2 == 1, "an odd stride keeps neighbouring threads in different banks");
  static_assert(CAPACITY < 1 << 16);

 public:
  struct Shared {
    W codes[CAPACITY + Items + 1];
    u16 origins[CAPACITY + Items + 1];
    u32 ends[1 + Threads];  // After each segment of the round: threads used << 16 | keys used.
    u32 warp_sums[Threads / warp_threads];
    i64 range[2];
    u32 listed_as;
  };

  KS_FN ShortSort(const Job& job, Shared& shared) : job_(job), shared_(shared) {}

  KS_FN void run() {
    i64 next = 0, last = job_.segments;
    if (gridDim.x > 1) find_range(next, last);
    if (threadIdx.x == 0) shared_.ends[0] = 0;

    while (next < last) {
      const Bounds bounds = read_bounds(next, last);
      const i64 base = bounds.base;
      const int taken = form_teams(bounds, next + threadIdx.x < last);
      if (taken == 0) {
        const i64 end = offset(next + 1);
        if (!is_valid(job_, base, end)) {
          // Where a segment may be long, the next kernel does this with the whole GPU.
          if (!job_.control) copy_unsorted<Key>(job_, threadIdx.x, Threads);
          return fail(next, base);
        }
        list_long_segment(base, end - base);
      }
      next += greatest(taken, 1);
      if (taken > 0) sort_round(base, taken);
    }
    if (!job_.offsets) return;
    // Without segments, there is still one offset to check.
    if (last == 0 && !is_valid(job_, 0, offset(0))) fail(0, offset(0));
    copy_uncovered();
  }

 private:
  // Where the round's first segment begins, and where this thread's begins and ends.
  struct Bounds {
    i64 base, begin, end;
  };

  KS_FN i64 offset(i64 segment) const { return offset_of(job_, segment); }

  KS_FN i64 clamped_offset(i64 segment) const {
    return greatest<i64>(0, least(offset(segment), job_.length));
  }

  KS_FN Bounds read_bounds(i64 next, i64 last) const {
    const i64 segment = least(next + threadIdx.x, last);
    return {offset(next), offset(segment), offset(least(segment + 1, last))};
  }

  // Shares out keys and segments evenly. Neighbouring blocks compute their common edge alike, so
  // every segment is checked, whatever the offsets hold.
  KS_FN void find_range(i64& first, i64& last) {
    if (threadIdx.x < 2 * warp_threads) {
      const u32 side = threadIdx.x / warp_threads, edge = blockIdx.x + side;
      i64 segment = job_.segments;
      if (edge < gridDim.x) {
        const i64 work = job_.work_per_block * edge;
        const auto reached = [&](i64 s) {
          return clamped_offset(s) + s * abi::SEGMENT_WORK >= work;
        };
        segment = job_.offsets ? warp_search(0, job_.segments, reached) : least(work, segment);
      }
      if (threadIdx.x % warp_threads == 0) shared_.range[side] = segment;
    }
    __syncthreads();
    first = shared_.range[0], last = shared_.range[1];
  }

  // Keys before the first offset and after the last stay where they are.
  KS_FN void copy_uncovered() const {
    const i64 head = clamped_offset(0), tail = greatest(head, clamped_offset(job_.segments));
    const i64 count = head + job_.length - tail, threads = i64(gridDim.x) * Threads;
    KS_ROLLED
    for (i64 k = i64(blockIdx.x) * Threads + threadIdx.x; k < count; k += threads) {
      const i64 at = k < head ? k : k - head + tail;
      move<Key>(job_, at, at, job_.positions_in_segment ? 0 : at);
    }
  }

  // Returns how many segments the round takes. A long or invalid one ends the round before it.
  KS_FN int form_teams(const Bounds& bounds, bool exists) {
    const i64 length = bounds.end - bounds.begin;
    const bool fits = exists && is_valid(job_, bounds.begin, bounds.end) && length <= CAPACITY;
    const u32 team = fits ? greatest(1u, (u32(length) + Items - 1) / Items) : Threads + 1;
    const u32 used = inclusive_sum(team, shared_.warp_sums);
    const bool taken = used <= Threads;
    shared_.ends[1 + threadIdx.x] = taken ? used << 16 | u32(bounds.end - bounds.base) : ~0u;
    return __syncthreads_count(taken);
  }

  KS_FN Share find_share(u32 threads_used) const {
    const u32 thread = threadIdx.x;
    if (thread >= threads_used) return {};
    u32 segment = thread;
    if (shared_.ends[thread] >> 16 != thread) {
      segment = 0;
      KS_UNROLL
      for (int step = Threads / 2; step > 0; step /= 2) {
        if (shared_.ends[segment + step] < (thread + 1) << 16) segment += step;
      }
    }
    const u32 before = shared_.ends[segment], after = shared_.ends[segment + 1];
    return {u16(before), u16(after), int(thread - (before >> 16))};
  }

  KS_FN void sort_round(i64 base, int segments) {
    const u32 used = shared_.ends[segments];
    const int count = u16(used), thread = threadIdx.x, left = count - thread;
    const Coding& coding = job_.coding;

    const Key* keys = computed_once(static_cast<const Key*>(job_.keys) + base + thread);
    Key loaded[Items];
    KS_UNROLL
    for (int k = 0; k < Items; ++k) loaded[k] = k * Threads < left ? __ldg(keys + k * Threads) : 0;
    const Share share = find_share(used >> 16);
    bool ties = false;
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      const W code = encode(loaded[k], coding);
      ties |= may_tie(code, coding);
      shared_.codes[k * Threads + thread] = code;
    }

    if (__syncthreads_or(ties) || job_.sorted_values) {
      const int origin_zero = job_.positions_in_segment ? share.segment_begin : 0;
      TeamSort<W, Items, true>(shared_.codes, shared_.origins, share)
          .sort(origin_zero, [&](W code) { return canonical(code, coding); });
      const i64 position_zero = job_.positions_in_segment ? 0 : base;
      KS_ROLLED
      for (int k = thread; k < count; k += Threads) {
        const int origin = shared_.origins[k];
        move<Key>(job_, base + k, base + origin, position_zero + origin);
      }
    } else {
      TeamSort<W, Items, false>(shared_.codes, nullptr, share).sort(0, [](W code) { return code; });
      Key* sorted = computed_once(static_cast<Key*>(job_.sorted_keys) + base + thread);
      KS_UNROLL
      for (int k = 0; k < Items; ++k) {
        if (k * Threads >= left) break;
        sorted[k * Threads] = decode<Key>(shared_.codes[k * Threads + thread], coding);
      }
    }
  }

  KS_FN void list_long_segment(i64 begin, i64 length) {
    if (threadIdx.x == 0) {
      const u64 tiles = u64(length + job_.tile_keys - 1) / job_.tile_keys;
      const u64 before = atomicAdd(&job_.control->listed, 1ull << 32 | tiles);
      shared_.listed_as = before >> 32;
      if (before >> 32 < job_.most_long_segments) {
        job_.long_segments[before >> 32] = {begin, length, u32(before)};
      }
    }
    __syncthreads();
    // Only bad offsets overfill the list, and the block that finds them calls off the passes.
    if (shared_.listed_as >= job_.most_long_segments) return;
    u64* histogram = job_.histograms + u64(shared_.listed_as) * sizeof(Key) * RADIX;
    for (u32 k = threadIdx.x; k < sizeof(Key) * RADIX; k += Threads) histogram[k] = 0;
  }

  KS_FN void fail(i64 segment, i64 begin) const {
    if (threadIdx.x != 0) return;
    if (job_.control) job_.control->bad_offsets = 1;
    report_segment(job_, segment, begin);
  }

  const Job& job_;
  Shared& shared_;
};

}  // namespace ks::sort
