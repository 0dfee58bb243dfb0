// Hands out the tiles of the long segments, in order, so that a tile only ever waits for tiles that
// a running block holds.
#pragma once
#include "ks/block.cuh"
#include "ks/sort/job.cuh"

namespace ks::sort {

struct Tile {
  i64 segment_begin;
  i64 begin;  // In the segment.
  u32 index, segment;
  int count;        // Zero when there are no more tiles.
  int digit;        // The one that this pass sorts the segment by.
  int passes_left;  // After this one.
  bool is_plain;    // Full, and with no two codes that tie.
};

KS_FN u32 listed_tiles(const Job& job) {
  return __ldg(&job.control->bad_offsets) ? 0 : u32(__ldg(&job.control->listed));
}

// The next tile whose segment this pass has work for. One thread of a block calls it.
KS_FN Tile draw_tile(const Job& job, int capacity) {
  for (const u32 tiles = listed_tiles(job); tiles != 0;) {
    const u32 index = atomicAdd(&job.control->tickets[job.pass], 1u);
    if (index >= tiles) break;
    const u32 listed_as = __ldg(job.tile_segments + index);
    const LongSegment segment = job.long_segments[listed_as];
    // Equal keys still take one pass, which copies them.
    u32 digits = greatest(1u, segment.varying_digits);
    KS_ROLLED
    for (int done = 0; done < job.pass; ++done) digits &= digits - 1;
    if (digits == 0) continue;

    const i64 begin = i64(index - segment.first_tile) * job.tile_keys;
    const int count = least<i64>(segment.length - begin, job.tile_keys);
    const bool is_plain = count == capacity && !segment.has_ties;
    const int digit = __ffs(digits) - 1, passes_left = __popc(digits) - 1;
    return {segment.begin, begin, index, listed_as, count, digit, passes_left, is_plain};
  }
  return {};
}

}  // namespace ks::sort
