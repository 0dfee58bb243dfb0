// Lane kernels on the host. A task is a lane or a segment, and a team is one thread.
#pragma once
#include "ks/faults.cuh"
#include "ks/lane/body.cuh"

namespace ks::host {

template <class K>
struct LaneTeam {
  static constexpr int N = operand_count<K> + 1;
  // Unordered folds keep this many totals, which the compiler can vectorise, for a leaf's elements.
  static constexpr int width = 16, leaf = 32 * width;
  using Plan = abi::LanesPlan<Loops<N>>;
  using Cursor = lane::Cursor<K>;

  const typename K::Args& args;
  const Plan& plan;
  // Whether every lane operand is a contiguous array.
  bool is_dense;
  i64 origin[N], length;
  char* scans;

  KS_FN u64 len() const { return length; }
  KS_FN bool leads() const { return true; }
  KS_FN void meet() const {}

  // Moves `offsets` to `position` in dimensions `from..to`.
  KS_FN void locate(i64 (&offsets)[N], int from, int to, i64 position) const {
    for (int d = from; d < to; ++d) {
      const i64 extent = plan.nest.space.dims[d].extent, coordinate = d == to - 1 ? position : position % extent;
      for (int j = 0; j < N; ++j) offsets[j] += coordinate * plan.nest.strides[j].step[d];
      if (d < to - 1) position /= extent;
    }
  }

  template <bool Dense, class Tag>
  KS_FN i64 offset(Tag operand, i64 k) const {
    if constexpr (Dense) return origin[operand] + k * operand.bytes;
    if (plan.teams.lane_rank <= 1) return origin[operand] + k * plan.operands[operand].step;
    i64 offsets[N] = {};
    locate(offsets, 0, plan.teams.lane_rank, k);
    return origin[operand] + offsets[operand];
  }

  template <bool Dense = false>
  KS_FN Cursor at(u64 k) const {
    Cursor cursor;
    cursor.index = k;
    lane::for_lane_inputs<K>([&](auto input) KS_INLINE {
      const i64 bytes = offset<Dense>(input, k);
      cursor.values[input] = Dense ? *input.at(args, bytes) : read_input<K>(args, input, bytes);
    });
    return cursor;
  }

  // Leaves are combined in pairs, like the carries of a counter, so that errors grow slowly.
  template <class A, class Map, class Op, class Fault = lane::NoFault>
  KS_FN A fold(A identity, Map map, Op op, Fault&& fault = {}) const {
    A levels[64];
    int depth = 0;
    for (i64 begin = 0; begin < length && !fault; begin += leaf) {
      const i64 end = least(length, begin + leaf);
      A total = identity;
      i64 k = begin;
      if (is_dense && end - begin >= width) {
        A totals[width];
        for (A& it : totals) it = identity;
        for (; k + width <= end; k += width) {
          KS_ROLLED for (int w = 0; w < width; ++w) add(totals[w], at<true>(k + w), map, op, fault);
        }
        for (int w = 0; w < width && !fault; ++w) total = op(total, totals[w]);
      }
      for (; k < end; ++k) add(total, at(k), map, op, fault);
      for (i64 carry = begin / leaf; carry & 1 && !fault; carry >>= 1) total = op(levels[--depth], total);
      levels[depth++] = total;
    }
    A total = depth > 0 ? levels[--depth] : identity;
    while (depth > 0 && !fault) total = op(levels[--depth], total);
    return total;
  }

  template <class A, class Map, class Op, class Fault = lane::NoFault>
  KS_FN A fold_ordered(A total, Map map, Op op, Fault&& fault = {}) const {
    for (i64 k = 0; k < length; ++k) add(total, at(k), map, op, fault);
    return total;
  }

