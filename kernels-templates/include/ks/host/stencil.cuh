// Windows on the host. A task is a tile: it is copied with its halo, and then run a row at a time.
#pragma once
#include "ks/host/elementwise.cuh"
#include "ks/stencil/tile.cuh"

namespace ks::host {

// Copies elements `first .. first + count` of a row of `extent`, which is null if it is all `constant`.
KS_PLAIN static void copy_with_border(char* to, const char* row, i64 step, i64 extent, i64 first, i64 count,
                                      i32 border, const void* constant, int bytes) {
  for (const i64 end = first + count; first < end; first += count, to += count * bytes) {
    i64 at = first;
    count = row && u64(at) < u64(extent) ? least(end, extent) - at : 1;
    const void* const from = row && stencil::settle(at, extent, border) ? row + at * step : constant;
    if (step == bytes) {
      __builtin_memcpy(to, from, count * bytes);
    } else {
      copy_strided(to, bytes, static_cast<const char*>(from), step, count, bytes);
    }
  }
}

// Calls `visit(place)` for the start of each row of a box that lies from `-before` to `sides + before`.
template <int D, class Visit>
KS_FN void for_each_row(const int (&sides)[D + 1], const i32* before, Visit visit) {
  const auto halo = [&](int axis) KS_INLINE { return before && axis < D ? before[axis] : 0; };
  int place[D + 1] = {}, axis;
  for (axis = 1; axis <= D; ++axis) place[axis] = -halo(axis);
  do {
    visit(place);
    for (axis = 1; axis <= D && ++place[axis] == sides[axis] + halo(axis); ++axis) place[axis] = -halo(axis);
  } while (axis <= D);
}

template <class K>
KS_FN void windows(u32, const typename K::Args& shared_args, const void* untyped, i64 begin, i64 end) {
  constexpr int D = K::dims;
  using Tile = stencil::Tile<K>;
  const auto& plan = *static_cast<const abi::StencilPlan<Loops<operand_count<K>>>*>(untyped);
  const Dims batch{plan.nest.space, D, plan.nest.space.rank};
  // A copy, so that the compiler knows that the body's stores leave it alone.
  const typename K::Args args = shared_args;
  alignas(256) char memory[abi::MAX_STENCIL_BYTES];
  Sweeper<K> sweeper(args, plan.nest, plan.tiles.sides[0]);

  for (i64 number = begin; number < end; ++number) {
    const Tile tile(plan.tiles, number, [](i64 n, const abi::Divisor& by) KS_INLINE { return n / i64(by.extent); });
    stencil::for_each_window<K>([&](auto input) KS_INLINE {
      const abi::WindowStage& stage = plan.stages[input];
      const abi::Strides& strides = plan.nest.strides[input];
      const auto constant = K::value(args, input);
      for_each_row<D>(tile.sides, stage.halo, [&](const auto& place) KS_INLINE {
        const char* row = args.data[input] + batch.offset(strides, tile.origin[D] + place[D]);
        for (int axis = 1; axis < D && row; ++axis) {
          i64 at = tile.origin[axis] + place[axis];
          row = stencil::settle(at, plan.tiles.extents[axis], stage.border) ? row + at * strides.step[axis] : nullptr;
        }
        stencil::View views[K::Inputs::count];
        Tile::views(plan.stages, memory, place, views);
        copy_with_border(views[input].centre - stage.radius * input.bytes, row, strides.step[0], plan.tiles.extents[0],
                         tile.origin[0] - stage.radius, tile.sides[0] + 2 * stage.radius, stage.border, &constant,
                         input.bytes);
      });
    });

    K::run(args, [&](auto body) KS_INLINE {
      for_each_row<D>(tile.sides, nullptr, [&](const auto& place) KS_INLINE {
        stencil::View row[K::Inputs::count];
        Tile::views(plan.stages, memory, place, row);
        const i64 first = tile.position(plan.tiles, place);
        sweeper.run(args, first, first + tile.sides[0], [&](i64 position, const auto& inputs, auto& outputs) KS_INLINE {
          stencil::View views[K::Inputs::count];
          stencil::for_each_window<K>([&](auto input) KS_INLINE {
            views[input] = row[input];
            views[input].centre += (position - first) * input.bytes;
          });
          body(position, inputs, outputs, views);
        });
      });
    });
  }
}

}  // namespace ks::host
