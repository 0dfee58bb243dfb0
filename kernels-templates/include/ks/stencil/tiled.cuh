// Windows on a GPU. A block copies its tile into shared memory, and each thread then takes a few
// elements in a line: down the outermost axis of the windows, so that their loads are shared.
#pragma once
#include "ks/abi/tuning/stencil.cuh"
#include "ks/block.cuh"
#include "ks/space.cuh"
#include "ks/stencil/tile.cuh"

namespace ks::stencil {

template <class K>
struct Tiled {
  static constexpr int threads = abi::STENCIL_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int D = K::dims, U = abi::STENCIL_ELEMENTS_PER_THREAD;

  using Plan = abi::StencilPlan<Nest<operand_count<K>>>;
  using Offsets = typename Nest<operand_count<K>>::Offsets;

  // Copies the `V` elements of a row from `first` on. `row` is null where it is all the constant.
  template <class Input>
  static KS_FN void fetch_chunk(const typename K::Args& args, const Plan& plan, Input input, const char* row,
                                i64 first, char* to) {
    using T = TypeOf<Input>;
    constexpr int V = chunk_elements(sizeof(T));
    const abi::WindowStage& stage = plan.stages[input];
    const i64 extent = plan.tiles.extents[0], step = plan.nest.strides[input].step[0];
    const auto copy = [&](int k, const char* from) KS_INLINE {
      if constexpr ((sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T)) {
        copy_element_async<sizeof(T)>(to + k * sizeof(T), from);
      } else {
        reinterpret_cast<T*>(to)[k] = *reinterpret_cast<const T*>(from);
      }
    };
    if (row && first >= 0 && first + V <= extent) {
      const char* const from = row + first * step;
      if (V * sizeof(T) == abi::WIDE_BYTES && step == sizeof(T) && u64(from) % abi::WIDE_BYTES == 0) {
        return copy_cached_async(to, from);
      }
      KS_UNROLL for (int k = 0; k < V; ++k) copy(k, from + k * step);
      return;
    }
    const int end = int(least(i64(V), extent + stage.radius - first));
    KS_ROLLED for (int k = int(greatest(i64(0), -stage.radius - first)); k < end; ++k) {
      i64 at = first + k;
      if (row && settle(at, extent, stage.border)) {
        copy(k, row + at * step);
      } else {
        reinterpret_cast<T*>(to)[k] = K::value(args, input);
      }
    }
  }

  // Finds a chunk's place in the copy, from the copy's corner and in chunks. Returns that in the batch.
  static KS_FN u32 place_of(const abi::WindowStage& stage, u32 chunk, int (&place)[D]) {
    KS_UNROLL for (int axis = 0; axis < D; ++axis) {
      const u32 outer = __umulhi(2 * chunk, stage.reciprocals[axis]);
      place[axis] = chunk - outer * stage.sides[axis];
      chunk = outer;
    }
    return chunk;
  }

  // Copies a tile whose halo lies within the array, if this is one.
  template <class Input>
  static KS_FN bool fetch_interior(const Plan& plan, const Tile<K>& tile, Input input, const char* corner) {
    const abi::WindowStage& stage = plan.stages[input];
    const auto& steps = plan.nest.strides[input].step;
    bool is_interior = stage.is_packed && plan.tiles.sides[D] == 1;
    KS_UNROLL for (int axis = 0; axis < D; ++axis) {
      const i64 first = tile.origin[axis] - stage.halo[axis];
      const int side = stage.sides[axis] * (axis == 0 ? chunk_elements(Input::bytes) : 1);
      is_interior &= first >= 0 && first + side <= plan.tiles.extents[axis];
      corner += first * steps[axis];
    }
    if (!is_interior) return false;
    KS_ROLLED for (u32 chunk = threadIdx.x; chunk < u32(stage.chunks); chunk += threads) {
      int place[D];
      place_of(stage, chunk, place);
      const char* from = corner + u32(place[0] * abi::WIDE_BYTES);
      KS_UNROLL for (int axis = 1; axis < D; ++axis) from += u32(place[axis]) * steps[axis];
      copy_cached_async(dynamic_shared + stage.offset + chunk * abi::WIDE_BYTES, from);
    }
    return true;
  }

