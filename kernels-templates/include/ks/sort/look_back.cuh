// Tells each tile where its keys of each digit go, by a chained scan over the segment's tiles.
#pragma once
#include "ks/block.cuh"
#include "ks/sort/job.cuh"

namespace ks::sort {

// One digit's chain. A state is one word, so it needs no fence: a count above a two-bit tag. The
// tags advance with each pass, so the last pass's totals read as "not yet" and nothing is cleared.
class Chain {
 public:
  KS_FN Chain(const Job& job, u32 tile)
      : states_(job.tile_states + threadIdx.x), tile_(tile), stale_(2 * job.pass % 4) {}

  KS_FN void publish_own(u64 count) const { state(tile_) = count << 2 | (stale_ + 1); }
  KS_FN void publish_total(u64 total) const { state(tile_) = total << 2 | (stale_ ^ 2); }

  // Returns the total up to the tile before, and publishes this one's, which has `own` more.
  KS_FN u64 look_back(u32 own, bool is_first) const {
    if (is_first) return (state(tile_) >> 2) - own;
    const u64 before = total_before();
    publish_total(before + own);
    return before;
  }

 private:
  // Tiles finish far more often than a load returns, so the nearest total is many tiles back, and
  // states are fetched in batches.
  KS_FN u64 total_before() const {
    constexpr int BATCH = abi::LOOK_BACK_TILES;
    u64 sum = 0;
    for (int nearest = tile_ - 1;; nearest -= BATCH) {
      u64 seen[BATCH];
      KS_UNROLL
      for (int k = 0; k < BATCH; ++k) seen[k] = state(greatest(0, nearest - k));
      KS_UNROLL
      for (int k = 0; k < BATCH; ++k) {
        while (seen[k] % 4 == stale_) {
          __nanosleep(abi::LOOK_BACK_POLL_NANOSECONDS);
          seen[k] = state(nearest - k);
        }
        sum += seen[k] >> 2;
        if (seen[k] % 2 == 0) return sum;
      }
    }
  }

  KS_FN volatile u64& state(u32 tile) const { return states_[u64(tile) * RADIX]; }

  u64* states_;
  u32 tile_, stale_;
};

}  // namespace ks::sort