  template <class A, int Slot, class Map, class Op, class Fault = lane::NoFault>
  KS_FN const A* scan(Map map, Op op, Fault&& fault = {}) const {
    A* const prefixes = reinterpret_cast<A*>(scans + Slot * plan.teams.scan_bytes);
    for (i64 k = 0; k < length && !fault; ++k) {
      const A value = map(at(k));
      if (!fault) prefixes[k] = k == 0 ? value : op(prefixes[k - 1], value);
    }
    return prefixes;
  }

  template <class Write, class Fault = lane::NoFault>
  KS_FN void store(Write write, Fault&& fault = {}) const {
    is_dense ? store_as<true>(write, fault) : store_as<false>(write, fault);
  }

 private:
  template <class A, class Map, class Op, class Fault>
  static KS_FN void add(A& total, const Cursor& cursor, Map& map, Op& op, Fault& fault) {
    if (fault) return;
    const A value = map(cursor);
    if (!fault) total = op(total, value);
  }

  template <bool Dense, class Write, class Fault>
  KS_FN void store_as(Write& write, Fault& fault) const {
    for (i64 k = 0; k < length && !fault; ++k) {
      typename K::Outputs::Values results = {};
      write(at<Dense>(k), results);
      lane::for_lane_outputs<K>([&](auto output) KS_INLINE { *output.at(args, offset<Dense>(output, k)) = results[output]; });
    }
  }
};

// Leaves a word that says whether the segments may run.
template <class K, class Plan>
KS_FN void check_offsets(const typename K::Args& args, const Plan& plan) {
  const abi::TeamPlan& teams = plan.teams;
  i64 k = 0;
  while (k <= teams.lanes && lane::offset_is_valid(teams, k)) ++k;
  const bool valid = *reinterpret_cast<u64*>(teams.messages) = k > teams.lanes;
  if (!valid) report(K::faults(args), abi::FAULT_OFFSETS, 0, k);
  const auto offset = [&](i64 k) KS_INLINE { return valid ? lane::read_offset(teams.offsets, k) : 0; };
  lane::clear_outside<K>(args, plan, offset(0), offset(teams.lanes), 0, 1);
}

template <class K, bool Segmented = false>
KS_FN void lanes(u32 schedule, const typename K::Args& shared_args, const void* untyped_plan, i64 begin, i64 end) {
  using Team = LaneTeam<K>;
  const auto& plan = *static_cast<const typename Team::Plan*>(untyped_plan);
  const abi::TeamPlan& teams = plan.teams;
  // A copy, so that the compiler knows that the body's stores leave it alone.
  const typename K::Args args = shared_args;
  if constexpr (Segmented) {
    if (schedule == abi::HOST_CHECK_OFFSETS) return check_offsets<K>(args, plan);
    if (!*reinterpret_cast<const u64*>(teams.messages)) return;
  }

  bool is_dense = teams.lane_rank <= 1;
  lane::for_lanes<K>([&](auto operand) KS_INLINE { is_dense &= plan.operands[operand].step == operand.bytes; });
  for (i64 number = begin; number < end; ++number) {
    Team team{args, plan, is_dense, {}, teams.len, reinterpret_cast<char*>(teams.scans)};
    if constexpr (Segmented) {
      const i64 first = lane::read_offset(teams.offsets, number);
      team.length = lane::read_offset(teams.offsets, number + 1) - first;
      team.scans += first * lane::Widest<K>::bytes;
      for (int j = 0; j < Team::N; ++j) team.origin[j] = number * plan.operands[j].lane_step + first * plan.operands[j].step;
    } else {
      team.scans += begin / teams.part_len * K::scans * teams.scan_bytes;
      team.locate(team.origin, teams.lane_rank, plan.nest.space.rank, number);
    }
    lane::run_body<K>(args, team, team.origin);
  }
}

template <class K>
KS_FN void segments(u32 schedule, const typename K::Args& args, const void* plan, i64 begin, i64 end) {
  lanes<K, true>(schedule, args, plan, begin, end);
}

}  // namespace ks::host
