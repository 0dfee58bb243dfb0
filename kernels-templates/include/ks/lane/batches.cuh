// A warp's work on short segments. It stages a *batch* of them, and takes 32 in a round. It gives
// each to a thread, to four or to the whole warp, by its length beside the others'.
#pragma once
#include "ks/lane/short.cuh"

namespace ks::lane {

KS_FN void prefetch_offset(const abi::TeamPlan& plan, i64 k) {
  if (k <= plan.lanes) prefetch_line(reinterpret_cast<const char*>(plan.offsets.data) + k * plan.offsets.step);
}

template <class K>
struct Batches {
  static constexpr int thread_log = 0, quad_log = 2, warp_log = 5;

  const typename K::Args& args;
  const PlanOf<K>& plan;

  // Runs those of the segments `next..end` that fit a batch. Returns whether there are others.
  KS_FN bool run(i64 next, i64 end) const {
    const abi::TeamPlan& teams = plan.teams;
    const int thread = threadIdx.x % warp_threads;
    bool has_others = false;
    i64 base = read_offset(teams.offsets, next);
    KS_ROLLED while (next < end) {
      // The elements before the `k`th segment from here, and how many segments fit, in steps of `apart`.
      const auto reach = [&](int k) KS_INLINE { return read_offset(teams.offsets, least(next + k, end)) - base; };
      const auto fitting = [&](int apart) KS_INLINE {
        const int k = (thread + 1) * apart;
        return apart * __popc(__ballot_sync(all_lanes, (next + k <= end) & (reach(k) <= teams.batch)));
      };
      int segments = fitting(1);
      if (segments == 0) {
        has_others = true, base = read_offset(teams.offsets, ++next);
        continue;
      }
      if (segments == warp_threads && 2 * reach(segments) <= teams.batch) segments = fitting(abi::SEGMENT_BATCH_ROUNDS) & -warp_threads;
      Lane<K> lane{args, plan, {}};
      lane.origin = lane.along(base);
      ShortRows<K> batch{lane, {}, int(reach(segments))};
      prefetch(next + segments + warp_threads + thread, base + batch.count + thread * elements_apart);
      fetch(batch);
      KS_ROLLED for (int done = 0; done < segments; done += warp_threads) {
        const int from = int(reach(done + thread)), len = int(reach(done + thread + 1)) - from;
        run_staged(batch, next + done, base, least(segments - done, warp_threads), from, len);
      }
      store(batch);
      next += segments, base += batch.count;
    }
    return has_others;
  }

 private:
  static constexpr int elements_apart = 8;
  static constexpr bool can_pack = PackWidth<K>::get() > 0;

  // Has the cache fetch what the next batches start with.
  KS_FN void prefetch(i64 segment, i64 element) const {
    const abi::TeamPlan& teams = plan.teams;
    if (!teams.packed || element >= teams.len) return;
    prefetch_offset(teams, segment);
    for_lane_inputs<K>([&](auto input) KS_INLINE { prefetch_line(input.at(args, element * input.bytes)); });
  }

  // Also gives the batch its places.
  KS_FN void fetch(ShortRows<K>& batch) const {
    const int thread = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
    const bool in_runs = can_pack && plan.teams.packed;
    __syncwarp();
    for_lane_inputs<K>([&](auto input) KS_INLINE {
      int& shared = batch.places.of[input];
      shared = plan.operands[input].offset + warp * plan.operands[input].pitch;
      if (!in_runs) return;
      char* const global = args.data[input] + batch.lane.origin[input];
      fetch_run(global, shared, batch.count * input.bytes, thread, warp_threads);
      shared += phase(global);
    });
    batch.places.place_outputs(plan, warp);
    KS_ROLLED for (int k = thread; !in_runs && k < batch.count; k += warp_threads) {
      const auto values = batch.lane.read(batch.lane.along(k));
      for_lane_inputs<K>([&](auto input) KS_INLINE { batch.element(input, k) = values[input]; });
    }
    await_own_copies();
    __syncwarp();
  }

  KS_FN void store(const ShortRows<K>& batch) const {
    const int thread = threadIdx.x % warp_threads;
    __syncwarp();
    for_lane_outputs<K>([&](auto output) KS_INLINE {
      constexpr int bytes = decltype(output)::bytes;
      if constexpr (can_pack) {
        char* const global = args.data[output] + batch.lane.origin[output];
        if (plan.teams.packed) return store_run<bytes>(global, batch.places.of[output], batch.count * bytes, thread, warp_threads);
      }
      KS_ROLLED for (int k = thread; k < batch.count; k += warp_threads) {
        *output.at(args, batch.lane.along(k)[output]) = batch.element(output, k);
      }
    });
  }

  // The batch starts at element `base`, and this round at segment `first`. Thread `t` knows where in the batch
  // segment `first + t` starts, and its length.
  KS_FN void run_staged(const ShortRows<K>& batch, i64 first, i64 base, int segments, int from, int len) const {
    const int thread = threadIdx.x % warp_threads;
    const int elements = __shfl_sync(all_lanes, from + len, segments - 1) - __shfl_sync(all_lanes, from, 0);
    const int most_each = greatest(abi::SEGMENT_OF_THREAD, 2 * elements / warp_threads);
    u32 left = all_lanes >> (warp_threads - segments);
    int team_log = segments > 8 ? thread_log : segments > 2 ? quad_log : warp_log;
    KS_ROLLED for (; left; team_log = team_log == thread_log ? quad_log : warp_log) {
      u32 waiting = left & __ballot_sync(all_lanes, len <= most_each << team_log);
      left &= ~waiting;
      KS_ROLLED while (waiting) {
        u32 own = waiting & 1u << thread;
        if (team_log == thread_log) waiting = 0;
        else own = deal(waiting, thread >> team_log, warp_threads >> team_log);
        const int dealt = __ffs(own) - 1;
        const int start = __shfl_sync(all_lanes, from, dealt), count = __shfl_sync(all_lanes, len, dealt);
        if (!own) continue;

        ShortRows<K> rows{batch.lane.beside(first + dealt), batch.places, count};
        rows.lane.origin = rows.lane.along(start);
        for_lanes<K>([&](auto operand) KS_INLINE { rows.places.of[operand] += start * operand.bytes; });
        CrewOf<K> crew{team_log};
        char* const scans = reinterpret_cast<char*>(plan.teams.scans) + (base + start) * Widest<K>::bytes;
        Team<K, ShortRows<K>> team{crew, rows, count, count, scans, plan.teams.scan_bytes};
        run_body<K>(args, team, rows.lane.origin);
      }
    }
  }

  // Takes the lowest `teams` bits out of `waiting`, and returns number `team` of them, or zero.
  static KS_FN u32 deal(u32& waiting, int team, int teams) {
    u32 own = 0;
    KS_ROLLED for (int t = 0; t < teams && waiting; ++t, waiting &= waiting - 1) own = t == team ? waiting & -waiting : own;
    return own;
  }
};

}  // namespace ks::lane
