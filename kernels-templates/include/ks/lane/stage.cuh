// Moves a tile between global memory, in any layout, and rows in shared memory.
#pragma once
#include "ks/lane/shift.cuh"
#include "ks/lane/tiles.cuh"

namespace ks::lane {

// One direction of a copy: the thread's first index and its step, and the strides on either side.
struct Direction {
  int index, step, count;
  i64 global;
  int shared;
};

template <int Bytes> struct Unit;
template <> struct Unit<1> { u8 word; };
template <> struct Unit<2> { u16 word; };
template <> struct Unit<4> { u32 word; };
template <> struct Unit<8> { u64 word; };
template <> struct Unit<16> { uint4 word; };

template <bool In, int Bytes>
KS_FN void move_unit(char* shared, char* global) {
  if constexpr (!In) *reinterpret_cast<Unit<Bytes>*>(global) = *reinterpret_cast<const Unit<Bytes>*>(shared);
  else if constexpr (Bytes == 16) copy_async(shared, global);
  else copy_element_async<Bytes>(shared, global);
}

template <bool In, int Bytes>
KS_FN void move_units(char* global, int shared, const Direction& outer, const Direction& inner) {
  constexpr int U = In && Bytes < 4 ? 16 : 4;
  const i64 global_step = inner.step * inner.global;
  const int shared_step = inner.step * inner.shared;
  KS_ROLLED for (int o = outer.index; o < outer.count; o += outer.step) {
    char* far = computed_once(global + o * outer.global + inner.index * inner.global);
    char* near = dynamic_shared + (shared + o * outer.shared + inner.index * inner.shared);
    KS_ROLLED for (int left = inner.count - inner.index; left > 0; left -= U * inner.step) {
      if constexpr (In && Bytes < 4) {
        // The last unit is read again, so that no load waits on a branch.
        Unit<Bytes> units[U];
        const char* from = far;
        KS_UNROLL for (int u = 0; u < U; ++u) {
          units[u] = *reinterpret_cast<const Unit<Bytes>*>(computed_once(from));
          if ((u + 1) * inner.step < left) from += global_step;
        }
        KS_UNROLL for (int u = 0; u < U; ++u) {
          if (u * inner.step < left) *reinterpret_cast<Unit<Bytes>*>(near + u * shared_step) = units[u];
        }
      } else {
        KS_UNROLL for (int u = 0; u < U; ++u) {
          if (u * inner.step < left) move_unit<In, Bytes>(near + u * shared_step, far + u * global_step);
        }
      }
      far += U * global_step, near += U * shared_step;
    }
  }
}

// Starts to copy contiguous bytes, which then lie `phase(global)` past `shared`. Whole chunks are
// read: each holds a byte of the array, so none can cross into an unmapped page.
KS_FN void fetch_run(char* global, int shared, int bytes, int rank, int threads) {
  constexpr int chunk = abi::WIDE_BYTES;
  const int chunks = bytes > 0 ? divide_up<u32>(phase(global) + bytes, chunk) : 0;
  move_units<true, chunk>(global - phase(global), shared, {0, 1, 1, 0, 0}, {afresh(rank), afresh(threads), chunks, chunk, chunk});
}

// Copies contiguous elements to global memory, in aligned chunks but for the ends. It takes a warp or more.
template <int Bytes>
KS_FN void store_run(char* global, int shared, int bytes, int rank, int threads) {
  constexpr int chunk = abi::WIDE_BYTES;
  const int thread = afresh(rank), head = least(-phase(global) & (chunk - 1), bytes);
  const int tail = (bytes - head) % chunk, end = bytes - tail;
  const u32 shift = u32(shared + head) % 8;
  KS_ROLLED for (int at = head + thread * chunk; at < end; at += threads * chunk) {
    Unshifted words;
    words.load<Bytes>(dynamic_shared + (shared + at - int(shift)), shift);
    words.shifted<Unit<Bytes>>(shift).store(global + u32(at));
  }
  if (const int edge = thread * Bytes; edge < head + tail) {
    const int at = edge < head ? edge : edge - head + end;
    *reinterpret_cast<Unit<Bytes>*>(global + at) = *reinterpret_cast<const Unit<Bytes>*>(dynamic_shared + (shared + at));
  }
}

// Copies `count` elements of each of `lanes` lanes, in the widest units that their addresses allow,
// with neighbouring threads on whichever of lanes and elements are closer in global memory. The
// whole block calls it; `await_copies` completes a copy inwards.
template <bool In, int LeastBytes>
KS_FN void move_tile(char* global, int shared, const abi::LaneOperand& operand, int bytes, int lanes, int count) {
  count = afresh(count);
  const int thread = afresh(threadIdx.x);
  Direction along{0, 0, count, operand.step, bytes}, across{0, 0, operand.pitch ? lanes : 1, operand.lane_step, operand.pitch};
  int unit = bytes;
  if (operand.step == bytes) {
    const u32 bits = u32(u64(global)) | shared | along.count * bytes | (across.count > 1 ? u32(across.global) | across.shared : 0) | 16;
    unit = bits & -bits;
    along = {0, 0, along.count * bytes >> (31 - __clz(unit)), unit, unit};
  }
  const auto size = [](i64 stride) KS_INLINE { return stride < 0 ? -stride : stride; };
  const bool transposes = across.count > 1 && size(across.global) < size(along.global);
  Direction fast = transposes ? across : along, slow = transposes ? along : across;

  // A warp spans the fast direction, unless that is short. More warps do where the slow one is.
  const int threads_log = 31 - __clz(blockDim.x);
  const int width_log = least(32 - __clz(greatest(fast.count, 1) - 1), greatest(5, threads_log - (__ffs(slow.count) - 1)));
  const int fast_log = least(width_log, threads_log);
  fast.index = thread & ((1 << fast_log) - 1), fast.step = 1 << fast_log;
  slow.index = thread >> fast_log, slow.step = blockDim.x >> fast_log;
  const bool fast_is_longer = fast.count >> fast_log >= slow.count >> (threads_log - fast_log);
  const Direction outer = fast_is_longer ? slow : fast, inner = fast_is_longer ? fast : slow;

  if (unit == 16) return move_units<In, 16>(global, shared, outer, inner);
  if constexpr (LeastBytes <= 8) if (unit == 8) return move_units<In, 8>(global, shared, outer, inner);
  if constexpr (LeastBytes <= 4) if (unit == 4) return move_units<In, 4>(global, shared, outer, inner);
  if constexpr (LeastBytes <= 2) if (unit == 2) return move_units<In, 2>(global, shared, outer, inner);
  if constexpr (LeastBytes == 1) move_units<In, 1>(global, shared, outer, inner);
}

// Has the cache fetch the first input of a whole tile further on, as the plan says: at most `count`
// elements of each lane, from number `first`. Without `MayTranspose`, its rows follow on.
template <bool MayTranspose, class K>
KS_FN void prefetch_ahead(const Tile<K>& tile, i64 first, int count) {
  const abi::TeamPlan& teams = tile.first.plan.teams;
  const abi::LaneOperand& place = tile.first.plan.operands[first_lane<K>];
  const bool transposes = MayTranspose && place.step > K::Inputs::largest_bytes();
  if (threadIdx.x > 0 && !transposes) return;
  count = least(count, teams.len_ahead);
  if (count <= 0 || tile.neighbours - teams.tile_lanes < teams.lanes_ahead) return;
  const char* const start = tile.first.args.data[first_lane<K>] + tile.first.beside(teams.lanes_ahead).origin[first_lane<K>] + first * place.step;
  const int across = (teams.tile_lanes - 1) * int(place.lane_step);
  if (!transposes) return prefetch_range(start, across + count * int(place.step));
  KS_ROLLED for (int k = threadIdx.x / 2; k < count; k += blockDim.x / 2) prefetch_line(start + k * place.step + threadIdx.x % 2 * across);
}

// Stages each of the block's tiles, calls `run(the tile, its places, the seat's count)`, and stores
// the staged results. Only with `HasTeams` may an operand move by row.
template <class K, bool HasTeams, class Run>
KS_FN void for_each_staged_tile(const typename K::Args& args, const PlanOf<K>& plan, const Seat<K>& seat, Run run) {
  const int count = afresh(int(seat.count));
  KS_ROLLED for (i64 number = blockIdx.x; number < plan.teams.tiles; number += gridDim.x) {
    const auto tile = Tile<K>::template find<true>(args, plan, number);
    const int lanes = tile.lanes();
    const auto start = [&](int j, i64 origin) KS_INLINE { return args.data[j] + origin + seat.first * plan.operands[j].step; };
    const auto run_bytes = [&](int j, int bytes) KS_INLINE { return (lanes - 1) * plan.operands[j].pitch + count * bytes; };

    // One copy of the code serves all inputs, for the sake of build time.
    Places<K> places = {};
    KS_ROLLED for (int j = afresh(first_lane<K>); j <= last_lane_input<K>; ++j) {
      const abi::LaneOperand& place = plan.operands[j];
      int shared = place.offset, bytes = 0;
      if (shared == abi::NOT_STAGED) continue;
      i64 origin = 0;
      for_lane_inputs<K>([&](auto input) KS_INLINE {
        if (input == first_lane<K> || input == j) bytes = input.bytes, origin = tile.first.origin[input];
      });
      char* const global = start(j, origin);
      if (HasTeams && place.moves == abi::MOVES_BY_ROW) {
        KS_ROLLED for (int row = seat.own_lane; row < lanes; row += seat.lanes_abreast) {
          fetch_run(global + row * place.lane_step, shared + row * place.pitch, count * bytes, seat.crew.rank(), seat.crew.threads());
        }
      } else if (place.moves == abi::MOVES_AS_RUN) {
        fetch_run(global, shared, run_bytes(j, bytes), threadIdx.x, blockDim.x);
        shared += phase(global);
      } else {
        move_tile<true, K::Inputs::smallest_bytes()>(global, shared, place, bytes, lanes, count);
      }
      for_lane_inputs<K>([&](auto input) KS_INLINE { places.of[input] = input == j ? shared : places.of[input]; });
    }
    places.place_outputs(plan);
    await_copies();
    prefetch_ahead<HasTeams>(tile, seat.first, count);

    run(tile, places, count);

    for_lane_outputs<K>([&](auto output) KS_INLINE {
      constexpr int bytes = decltype(output)::bytes;
      if (plan.operands[output].offset == abi::NOT_STAGED) return;
      __syncthreads();
      const int j = afresh(output);
      char* const global = start(j, tile.first.origin[output]);
      if (plan.operands[j].moves == abi::MOVES_AS_RUN) store_run<bytes>(global, places.of[output], run_bytes(j, bytes), threadIdx.x, blockDim.x);
      else move_tile<false, bytes>(global, places.of[output], plan.operands[j], bytes, lanes, count);
    });
    if (gridDim.x < plan.teams.tiles) __syncthreads();
  }
}

}  // namespace ks::lane
