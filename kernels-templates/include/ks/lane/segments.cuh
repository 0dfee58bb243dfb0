// Segments as lanes. Elements and segments, merged in order, form a path, and each block takes the
// segments that start in an equal stretch of it: the short ones by warps, and the others as one team.
// One that is longer than a stretch goes to the crew of the blocks whose stretches start within it.
#pragma once
#include "ks/faults.cuh"
#include "ks/lane/batches.cuh"
#include "ks/lane/strided.cuh"

namespace ks::lane {

template <class K>
struct Segments {
  static constexpr int threads = abi::LANE_THREADS;
  static constexpr int resident_blocks = abi::LANE_MAX_THREADS / threads;
  static constexpr int warps = threads / warp_threads;
  static constexpr int block_log = 8;
  static_assert(1 << block_log == threads);
  using Plan = PlanOf<K>;

  // Crews rely on the offsets to find each other, so the whole grid checks them first.
  static KS_FN bool offsets_are_valid(const typename K::Args& args, const abi::TeamPlan& plan, CrewOf<K>& crew) {
    int fault = 0;
    constexpr int U = 4;
    const i64 step = i64(gridDim.x) * threads;
    KS_ROLLED for (i64 k = i64(blockIdx.x) * threads + threadIdx.x; k <= plan.lanes; k += U * step) {
      // Neighbours share a sector, so between them they ask for the whole of the next turn but one.
      prefetch_offset(plan, k + (2 * U + threadIdx.x % U) * step);
      KS_UNROLL for (int u = 0; u < U; ++u) fault |= !offset_is_valid(plan, k + u * step <= plan.lanes ? k + u * step : k);
    }
    crew.part = blockIdx.x, crew.parts = crew.group = gridDim.x;
    // In the slots of second rounds, which no crew here has.
    crew.messages = reinterpret_cast<u64*>(plan.messages) + 2 * Widest<K>::message_words;
    const bool saw_it = fault;
    crew.meet(fault);
    if (saw_it) {
      i64 k = i64(blockIdx.x) * threads + threadIdx.x;
      while (offset_is_valid(plan, k)) k += step;
      report(K::faults(args), abi::FAULT_OFFSETS, 0, k);
    }
    return !fault;
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const abi::TeamPlan& teams = plan.teams;
    const i64 stretch = teams.part_len, segments = teams.lanes;
    const auto offset = [&](i64 k) KS_INLINE { return read_offset(teams.offsets, k); };
    const auto place = [&](i64 k) KS_INLINE { return offset(k) + k * abi::SEGMENT_WEIGHT; };
    const auto first_from = [&](i64 from, i64 begin, i64 end) KS_INLINE {
      return warp_search(begin, end, [&](i64 k) KS_INLINE { return place(k) >= from; });
    };

    CrewOf<K> crew{block_log};
    const bool valid = offsets_are_valid(args, teams, crew);
    clear_outside<K>(args, plan, valid ? offset(0) : 0, valid ? offset(segments) : 0, i64(blockIdx.x) * threads + threadIdx.x, gridDim.x * threads);
    if (!valid) return;

    const i64 start = blockIdx.x * stretch, own_begin = first_from(start, 0, segments);
    const i64 around = own_begin - (place(own_begin) > start);
    // Two turns of one loop, so that the body is compiled once. Crews go first, to start together.
    KS_ROLLED for (int turn = 0; turn < 2; ++turn) {
      i64 k = around, end = around;
      if (turn == 0) {
        if (around < 0 || around >= segments || place(around + 1) <= start) continue;
        if (offset(around + 1) - offset(around) < greatest<i64>(stretch, teams.batch + 1)) continue;
        const int first_block = int(divide_up(place(around), stretch)), blocks = int(divide_up(place(around + 1), stretch)) - first_block;
        // A large crew can spare its last block, which has other segments to start on.
        crew.part = blockIdx.x - first_block, crew.parts = crew.group = blocks - (blocks > abi::SEGMENT_SMALL_CREW);
        if (crew.part == crew.parts) continue;
        crew.messages = reinterpret_cast<u64*>(teams.messages) + first_block * (abi::MESSAGES_PER_TEAM * Widest<K>::message_words);
        ++end;
      } else {
        crew.part = 0, crew.parts = crew.group = 1;
        end = first_from(start + stretch, own_begin, least(segments, own_begin + stretch / abi::SEGMENT_WEIGHT + 1));
        const auto first_of = [&](int warp) KS_INLINE { return first_from(start + warp * stretch / warps, own_begin, end); };
        const int warp = threadIdx.x / warp_threads;
        k = __syncthreads_or(Batches<K>{args, plan}.run(first_of(warp), first_of(warp + 1))) ? own_begin : end;
      }
      KS_ROLLED for (; turn == 0 ? k < end : find_for_block(teams, k, end); ++k) run_segment(args, plan, crew, k);
    }
  }

  // Moves `k` on to a segment before `end` that is neither a warp's nor a crew's, if there is one.
  static KS_FN bool find_for_block(const abi::TeamPlan& teams, i64& k, i64 end) {
    const auto suits = [&](i64 segment) KS_INLINE {
      const i64 len = segment < end ? read_offset(teams.offsets, segment + 1) - read_offset(teams.offsets, segment) : 0;
      return len > teams.batch && len < teams.part_len;
    };
    KS_ROLLED while (k < end) {
      if (const u32 found = __ballot_sync(all_lanes, suits(k + threadIdx.x % warp_threads))) return k += __ffs(found) - 1, true;
      KS_ROLLED for (k += warp_threads; k < end && !__syncthreads_or(suits(k + threadIdx.x));) k += threads;
    }
    return false;
  }

  static KS_FN void run_segment(const typename K::Args& args, const Plan& plan, CrewOf<K>& crew, i64 segment) {
    const abi::TeamPlan& teams = plan.teams;
    const i64 begin = read_offset(teams.offsets, segment), len = read_offset(teams.offsets, segment + 1) - begin;
    Lane<K> lane = Lane<K>{args, plan, {}}.beside(segment);
    lane.origin = lane.along(begin);
    const i64 part_len = crew.parts > 1 ? divide_up<i64>(len, crew.parts * threads) * threads : len, first = crew.part * part_len;
    const i64 count = greatest<i64>(0, least(part_len, len - first));
    auto rows = [&]() KS_INLINE {
      if constexpr (PackWidth<K>::get(true) > 0) return PackedRows<K, true, Placing::unseen>(lane, {}, first, int(count));
      else return StridedRows<K>{lane, first, count};
    }();
    char* const scans = reinterpret_cast<char*>(teams.scans) + begin * Widest<K>::bytes;
    Team<K, decltype(rows)> team{crew, rows, len, part_len, scans, teams.scan_bytes};
    run_body<K>(args, team, lane.origin);
  }
};

}  // namespace ks::lane
