// One pass of a least-significant-digit radix sort over all the long segments, after Adinets and
// Merrill's Onesweep: each key is read once and written once.
//
// A block counts a tile's digits, ranks its keys into shared memory, and writes them out. Between
// ranking one tile and writing it, the block counts the next. Counts are thus published a whole
// round before other tiles need them, and one slow block does not hold up all that follow.
#pragma once
#include "ks/sort/look_back.cuh"
#include "ks/sort/tiles.cuh"

namespace ks::sort {

// `Value` is void where keys travel alone.
template <class Key, class Value, int Threads, int Items>
class RadixPass {
  using W = Word<Key>;
  static constexpr bool PAIRS = !std::is_void_v<Value>;
  using V = std::conditional_t<PAIRS, Value, u8>;
  static constexpr int WARPS = Threads / warp_threads, TILE = Threads * Items;
  static constexpr int BATCH = abi::RADIX_BATCH;
  static_assert(Threads >= RADIX && Items % BATCH == 0);

 public:
  struct Shared {
    u32 cursors[WARPS][RADIX];  // Each warp's count of each digit, then its next place for one.
    u64 shifts[RADIX];          // From a place in the tile to a place in the segment.
    u64 segment_sums[RADIX / warp_threads];
    u32 tile_sums[RADIX / warp_threads];
    Tile tiles[3];  // The one ranked, the one counted and the next, in rotation.
  };

  // Apart from the rest, since with it a block needs more than static shared memory may be.
  struct Ranked {
    Key codes[TILE];
    V values[TILE];  // Only there with pairs.
  };

  KS_FN RadixPass(const Job& job, Shared& shared, Ranked& ranked)
      : job_(job), shared_(shared), ranked_(ranked), warp_(uniform(threadIdx.x / warp_threads)) {}

  KS_FN void run() {
    const bool draws = threadIdx.x == Threads - 1;
    // Thread d also looks after digit d.
    const bool owns_digit = threadIdx.x < RADIX;
    if (draws) shared_.tiles[0] = draw_tile(job_, TILE), shared_.tiles[2].count = 0;
    __syncthreads();
    if (shared_.tiles[0].count == 0) return;
    load(shared_.tiles[0]);

    u32 ranked_count = 0, ranked_place = 0;
    for (int now = 0, before = 2, after = 1;; before = now, now = after, after = 3 - now - before) {
      const Tile &tile = shared_.tiles[now], &ranked = shared_.tiles[before];
      Tile& next = shared_.tiles[after];
      if (tile.count != 0) tile.is_plain ? count_digits<true>(tile) : count_digits<false>(tile);
      __syncthreads();

      const u32 count = tile.count != 0 ? publish(tile, owns_digit) : 0;
      if (draws && tile.count != 0) next = draw_tile(job_, TILE);
      if (owns_digit && ranked.count != 0) {
        const u64 earlier = chain(ranked).look_back(ranked_count, ranked.begin == 0);
        shared_.shifts[threadIdx.x] = earlier - ranked_place;
      }
      ranked_count = count;
      ranked_place = inclusive_sum(count, shared_.tile_sums) - count;
      if (owns_digit) set_cursors(ranked_place);

      if (ranked.count != 0) write(ranked);
      if (tile.count == 0) return;
      __syncthreads();

      tile.is_plain ? rank<true>(tile) : rank<false>(tile);
      load(next);
    }
  }

 private:
  KS_FN Chain chain(const Tile& tile) const { return {job_, tile.index}; }

  template <bool Plain>
  KS_FN u32 digit(W code, int which) const {
    return digit_of(Plain ? code : canonical(code, job_.coding), which);
  }

  // The keys that each thread holds. All warps share a small tile.
  static KS_FN int items_of(const Tile& tile) {
    return u32(tile.count + BATCH * Threads - 1) / (BATCH * Threads) * BATCH;
  }

  // A warp holds a run of the tile, a key to each lane in turn.
  KS_FN int first_place(const Tile& tile) const {
    return warp_ * items_of(tile) * warp_threads + threadIdx.x % warp_threads;
  }

  template <class T>
  KS_FN const T* source(const Tile& tile, const void* input, void* const* buffers) const {
    const void* array = job_.pass == 0 ? input : buffers[~tile.passes_left & 1];
    const i64 first = tile.segment_begin + tile.begin + first_place(tile);
    return computed_once(static_cast<const T*>(array) + first);
  }

  KS_FN bool loads_values() const { return PAIRS && (job_.values || job_.pass != 0); }

  KS_FN void load(const Tile& tile) {
    const int left = least(tile.count - first_place(tile), items_of(tile) * warp_threads);
    // Padding sorts after every key. It is counted too, but only a segment's last tile has any.
    const Key padding = job_.pass == 0 ? decode<Key>(~W(0), job_.coding) : ~Key(0);
    const Key* keys = source<Key>(tile, job_.keys, job_.key_buffers);
    const V* values = source<V>(tile, job_.values, job_.value_buffers);
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      codes_[k] = k * warp_threads < left ? __ldg(keys + k * warp_threads) : padding;
      values_[k] = k * warp_threads < left && loads_values() ? __ldg(values + k * warp_threads) : 0;
    }
  }

