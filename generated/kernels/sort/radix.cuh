// One pass of a least-significant-digit radix sort over all the long segments, after Adinets and
// Merrill's Onesweep: each key is read once and written once.
//
// Blocks draw tiles from a counter, so a tile only ever waits for tiles that are running.
#pragma once
#include "histogram.cuh"
#include "look_back.cuh"

namespace ks::sort {

// `Value` is void where keys travel alone. `Count` holds four times the longest segment's length.
template <class Key, class Value, class Count, int Threads, int Items>
class RadixPass {
  using W = Word<Key>;
  static constexpr bool PAIRS = !std::is_void_v<Value>;
  using V = std::conditional_t<PAIRS, Value, u8>;
  static constexpr int WARPS = Threads / WARP, TILE = Threads * Items;
  static_assert(Threads >= RADIX);

 public:
  struct Shared {
    u32 cursors[WARPS][RADIX];  // Each warp's count of each digit, then its next place for one.
    Count shifts[RADIX];        // From a place in the tile to a place in the segment.
    Count segment_sums[RADIX / WARP];
    u32 tile_sums[RADIX / WARP];
    u32 ticket;
    int digit;
    Key codes[TILE];
    V values[PAIRS ? TILE : 1];
  };

  KS_FN RadixPass(const Job& job, Shared& shared) : job_(job), pass_(job.pass), shared_(shared) {}

  KS_FN void run() {
    const u32 tiles = listed_tiles(job_);
    if (tiles == 0) return;
    if (threadIdx.x == 0) shared_.ticket = draw_ticket();
    __syncthreads();
    while (shared_.ticket < tiles) {
      const Tile tile = describe(shared_.ticket);
      if (tile.passes_left < 0) {
        __syncthreads();
        if (threadIdx.x == 0) shared_.ticket = draw_ticket();
        __syncthreads();
      } else if (tile.is_plain) {
        sort_tile<true>(tile);
      } else {
        sort_tile<false>(tile);
      }
    }
  }

 private:
  struct Tile {
    u32 index, segment;
    i64 segment_begin;
    Count begin;  // In the segment.
    int count, digit;
    int passes_left;  // After this one. Negative if the segment is already sorted.
    bool is_plain;    // Full, and with no two codes that tie.
  };

  KS_FN u32 draw_ticket() const { return atomicAdd(&job_.control->tickets[pass_], 1u); }

  KS_FN Tile describe(u32 index) const {
    const u32 listed_as = __ldg(job_.tile_segments + index);
    const LongSegment segment = job_.long_segments[listed_as];
    const Count begin = Count(index - segment.first_tile) * TILE;
    const int count = lesser<Count>(segment.length - begin, TILE);
    // Equal keys still take one pass, which copies them.
    u32 digits = greater(segment.varying_digits, 1u);
    for (int done = 0; done < pass_; ++done) digits &= digits - 1;
    return {index, listed_as,         segment.begin,      begin,
            count, __ffs(digits) - 1, __popc(digits) - 1, count == TILE && !segment.has_ties};
  }

  template <bool Plain>
  KS_FN u32 digit(W code, int which) const {
    return digit_of(Plain ? code : canonical(code, job_.coding), which);
  }

  template <bool Plain>
  KS_FN void sort_tile(const Tile& tile) {
    const int thread = threadIdx.x, lane = thread % WARP;
    // The shuffle shows the compiler that branches on `warp` do not diverge.
    const int warp = __shfl_sync(ALL_LANES, thread / WARP, 0);
    const int first = warp * WARP * Items + lane;
    const auto exists = [&](int k) KS_INLINE { return Plain || k * WARP < tile.count - first; };
    const auto is_past_end = [&](int k) KS_INLINE {
      return !Plain && k % 4 == 0 && (warp * Items + k) * WARP >= tile.count;
    };
    const int source = ~tile.passes_left & 1;
    const i64 at = tile.segment_begin + tile.begin + first;

    W codes[Items];
    const Key* keys = computed_once(static_cast<const Key*>(pass_ == 0 ? job_.keys : job_.key_buffers[source]) + at);
    // Padding sorts after every key. It is counted too, but no tile follows a partial one.
    const Key padding = pass_ == 0 ? decode<Key>(~W(0), job_.coding) : ~Key(0);
    KS_UNROLL
    for (int k = 0; k < Items; ++k) codes[k] = exists(k) ? __ldg(keys + k * WARP) : padding;

    u32* cursors = shared_.cursors[warp];
    KS_UNROLL
    for (int k = 0; k < RADIX; k += WARP) cursors[k + lane] = 0;
    __syncwarp();
    if (pass_ == 0) {
      KS_UNROLL
      for (int k = 0; k < Items; ++k) codes[k] = encode(Key(codes[k]), job_.coding);
    }
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      if (is_past_end(k)) break;
      atomicAdd(&cursors[digit<Plain>(codes[k], tile.digit)], 1u);
    }
    if (thread == 0) shared_.digit = tile.digit;
    __syncthreads();