  template <class Input>
  static KS_FN void fetch(const typename K::Args& args, const Plan& plan, const Tile<K>& tile, Input input) {
    constexpr int V = chunk_elements(Input::bytes);
    const abi::WindowStage& stage = plan.stages[input];
    const char* const corner = args.data[input] + plan.nest.locate(D, plan.nest.space.rank, tile.origin[D])[input];
    if (fetch_interior(plan, tile, input, corner)) return;
    KS_ROLLED for (u32 chunk = threadIdx.x; chunk < u32(stage.chunks); chunk += threads) {
      int place[D];
      const u32 rest = place_of(stage, chunk, place);
      bool is_read = true;
      KS_UNROLL for (int axis = 0; axis < D; ++axis) {
        place[axis] = place[axis] * (axis == 0 ? V : 1) - stage.halo[axis];
        is_read &= place[axis] < tile.sides[axis] + (axis == 0 ? stage.radius : stage.halo[axis]);
      }
      if (!is_read || rest >= u32(tile.sides[D])) continue;

      const char* row = corner;
      if (rest > 0) row = args.data[input] + plan.nest.locate(D, plan.nest.space.rank, tile.origin[D] + rest)[input];
      bool is_in_array = true;
      KS_UNROLL for (int axis = 1; axis < D; ++axis) {
        i64 at = tile.origin[axis] + place[axis];
        is_in_array &= settle(at, plan.tiles.extents[axis], stage.border);
        row += at * plan.nest.strides[input].step[axis];
      }
      char* const to = dynamic_shared + stage.offset + chunk * (V * Input::bytes);
      fetch_chunk(args, plan, input, is_in_array ? row : nullptr, tile.origin[0] + place[0], to);
    }
  }

  // Runs `Count` elements, `pace` apart, from `place` on. Stores come last, so that loads are shared.
  template <int Count, class Body>
  static KS_FN void compute(const typename K::Args& args, const Plan& plan, const Tile<K>& tile,
                            int (&place)[D + 1], int pace, Offsets& offsets, Body& body) {
    typename K::Inputs::Values inputs[Count] = {};
    typename K::Outputs::Values outputs[Count];
    Offsets loaded = offsets;
    KS_UNROLL for (int u = 0; u < Count; ++u, plan.nest.advance(loaded, D - 1, pace)) {
      K::Inputs::for_each([&](auto input) KS_INLINE {
        if (!(K::windows >> input & 1)) inputs[u][input] = read_input<K>(args, input, loaded[input]);
      });
      K::Outputs::for_each([&](auto output) KS_INLINE { outputs[u][output] = read_output(args, output, loaded[output]); });
    }
    View first[K::Inputs::count], views[K::Inputs::count];
    Tile<K>::views(plan.stages, dynamic_shared, place, first);
    KS_UNROLL for (int u = 0; u < Count; ++u, place[D - 1] += pace) {
      for_each_window<K>([&](auto input) KS_INLINE {
        views[input] = first[input];
        views[input].centre += u * (D == 1 ? pace * input.bytes : D == 2 ? first[input].row_pitch : first[input].plane_pitch);
      });
      body(tile.position(plan.tiles, place), inputs[u], outputs[u], views);
    }
    KS_UNROLL for (int u = 0; u < Count; ++u, plan.nest.advance(offsets, D - 1, pace)) {
      K::Outputs::for_each([&](auto output) KS_INLINE { *output.at(args, offsets[output]) = outputs[u][output]; });
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const Tile<K> tile(plan.tiles, u32(blockIdx.x), [](u32 n, const abi::Divisor& by) KS_INLINE { return quotient(n, by); });
    for_each_window<K>([&](auto input) KS_INLINE { fetch(args, plan, tile, input); });

    // Along a row, neighbouring threads take neighbouring elements.
    const int pace = D == 1 ? 1 << plan.tiles.threads_log[0] : 1;
    int place[D + 1], rest = threadIdx.x;
    bool is_inside = true;
    KS_UNROLL for (int axis = 0; axis <= D; ++axis) {
      const int along = axis < D ? rest & ((1 << plan.tiles.threads_log[axis]) - 1) : rest;
      place[axis] = D > 1 && axis == D - 1 ? along * (U * plan.tiles.turns) : along;
      is_inside &= place[axis] < tile.sides[axis];
      rest >>= plan.tiles.threads_log[axis];
    }
    Offsets offsets = plan.nest.locate(D, plan.nest.space.rank, tile.origin[D] + place[D]);
    KS_UNROLL for (int axis = 0; axis < D; ++axis) plan.nest.advance(offsets, axis, tile.origin[axis] + place[axis]);
    await_own_copies();
    __syncthreads();
    if (!is_inside) return;

    int left = least(U * plan.tiles.turns, (tile.sides[D - 1] - place[D - 1] + pace - 1) >> (D == 1 ? plan.tiles.threads_log[0] : 0));
    constexpr int batch = K::heavy ? 1 : U;
    if (!K::has_raw || plan.tiles.is_dense) {
      K::template run<true>(args, [&](auto body) KS_INLINE {
        KS_ROLLED for (; left >= batch; left -= batch) compute<batch>(args, plan, tile, place, pace, offsets, body);
      });
    }
    if constexpr (K::has_raw || !K::heavy) {
      if (left == 0) return;
      K::run(args, [&](auto body) KS_INLINE {
        KS_ROLLED for (; left > 0; --left) compute<1>(args, plan, tile, place, pace, offsets, body);
      });
    }
  }
};

}  // namespace ks::stencil
