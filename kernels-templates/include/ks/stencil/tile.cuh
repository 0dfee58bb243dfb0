// A tile of a kernel that takes windows, on either device. `abi::stencil` explains the terms.
//
// `K::dims` is the most axes that a window spans, and `K::windows` the mask of the inputs that are windows.
#pragma once
#include "ks/abi/plan/stencil.cuh"
#include "ks/args.cuh"
#include "ks/stencil/view.cuh"

namespace ks::stencil {

// The twin of `abi::stencil::chunk_elements`.
KS_CONSTEXPR int chunk_elements(int bytes) {
  return bytes <= abi::WIDE_BYTES && (bytes & (bytes - 1)) == 0 ? abi::WIDE_BYTES / bytes : 1;
}

// Brings a coordinate into an axis of `extent`. Returns false where the constant stands there.
KS_FN bool settle(i64& at, i64 extent, i32 border) {
  if (u64(at) < u64(extent)) return true;
  if (border == abi::BORDER_CONSTANT) return false;
  if (border == abi::BORDER_NEAREST || extent == 1) {
    at = at < 0 ? 0 : extent - 1;
    return true;
  }
  // There is a second turn only where the radius exceeds the array.
  const i64 repeats_edge = border == abi::BORDER_REFLECT;
  KS_ROLLED while (u64(at) >= u64(extent)) {
    if (border == abi::BORDER_WRAP) {
      at += at < 0 ? extent : -extent;
    } else {
      at = (at < 0 ? -repeats_edge : 2 * (extent - 1) + repeats_edge) - at;
    }
  }
  return true;
}

template <class K, class F>
KS_FN void for_each_window(F f) {
  K::Inputs::for_each([&](auto input) KS_INLINE {
    if constexpr (K::windows >> decltype(input){} & 1) f(input);
  });
}

template <class K>
struct Tile {
  static constexpr int D = K::dims;

  i64 origin[D + 1];
  int sides[D + 1];  // less at the loop's edges

  // `quotient(number, divisor)` is the device's division.
  template <class Index, class Quotient>
  KS_FN Tile(const abi::StencilTiles& tiles, Index number, Quotient quotient) {
    KS_UNROLL for (int axis = 0; axis <= D; ++axis) {
      const Index outer = axis < D ? quotient(number, tiles.counts[axis]) : 0;
      const Index along = axis < D ? number - outer * Index(tiles.counts[axis].extent) : number;
      origin[axis] = i64(along) * tiles.sides[axis];
      sides[axis] = int(least(i64(tiles.sides[axis]), tiles.extents[axis] - origin[axis]));
      number = outer;
    }
  }

  // The position in C order of the element at `place` in the tile.
  KS_FN i64 position(const abi::StencilTiles& tiles, const int (&place)[D + 1]) const {
    i64 position = origin[D] + place[D];
    KS_UNROLL for (int axis = D - 1; axis >= 0; --axis) {
      position = position * tiles.extents[axis] + origin[axis] + place[axis];
    }
    return position;
  }

  // Fills in, for each window, the view from `place`. The copies lie in `memory`.
  static KS_FN void views(const abi::WindowStage* stages, char* memory, const int (&place)[D + 1],
                          View (&views)[K::Inputs::count]) {
    for_each_window<K>([&](auto input) KS_INLINE {
      const abi::WindowStage& stage = stages[input];
      int offset = stage.offset + (stage.halo[0] + place[0]) * input.bytes + place[D] * stage.pitches[D - 1];
      KS_UNROLL for (int axis = 1; axis < D; ++axis) offset += (stage.halo[axis] + place[axis]) * stage.pitches[axis - 1];
      views[input] = {memory + offset, stage.pitches[0], stage.pitches[1]};
    });
  }
};

}  // namespace ks::stencil
