// One input of a contraction on its way from global memory, through registers, to shared memory.
#pragma once
#include "ks/access.cuh"

namespace ks::reduce {

// Where a block finds an input: `side` runs along the rows or the columns of the result.
struct PanelSource {
  const char* data;  // the element at the block's first row or column, and depth zero
  i64 side_step, depth_step;
  int side_extent;   // the rows or columns that exist, up to a tile's
  bool depth_major;  // threads take quads along the depth rather than the side
  bool packed;       // and each quad is one wide load
};

// `Depth` by `Side` elements, stored with the side contiguous. Elements past an edge repeat the
// last real one, so that the user's code only ever sees the user's data.
template <class T, int Side, int Depth, int Threads>
struct Panel {
  static constexpr int pitch = Side + 4;  // spreads a transposing store over the banks
  static constexpr int bytes = Depth * pitch * sizeof(T);
  static constexpr int quads = Side * Depth / 4 / Threads;

  Pack<T, 4> quad[quads];

  struct Corner {
    int side, depth;
  };

  static KS_FN Corner corner(bool depth_major, int q) {
    const u32 number = q * Threads + threadIdx.x;
    if (depth_major) return {int(number / (Depth / 4)), int(number % (Depth / 4) * 4)};
    return {int(number % (Side / 4) * 4), int(number / (Side / 4))};
  }

  KS_FN void load(const PanelSource& source, i64 first_depth, int depth_extent) {
    const char* const data = source.data + first_depth * source.depth_step;
    KS_UNROLL for (int q = 0; q < quads; ++q) {
      const Corner at = corner(source.depth_major, q);
      if (source.packed && depth_extent == Depth) {
        quad[q].load(data + (u32(at.side) * source.side_step + u32(at.depth) * source.depth_step));
        continue;
      }
      KS_UNROLL for (int e = 0; e < 4; ++e) {
        const u32 side = least(at.side + (source.depth_major ? 0 : e), source.side_extent - 1);
        const u32 depth = least(at.depth + (source.depth_major ? e : 0), depth_extent - 1);
        quad[q].put(e, *reinterpret_cast<const T*>(data + side * source.side_step + depth * source.depth_step));
      }
    }
  }

  KS_FN void fill(const T& value) {
    KS_UNROLL for (int q = 0; q < quads; ++q) quad[q].fill(value);
  }

  KS_FN void store(bool depth_major, char* shared) const {
    KS_UNROLL for (int q = 0; q < quads; ++q) {
      const Corner at = corner(depth_major, q);
      T* const first = reinterpret_cast<T*>(shared) + at.depth * pitch + at.side;
      if (depth_major) {
        KS_UNROLL for (int e = 0; e < 4; ++e) first[e * pitch] = quad[q].get(e);
      } else {
        quad[q].store(first);
      }
    }
  }
};

}  // namespace ks::reduce
