// One input of a contraction on its way from global memory, through registers, to shared memory.
#pragma once
#include "ks/access.cuh"
#include "ks/block.cuh"

namespace ks::reduce {

// Where a block finds an input: `side` runs along the rows or the columns of the result.
struct PanelSource {
  const char* data;  // the element at the block's first row or column, and depth zero
  i64 side_step, depth_step;
  int side_extent;   // the rows or columns that exist, up to a tile's
  bool depth_major;  // threads take quads along the depth rather than the side
  bool packed;       // and a quad that is whole is one wide load
};

// `Depth` by `Side` elements, stored with the side contiguous. Elements past the side's end repeat
// the last real one, so that the user's code only ever sees the user's data.
template <class T, int Side, int Depth, int Threads>
struct Panel {
  static constexpr int pitch = Side + 4;  // spreads a transposing store over the banks
  static constexpr int bytes = Depth * pitch * sizeof(T);
  static constexpr int quads = Side * Depth / 4 / Threads;

  Pack<T, 4> quad[quads];
  const char* next[quads];  // each quad's first element in the next panel
  int last;                 // the last real element of a quad, or -1 where one wide load takes it
  int shared;               // where the first quad goes, in bytes

  // How far apart a thread's quads lie, along the side or else along the depth.
  static constexpr int side_pace = Side / quads, depth_pace = Depth / quads;

  KS_FN void start(const PanelSource& source, i64 first_depth) {
    const u32 thread = threadIdx.x;
    const int side = source.depth_major ? thread / (Depth / 4) : thread % (Side / 4) * 4;
    const int depth = source.depth_major ? thread % (Depth / 4) * 4 : thread / (Side / 4);
    KS_UNROLL for (int q = 0; q < quads; ++q) {
      next[q] = source.data +
                least(side + (source.depth_major ? q * side_pace : 0), source.side_extent - 1) * source.side_step +
                (first_depth + depth + (source.depth_major ? 0 : q * depth_pace)) * source.depth_step;
    }
    const int real = source.depth_major ? 4 : greatest(least(4, source.side_extent - side), 1);
    last = pinned(source.packed && real == 4 ? -1 : real - 1);
    shared = pinned((depth * pitch + side) * sizeof(T));
  }

  KS_FN void load(const PanelSource& source) {
    if (last < 0) {
      KS_UNROLL for (int q = 0; q < quads; ++q) quad[q].load(next[q]);
    } else {
      const i64 step = source.depth_major ? source.depth_step : source.side_step;
      KS_UNROLL for (int e = 0; e < 4; ++e) {
        const i64 offset = u32(least(e, last)) * step;
        KS_UNROLL for (int q = 0; q < quads; ++q) quad[q].put(e, *reinterpret_cast<const T*>(next[q] + offset));
      }
    }
    KS_UNROLL for (int q = 0; q < quads; ++q) next[q] += Depth * source.depth_step;
  }

  KS_FN void fill(const T& value) {
    KS_UNROLL for (int q = 0; q < quads; ++q) quad[q].fill(value);
  }

  KS_FN void store(bool depth_major, char* panel) const {
    T* const first = reinterpret_cast<T*>(panel + shared);
    KS_UNROLL for (int q = 0; q < quads; ++q) {
      if (depth_major) {
        KS_UNROLL for (int e = 0; e < 4; ++e) first[e * pitch + q * side_pace] = quad[q].get(e);
      } else {
        quad[q].store(first + q * depth_pace * pitch);
      }
    }
  }

  // Copies the last few layers straight to shared memory. `read(offset)` gives an element.
  template <class Read>
  static KS_FN void copy(const PanelSource& source, i64 first_depth, int layers, char* panel, Read read) {
    const int side = threadIdx.x % Side;
    const i64 line = least(side, source.side_extent - 1) * source.side_step;
    KS_ROLLED for (int depth = threadIdx.x / Side; depth < layers; depth += Threads / Side) {
      reinterpret_cast<T*>(panel)[depth * pitch + side] = read(line + (first_depth + depth) * source.depth_step);
    }
  }
};

}  // namespace ks::reduce