  template <bool Plain>
  KS_FN void count_digits(const Tile& tile) {
    const int which = tile.digit, items = uniform(items_of(tile));
    u32* counts = shared_.cursors[warp_];
    KS_UNROLL
    for (int k = 0; k < RADIX; k += warp_threads) counts[k + threadIdx.x % warp_threads] = 0;
    __syncwarp();
    if (job_.pass == 0) {
      const i64 position_zero = job_.positions_in_segment ? 0 : tile.segment_begin;
      const V position = position_zero + tile.begin + first_place(tile);
      KS_UNROLL
      for (int k = 0; k < Items; ++k) {
        codes_[k] = encode(Key(codes_[k]), job_.coding);
        if (!loads_values()) values_[k] = position + k * warp_threads;
      }
    }
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      if (!Plain && k % BATCH == 0 && k >= items) break;
      atomicAdd(&counts[digit<Plain>(codes_[k], which)], 1u);
    }
  }

  // Returns how many of the tile's keys have this thread's digit.
  KS_FN u32 publish(const Tile& tile, bool owns_digit) {
    u32 count = 0;
    if (owns_digit) {
      KS_UNROLL
      for (int w = 0; w < WARPS; ++w) count += shared_.cursors[w][threadIdx.x];
    }
    if (tile.begin == 0) {
      // A segment's first tile starts each chain at the number of keys with lower digits.
      const u64 histogram = u64(tile.segment) * sizeof(Key) + tile.digit;
      const u64 in_segment = owns_digit ? job_.histograms[histogram * RADIX + threadIdx.x] : 0;
      const u64 lower = inclusive_sum(in_segment, shared_.segment_sums) - in_segment;
      if (owns_digit) chain(tile).publish_total(lower + count);
    } else if (owns_digit) {
      chain(tile).publish_own(count);
    }
    return count;
  }

  KS_FN void set_cursors(u32 place) {
    KS_UNROLL
    for (int w = 0; w < WARPS; ++w) {
      const u32 in_warp = shared_.cursors[w][threadIdx.x];
      shared_.cursors[w][threadIdx.x] = place;
      place += in_warp;
    }
  }

  // Moves the keys to shared memory, in order of digit.
  template <bool Plain>
  KS_FN void rank(const Tile& tile) {
    const int which = tile.digit, items = uniform(items_of(tile));
    const u32 ones = ~which >> 31;  // As `which` is never negative.
    const u32 lower_lanes = (1u << threadIdx.x % warp_threads) - 1;
    u32* cursors = shared_.cursors[warp_];
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      if (!Plain && k % BATCH == 0 && k >= items) break;
      const u32 d = digit<Plain>(codes_[k], which), peers = lanes_with_same(d, ones);
      const u32 place = cursors[d] + __popc(peers & lower_lanes);
      __syncwarp();
      // The highest of the peers moves the cursor past them all.
      if ((peers & ~lower_lanes << 1) == 0) cursors[d] = place + 1;
      __syncwarp();
      ranked_.codes[place] = codes_[k];
      if constexpr (PAIRS) ranked_.values[place] = values_[k];
    }
  }

  KS_FN void write(const Tile& tile) const {
    if (tile.passes_left == 0) {
      tile.is_plain ? write<true, true>(tile) : write<false, true>(tile);
    } else {
      tile.is_plain ? write<true, false>(tile) : write<false, false>(tile);
    }
  }

  template <bool Plain, bool Last>
  KS_FN void write(const Tile& tile) const {
    const int target = tile.passes_left & 1, which = tile.digit, count = Plain ? TILE : tile.count;
    Key* keys = computed_once(static_cast<Key*>(job_.key_buffers[target]) + tile.segment_begin);
    V* values = computed_once(static_cast<V*>(job_.value_buffers[target]) + tile.segment_begin);
    i64* positions = computed_once(static_cast<i64*>(job_.sorted_values) + tile.segment_begin);
    const bool writes_keys = !Last || !PAIRS || job_.sorted_keys, widens = Last && !job_.values;
    KS_ROLLED
    for (int first = threadIdx.x; first < count; first += BATCH * Threads) {
      W code[BATCH];
      V value[BATCH];
      u64 to[BATCH];
      KS_UNROLL
      for (int k = 0; k < BATCH; ++k) {
        const int place = first + k * Threads;
        code[k] = ranked_.codes[place], value[k] = PAIRS ? ranked_.values[place] : 0;
        to[k] = shared_.shifts[digit<Plain>(code[k], which)] + u32(first);
      }
      KS_UNROLL
      for (int k = 0; k < BATCH; ++k) {
        const bool exists = Plain || first + k * Threads < count;
        const u64 at = to[k] + k * Threads;
        if (exists && writes_keys) keys[at] = Last ? decode<Key>(code[k], job_.coding) : code[k];
        if (PAIRS && exists && widens) positions[at] = value[k];
        if (PAIRS && exists && !widens) values[at] = value[k];
      }
    }
  }

  const Job& job_;
  Shared& shared_;
  Ranked& ranked_;
  int warp_;
  W codes_[Items];
  V values_[Items];
};

}  // namespace ks::sort
