// Segments as lanes. Elements and segments, merged in order, form a path, and each block takes the
// segments that start in an equal stretch of it, with teams to suit their lengths. A segment that is
// longer than a stretch goes to the crew of the blocks whose stretches start within it.
#pragma once
#include "ks/faults.cuh"
#include "ks/lane/rows.cuh"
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

  // Who takes a segment.
  enum Size { of_crew, of_block, of_warp, of_quad, of_thread, sizes };

  static KS_FN int size_of(i64 len, i64 stretch) {
    if (len >= stretch) return of_crew;
    return of_block + (len <= abi::SEGMENT_OF_WARP) + (len <= abi::SEGMENT_OF_QUAD) + (len <= abi::SEGMENT_OF_THREAD);
  }

  // Crews rely on the offsets to find each other, so the whole grid checks them first.
  static KS_FN bool offsets_are_valid(const typename K::Args& args, const abi::TeamPlan& plan, CrewOf<K>& crew) {
    int fault = 0;
    for (i64 k = i64(blockIdx.x) * threads + threadIdx.x; k <= plan.lanes; k += gridDim.x * threads) {
      fault |= !offset_is_valid(plan, k);
    }
    crew.part = blockIdx.x, crew.parts = crew.group = gridDim.x;
    // In the slots of second rounds, which no crew here has.
    crew.messages = reinterpret_cast<u64*>(plan.messages) + 2 * Widest<K>::message_words;
    const bool saw_it = fault;
    crew.meet(fault);
    if (saw_it) {
      i64 k = i64(blockIdx.x) * threads + threadIdx.x;
      while (offset_is_valid(plan, k)) k += gridDim.x * threads;
      report(K::faults(args), abi::FAULT_OFFSETS, 0, k);
    }
    return !fault;
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const abi::TeamPlan& teams = plan.teams;
    const i64 stretch = teams.part_len, segments = teams.lanes;
    const auto offset = [&](i64 k) KS_INLINE { return read_offset(teams.offsets, k); };
    const auto place = [&](i64 k) KS_INLINE { return offset(k) + k * abi::SEGMENT_WEIGHT; };
    const auto first_from = [&](i64 from) KS_INLINE {
      return warp_search(0, segments, [&](i64 k) KS_INLINE { return place(k) >= from; });
    };

    CrewOf<K> crew{block_log};
    const bool valid = offsets_are_valid(args, teams, crew);
    clear_outside<K>(args, plan, valid ? offset(0) : 0, valid ? offset(segments) : 0, i64(blockIdx.x) * threads + threadIdx.x, gridDim.x * threads);
    if (!valid) return;

    const i64 start = blockIdx.x * stretch, own_begin = first_from(start), own_end = first_from(start + stretch);
    const i64 around = own_begin - (place(own_begin) > start);
    const bool in_crew = around >= 0 && around < segments && place(around + 1) > start;
    u32 present = 0;
    for (i64 k = own_begin + threadIdx.x; k < own_end; k += threads) present |= 1 << size_of(offset(k + 1) - offset(k), stretch);

    const int lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
    KS_ROLLED for (int size = of_crew; size < sizes; ++size) {
      if (!__syncthreads_or(size == of_crew ? in_crew : present >> size & 1)) continue;
      crew.team_log = size <= of_block ? block_log : size == of_warp ? 5 : size == of_quad ? 2 : 0;
      crew.part = 0, crew.parts = crew.group = 1;
      if (size == of_crew) {
        const int first_block = int(divide_up(place(around), stretch));
        crew.part = blockIdx.x - first_block;
        crew.parts = crew.group = int(divide_up(place(around + 1), stretch)) - first_block;
        crew.messages = reinterpret_cast<u64*>(teams.messages) + first_block * (abi::MESSAGES_PER_TEAM * Widest<K>::message_words);
      }

      // Each warp looks at 32 segments, and deals those of this size to its teams.
      const i64 begin = size == of_crew ? around : own_begin, end = size == of_crew ? around + 1 : own_end;
      const int seen = size <= of_block ? lane : size == of_warp ? lane * warps + warp : threadIdx.x;
      KS_ROLLED for (i64 batch = begin; batch < end; batch += size <= of_block ? warp_threads : threads) {
        if (size == of_block && (batch - begin) % threads == 0) {
          const i64 ahead = batch + threadIdx.x;
          if (!__syncthreads_or(ahead < end && size_of(offset(ahead + 1) - offset(ahead), stretch) == size)) {
            batch += threads - warp_threads;
            continue;
          }
        }
        const i64 k = batch + seen;
        u32 waiting = __ballot_sync(all_lanes, k < end && size_of(offset(k + 1) - offset(k), stretch) == size);
        if (size > of_warp && waiting >> lane & 1 && offset(k) < teams.len) {
          for_lane_inputs<K>([&](auto input) KS_INLINE {
            if (args.data[input]) prefetch_line(args.data[input] + offset(k) * plan.operands[input].step);
          });
        }
        KS_ROLLED while (waiting) {
          u32 own = waiting & 1u << lane;
          if (size == of_thread) waiting = 0;
          else own = deal(waiting, size == of_quad ? lane / 4 : 0, size == of_quad ? warp_threads / 4 : 1);
          const int dealt = __shfl_sync(all_lanes, seen, __ffs(own) - 1);
          if (own) run_segment(args, plan, crew, batch + dealt);
        }
      }
    }
  }

  // Takes the lowest `teams` bits out of `waiting`, and returns number `team` of them, or zero.
  static KS_FN u32 deal(u32& waiting, int team, int teams) {
    u32 own = 0;
    KS_ROLLED for (int t = 0; t < teams; ++t, waiting &= waiting - 1) own = t == team ? waiting & -waiting : own;
    return own;
  }

  static KS_FN void run_segment(const typename K::Args& args, const Plan& plan, CrewOf<K>& crew, i64 segment) {
    const abi::TeamPlan& teams = plan.teams;
    const i64 begin = read_offset(teams.offsets, segment), len = read_offset(teams.offsets, segment + 1) - begin;
    Lane<K> lane = Lane<K>{args, plan, {}}.beside(segment);
    lane.origin = lane.along(begin);
    const i64 part_len = crew.parts > 1 ? divide_up<i64>(len, crew.parts * threads) * threads : len, first = crew.part * part_len;
    const i64 count = greatest<i64>(0, least(part_len, len - first));
    auto rows = [&]() KS_INLINE {
      if constexpr (PackWidth<K>::get(true) > 0) return PackedRows<K, true, true>(lane, 0, first, int(count));
      else return StridedRows<K>(lane, first, count);
    }();
    char* const scans = reinterpret_cast<char*>(teams.scans) + begin * Widest<K>::bytes;
    Team<K, decltype(rows)> team{crew, rows, len, part_len, scans, teams.scan_bytes};
    run_body<K>(args, team, lane.origin);
  }
};

}  // namespace ks::lane
