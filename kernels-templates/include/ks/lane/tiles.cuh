// Where a lane lies in global memory, and which lanes and parts a team takes.
#pragma once
#include "ks/lane/team.cuh"
#include "ks/space.cuh"

namespace ks::lane {

template <class K>
using PlanOf = abi::LanesPlan<Nest<operand_count<K> + 1>>;
template <class K>
using OffsetsOf = typename Nest<operand_count<K> + 1>::Offsets;

// Where in shared memory each staged operand has a lane's first element.
template <class K>
struct Places {
  int of[operand_count<K>];

  KS_FN Places beside(const PlanOf<K>& plan, int rows) const {
    Places other = *this;
    for_lanes<K>([&](auto operand) KS_INLINE { other.of[operand] += rows * plan.operands[operand].pitch; });
    return other;
  }

  // Follows the inputs, since a result may take the place of one.
  KS_FN void place_outputs(const PlanOf<K>& plan, int row = 0) {
    for_lane_outputs<K>([&](auto output) KS_INLINE {
      const abi::LaneOperand& place = plan.operands[output];
      of[output] = place.offset + row * place.pitch;
      for_lane_inputs<K>([&](auto input) KS_INLINE {
        if (plan.operands[input].offset == place.offset) of[output] = of[input];
      });
    });
  }
};

// A whole lane, of any layout.
template <class K>
struct Lane {
  const typename K::Args& args;
  const PlanOf<K>& plan;
  OffsetsOf<K> origin;

  // Element `k` of a lane that has one dimension.
  KS_FN OffsetsOf<K> along(i64 k) const {
    OffsetsOf<K> offsets = origin;
    for_lanes<K>([&](auto operand) KS_INLINE { offsets[operand] += k * plan.operands[operand].step; });
    return offsets;
  }

  KS_FN OffsetsOf<K> locate(i64 k) const {
    return plan.teams.lane_rank > 1 ? plan.nest.locate(0, plan.teams.lane_rank, k, origin) : along(k);
  }

  KS_FN typename K::Inputs::Values read(const OffsetsOf<K>& offsets) const {
    typename K::Inputs::Values values;
    for_lane_inputs<K>([&](auto input) KS_INLINE { values[input] = read_input<K>(args, input, offsets[input]); });
    return values;
  }

  KS_FN typename K::Inputs::Values read(i64 k) const { return read(locate(k)); }

  KS_FN void write(const OffsetsOf<K>& offsets, const typename K::Outputs::Values& values) const {
    for_lane_outputs<K>([&](auto output) KS_INLINE { *output.at(args, offsets[output]) = values[output]; });
  }

  // The lane that is `lanes` further along the first kept dimension.
  KS_FN Lane beside(i64 lanes) const {
    Lane other = *this;
    KS_UNROLL for (int j = 0; j <= operand_count<K>; ++j) other.origin[j] += lanes * plan.operands[j].lane_step;
    return other;
  }
};

// A team's seat in the grid, whose first dimension takes tiles in turn and whose second takes parts.
template <class K>
struct Seat {
  CrewOf<K> crew;
  int own_lane, lanes_abreast;
  // The team's part of each lane.
  i64 first, count;
  char* scans;

  KS_FN explicit Seat(const abi::TeamPlan& plan) : crew{plan.team_log} {
    const int team = threadIdx.x >> plan.team_log, parts_in_block = blockDim.x >> (plan.team_log + plan.abreast_log);
    lanes_abreast = 1 << plan.abreast_log;
    own_lane = team & (lanes_abreast - 1);
    const i64 number = i64(blockIdx.x) * lanes_abreast + own_lane;
    crew.part = blockIdx.y * parts_in_block + (team >> plan.abreast_log);
    crew.parts = plan.parts, crew.group = plan.group;
    crew.messages = reinterpret_cast<u64*>(plan.messages) + number * plan.parts * (abi::MESSAGES_PER_TEAM * Widest<K>::message_words);
    first = crew.part * plan.part_len;
    count = greatest<i64>(0, least(plan.part_len, plan.len - first));
    scans = plan.scans ? reinterpret_cast<char*>(plan.scans) + number * K::scans * plan.scan_bytes
                       : dynamic_shared + plan.scans_offset + own_lane * K::scans * plan.scan_bytes;
  }

  // Calls `visit(row)` for each of a tile's `lanes` that is this team's.
  template <class Visit>
  KS_FN void for_own(int lanes, Visit visit) const {
    KS_ROLLED for (int row = own_lane; row < lanes; row += lanes_abreast) visit(row);
  }

  // Makes constants of what the plan says where lanes are whole, and scans are in shared memory.
  KS_FN void take_whole_lanes(const abi::TeamPlan& plan, int team_log, int lane, int abreast) {
    crew = {team_log}, own_lane = lane, lanes_abreast = abreast, first = 0, count = plan.len;
    scans = dynamic_shared + plan.scans_offset + (threadIdx.x >> team_log) * K::scans * plan.scan_bytes;
  }

  template <class Rows>
  KS_FN void run(const Rows& rows, i64 len) {
    const abi::TeamPlan& plan = rows.lane.plan.teams;
    Team<K, Rows> team{crew, rows, len, plan.part_len, scans, plan.scan_bytes};
    run_body<K>(rows.lane.args, team, rows.lane.origin);
  }
};

// Neighbouring lanes that a block takes together.
template <class K>
struct Tile {
  Lane<K> first;
  // The lanes from `first` to the end of the first kept dimension.
  i64 neighbours;

  // Schedules that stage get plans with 64-bit positions, and so have only one copy of this code.
  template <bool IsWide>
  static KS_FN Tile find(const typename K::Args& args, const PlanOf<K>& plan, i64 number) {
    const abi::TeamPlan& teams = plan.teams;
    Tile tile{{args, plan, {}}, teams.lanes};
    const i64 position[] = {number};
    const auto visit = [&](int, int d, auto coordinate) KS_INLINE {
      plan.nest.advance(tile.first.origin, d, coordinate);
      if (d == teams.lane_rank) tile.neighbours -= i64(coordinate) * teams.tile_lanes;
    };
    if constexpr (IsWide) decompose_as<u64>(plan.nest.space, teams.lane_rank, plan.nest.space.rank, position, visit);
    else decompose(plan.nest.space, teams.lane_rank, plan.nest.space.rank, position, visit);
    return tile;
  }

  KS_FN int lanes() const { return int(least<i64>(first.plan.teams.tile_lanes, neighbours)); }
};

}  // namespace ks::lane
