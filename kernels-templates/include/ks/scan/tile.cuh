// A block's tile of a scan: where it lies, and how threads walk it. `abi::scan` has the layout.
#pragma once
#include "ks/abi/plan/scan.cuh"
#include "ks/scan/transfer.cuh"
#include "ks/staging.cuh"

namespace ks::scan {

template <class K>
using Plan = abi::TilesPlan<Nest<operand_count<K> + 1>>;

template <class K>
struct Tile {
  using Acc = typename K::Accumulator;
  using Offsets = typename Nest<operand_count<K> + 1>::Offsets;

  const Plan<K>& plan;
  Offsets origin = {};
  int extent[abi::SIDES];
  u32 number = 0;  // along the axis

  KS_FN explicit Tile(const Plan<K>& plan) : plan(plan) {
    const abi::Side* sides = plan.scan.sides;
    KS_UNROLL for (int s = 0; s < abi::SIDES; ++s) extent[s] = sides[s].last;
    const i64 block[] = {blockIdx.x};
    decompose_as<u32>(plan.nest.space, 0, plan.nest.space.rank, block, [&](int, int d, u32 at) KS_INLINE {
      plan.nest.advance(origin, d, at);
      if (d == sides[abi::ROWS].dim) number = at;
      if (at + 1 == u32(plan.nest.space.dims[d].extent)) return;
      KS_UNROLL for (int s = 0; s < abi::SIDES; ++s) {
        if (d == sides[s].dim) extent[s] = sides[s].extent.extent;
      }
    });
  }

  static KS_FN Acc* slots() { return reinterpret_cast<Acc*>(dynamic_shared); }

  // The rows of all panels together.
  KS_FN int rows() const { return extent[abi::ROWS] * extent[abi::PANELS]; }

  // Costs nothing where the user's code does not ask.
  KS_FN Place place(int slot) const {
    const abi::Side* sides = plan.scan.sides;
    u32 panel = slot;
    const int column = take(panel, plan.scan.pitch), row = take(panel, sides[abi::ROWS].extent);
    const i64 index = i64(number) * sides[abi::ROWS].extent.extent + row;
    const i64 result = plan.scan.first_result + origin[operand_count<K>] + column * sides[abi::COLUMNS].result_step +
                       row * sides[abi::ROWS].result_step + panel * sides[abi::PANELS].result_step;
    return {index, result, index + !plan.scan.exclusive};
  }

  KS_FN void read(const Semigroup<K>& op) const {
    const abi::Walk& walk = plan.scan.inputs;
    // Later tiles wait for this one's total, so all of a contiguous tile is asked for at once. A block
    // holds few loads in registers and none while it computes or waits; this keeps memory busy.
    if (threadIdx.x == 0 && plan.scan.axis_tiles > 1 && walk.sides[1] == 0) {
      K::Inputs::for_each([&](auto input) KS_INLINE {
        if (plan.steps[input].step[0] != input.bytes) return;
        prefetch_range(op.args.data[input] + origin[input], rows() * extent[abi::COLUMNS] * input.bytes);
      });
    }
    for_each_start<typename K::Inputs>(walk, [&](auto lanes, Offsets offsets, int slot, int left) KS_INLINE {
      constexpr int V = lanes.value, U = batch_size<K, typename K::Inputs, V>();
      KS_ROLLED for (; left > 0; left -= U * walk.pace, slot += U * walk.slot_pace) {
        const auto live = [&](int u) KS_INLINE { return u == 0 || u * walk.pace < left; };
        Offsets batch[U];
        KS_UNROLL for (int u = 0; u < U; ++u) {
          batch[u] = offsets;
          advance<typename K::Inputs>(offsets);
        }
        const auto lone = [&](int u, auto input) KS_INLINE { return batch[u][input]; };
        const auto slot_of = [&](int u) KS_INLINE { return slot + u * walk.slot_pace; };
        map_batch<V>(op, walk.repeated, batch, lone, slots(), live, slot_of,
                     [&](int at) KS_INLINE { return place(at); });
      }
    });
  }

  KS_FN void write(const Semigroup<K>& op) const {
    const abi::Walk& walk = plan.scan.outputs;
    for_each_start<typename K::Outputs>(walk, [&](auto lanes, Offsets offsets, int slot, int left) KS_INLINE {
      KS_ROLLED for (; left > 0; left -= walk.pace, slot += walk.slot_pace) {
        post_pack<lanes.value>(op, offsets, slots(), slot, [&](int at) KS_INLINE { return place(at); });
        advance<typename K::Outputs>(offsets);
      }
    });
  }

 private:
  template <class Operands>
  KS_FN void advance(Offsets& offsets) const {
    Operands::for_each([&](auto operand) KS_INLINE { offsets[operand] += plan.steps[operand].pace; });
  }

  // Calls `visit(lanes, offsets, slot, left)` at each of this thread's starting places, where `left`
  // is what remains of the paced dimension. A tile that ends within a pack goes by single elements.
  template <class Operands, class Visit>
  KS_FN void for_each_start(const abi::Walk& walk, Visit visit) const {
    int limit[abi::SIDES];
    KS_UNROLL for (int d = 0; d < abi::SIDES; ++d) {
      limit[d] = 1;
      KS_UNROLL for (int s = 0; s < abi::SIDES; ++s) limit[d] *= walk.sides[d] >> s & 1 ? extent[s] : 1;
    }
    const auto cover = [&](auto lanes) KS_INLINE {
      KS_ROLLED for (int start = threadIdx.x * lanes; start < walk.starts; start += blockDim.x * lanes) {
        u32 rest = start;
        const int at[] = {take(rest, walk.spread[0]), take(rest, walk.spread[1]), int(rest)};
        if (at[0] >= limit[0] || at[1] >= limit[1] || at[2] >= limit[2]) continue;
        Offsets offsets = origin;
        int slot = 0, left = 0;
        KS_UNROLL for (int d = 0; d < abi::SIDES; ++d) {
          Operands::for_each(
              [&](auto operand) KS_INLINE { offsets[operand] += u32(at[d]) * plan.steps[operand].step[d]; });
          slot += at[d] * walk.slot_steps[d];
          left += (limit[d] - at[d]) * (d == walk.paced);
        }
        visit(lanes, offsets, slot, left);
      }
    };
    constexpr int V = transfer_lanes<K, Operands>;
    if constexpr (V > 1) {
      if (walk.packed && limit[0] % V == 0) return cover(Int<V>{});
    }
    cover(Int<1>{});
  }
};

}  // namespace ks::scan
