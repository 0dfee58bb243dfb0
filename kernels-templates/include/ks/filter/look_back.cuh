// Tells each tile how many elements the tiles before it kept, by a chained scan.
//
// A block waits only for blocks with lower indices, which the hardware starts first.
#pragma once
#include "ks/abi/tuning/filter.cuh"
#include "ks/block.cuh"

namespace ks::filter {

// A tile's state is one word, so it needs no fence: a count above one of these.
enum Tag : u64 { PENDING, OWN, TOTAL };

// A whole warp calls it. Each lane looks at one earlier tile.
KS_FN u64 kept_before(u64* states, u64 own) {
  const int lane = threadIdx.x % warp_threads, tile = blockIdx.x;
  const bool sends = lane == 0 && blockIdx.x + 1 < gridDim.x;
  if (sends) store_relaxed(states + tile, own << 2 | OWN);

  u64 sum = 0;
  u32 totals = 0;
  KS_ROLLED for (int other = tile - 1 - lane; totals == 0; other -= warp_threads) {
    u64 state = other < 0 ? u64(TOTAL) : load_relaxed(states + other);
    while (state == PENDING) {
      __nanosleep(abi::FILTER_POLL_NANOSECONDS);
      state = load_relaxed(states + other);
    }
    totals = __ballot_sync(all_lanes, state % 4 == TOTAL);
    if ((totals & ((1u << lane) - 1)) == 0) sum += state >> 2;
  }
  KS_UNROLL for (int distance = 1; distance < warp_threads; distance *= 2) {
    sum += __shfl_xor_sync(all_lanes, sum, distance);
  }
  if (sends) store_relaxed(states + tile, (sum + own) << 2 | TOTAL);
  return sum;
}

}  // namespace ks::filter