    V values[Items];
    if constexpr (PAIRS) {
      const void* from = pass_ == 0 ? job_.values : job_.value_buffers[source];
      const V position = job_.positions_in_segment ? at - tile.segment_begin : at;
      const V* mine = computed_once(static_cast<const V*>(from) + at);
      KS_UNROLL
      for (int k = 0; k < Items; ++k) {
        values[k] = from && exists(k) ? __ldg(mine + k * WARP) : position + k * WARP;
      }
    }

    // From here to the look-back, thread d also looks after digit d.
    const bool owns_digit = Threads == RADIX || thread < RADIX;
    const Chain<Count> chain(job_, tile.index, pass_);
    u32 count = 0;
    if (owns_digit) {
      KS_UNROLL
      for (int w = 0; w < WARPS; ++w) count += shared_.cursors[w][thread];
    }
    Count before = 0;
    if (tile.begin == 0) {
      const u64* histogram = job_.histograms + (u64(tile.segment) * sizeof(Key) + tile.digit) * RADIX;
      const Count in_segment = owns_digit ? histogram[thread] : 0;
      before = inclusive_sum(in_segment, shared_.segment_sums) - in_segment;
      if (owns_digit) chain.publish_total(before + count);
    } else if (owns_digit) {
      chain.publish_own(count);
    }
    const u32 place = inclusive_sum(count, shared_.tile_sums) - count;
    if (owns_digit) {
      u32 cursor = place;
      KS_UNROLL
      for (int w = 0; w < WARPS; ++w) {
        const u32 in_warp = shared_.cursors[w][thread];
        shared_.cursors[w][thread] = cursor;
        cursor += in_warp;
      }
    }
    __syncthreads();

    // Read back, or the compiler keeps every key's digit from above, at a register each.
    const int which = shared_.digit;
    const u32 ones = ~which >> 31;
    const u32 lower_lanes = (1u << lane) - 1;
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      if (is_past_end(k)) break;
      const u32 d = digit<Plain>(codes[k], which);
      const u32 peers = lanes_with_same(d, ones);
      const u32 to = cursors[d] + __popc(peers & lower_lanes);
      __syncwarp();
      if ((peers & ~lower_lanes << 1) == 0) cursors[d] = to + 1;
      __syncwarp();
      shared_.codes[to] = codes[k];
      if constexpr (PAIRS) shared_.values[to] = values[k];
    }

    u32 ticket;
    if (thread == Threads - 1) ticket = draw_ticket();
    if (owns_digit) {
      if (tile.begin != 0) {
        before = chain.look_back();
        chain.publish_total(before + count);
      }
      shared_.shifts[thread] = before - place;
    }
    if (thread == Threads - 1) shared_.ticket = ticket;
    __syncthreads();

    if (tile.passes_left == 0) {
      write_tile<Plain, true>(tile);
    } else {
      write_tile<Plain, false>(tile);
    }
  }

  template <bool Plain, bool Last>
  KS_FN void write_tile(const Tile& tile) const {
    const int target = tile.passes_left & 1;
    Key* keys = computed_once(static_cast<Key*>(job_.key_buffers[target]) + tile.segment_begin);
    V* values = computed_once(static_cast<V*>(job_.value_buffers[target]) + tile.segment_begin);
    i64* positions = computed_once(static_cast<i64*>(job_.sorted_values) + tile.segment_begin);
    const auto write = [&](int place) KS_INLINE {
      const W code = shared_.codes[place];
      const Count to = shared_.shifts[digit<Plain>(code, tile.digit)] + place;
      if (!Last) {
        keys[to] = code;
      } else if (!PAIRS || job_.sorted_keys) {
        keys[to] = decode<Key>(code, job_.coding);
      }
      if constexpr (PAIRS) {
        if (Last && !job_.values) {
          positions[to] = shared_.values[place];
        } else {
          values[to] = shared_.values[place];
        }
      }
    };
    if constexpr (Plain) {
      KS_UNROLL
      for (int k = 0; k < Items; ++k) write(k * Threads + threadIdx.x);
    } else {
#pragma unroll 2
      for (int place = threadIdx.x; place < tile.count; place += Threads) write(place);
    }
  }

  const Job& job_;
  int pass_;
  Shared& shared_;
};

}  // namespace ks::sort
