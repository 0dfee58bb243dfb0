// Moves tiles of any layout between global and shared memory in aligned 16-byte chunks.
// `abi::Stage` explains the layout.
#pragma once
#include "ks/abi/tile.cuh"
#include "ks/args.cuh"
#include "ks/block.cuh"
#include "ks/space.cuh"

namespace ks {

// Takes the next coordinate off `rest`.
KS_FN int take(u32& rest, const abi::SmallDivisor& by) {
  const u32 outer = __umulhi(2 * rest, by.magic);
  const int coordinate = rest - outer * by.extent;
  rest = outer;
  return coordinate;
}

// One tile of a nest whose space counts tiles.
template <int N>
struct Tile {
  using Tiles = Nest<N, false>;

  typename Tiles::Offsets offsets;
  u32 last_along;  // the dimensions along which this tile is the last

  KS_FN Tile moved(const Tiles& nest, int from, int to, i64 position) const {
    Tile tile = *this;
    const i64 positions[] = {position};
    decompose<false>(nest.space, from, to, positions, [&](int, int d, auto coordinate) KS_INLINE {
      nest.advance(tile.offsets, d, coordinate);
      tile.last_along |= u32(coordinate + 1 == u32(nest.space.dims[d].extent)) << d;
    });
    return tile;
  }

  KS_FN int extent(const abi::TileSlot& slot) const {
    return last_along & slot.dim_bit ? slot.last : slot.extent;
  }

  // The offset in a buffer of an operand's first element.
  template <class Args>
  KS_FN int origin(const Args& args, const abi::Stage& stage, int operand) const {
    return stage.origin + int((u64(args.data[operand]) + offsets[operand]) & 15);
  }

  // Calls `move(shared, global, begin, end)` for each chunk that holds part of an operand's tile.
  // Bytes `begin..end` of the chunk, clipped to `0..16`, belong to the tile. A run's first chunk
  // starts at a multiple of `Alignment`.
  template <int Threads, int Alignment, class Args, class Move>
  KS_FN void for_each_chunk(const Args& args, const abi::TileSlot* slots, const abi::Stage& stage,
                            int operand, char* buffer, Move move) const {
    int low = stage.low, run_bytes = stage.run_bytes;
    if (last_along & stage.ragged_dims) {
      KS_ROLLED for (u32 left = stage.run_slots; left != 0; left &= left - 1) {
        const int s = __ffs(left) - 1;
        const int missing = (slots[s].extent - extent(slots[s])) * stage.shared[s];
        low -= least(missing, 0);
        run_bytes -= greatest(missing, -missing);
      }
    }

    KS_ROLLED for (int line = threadIdx.x; line < stage.lines; line += Threads) {
      u32 rest = line;
      int along = 16 * take(rest, stage.chunks);
      char* global = args.data[operand] + offsets[operand] + low;
      char* shared = buffer + origin(args, stage, operand) + low;
      int left = extent(stage.sweep.slot);
      KS_ROLLED for (int r = 0; r < stage.row_count; ++r) {
        const abi::StageRow& row = stage.rows[r];
        const int coordinate = take(rest, row.slot.lanes);
        if (coordinate >= extent(row.slot)) left = 0;
        global += u32(coordinate) * row.global;
        shared += coordinate * row.shared;
      }
      global += rest * stage.sweep.global;
      shared += int(rest) * stage.sweep.shared;

      const int pace = stage.sweep.slot.lanes.extent;
      const i64 global_step = u32(pace) * stage.sweep.global;
      const int shared_step = pace * stage.sweep.shared;
      KS_ROLLED for (left -= rest; left > 0; left -= pace) {
        const int at = along - (u32(u64(global)) & (Alignment - 1));
        if (at < run_bytes && (Alignment == 16 || at > -16)) move(shared + at, global + at, -at, run_bytes - at);
        global += global_step, shared += shared_step, along += stage.sweep_bytes;
      }
    }
  }

  // Starts copying every input's tile into `buffer`; `await_copies` ends it. Whole chunks are read:
  // each holds a byte of the array, so none can cross into an unmapped page.
  template <class K, int Threads>
  KS_FN void fetch(const typename K::Args& args, const abi::TileSlot* slots,
                   const abi::Stage* stages, char* buffer) const {
    K::Inputs::for_each([&](auto input) KS_INLINE {
      using T = TypeOf<decltype(input)>;
      if (args.data[input] == nullptr) {
        if (threadIdx.x == 0) *reinterpret_cast<T*>(buffer + stages[input].origin) = K::value(args, input);
        return;
      }
      for_each_chunk<Threads, 16>(args, slots, stages[input], input, buffer,
                                  [](char* shared, const char* global, int, int)
                                      KS_INLINE { copy_async(shared, global); });
    });
  }
};

// Where each of `N` operands has an element of a tile, or how far away the next one is. The compiler
// drops the members that go unused.
template <int N>
struct Cursor {
  int shared[N];
  typename Tile<N>::Tiles::Offsets global;

  KS_FN void advance(const abi::Stage* stages, int slot, int steps) {
    KS_UNROLL for (int j = 0; j < N; ++j) {
      shared[j] += steps * stages[j].shared[slot];
      global[j] += u32(steps) * stages[j].global[slot];
    }
  }

  KS_FN void advance(const Cursor& step) {
    KS_UNROLL for (int j = 0; j < N; ++j) shared[j] += step.shared[j], global[j] += step.global[j];
  }

  template <class Tag>
  KS_FN TypeOf<Tag>& element(Tag operand) const {
    return *reinterpret_cast<TypeOf<Tag>*>(dynamic_shared + shared[operand]);
  }

  template <class Inputs>
  KS_FN typename Inputs::Values read() const {
    typename Inputs::Values values;
    Inputs::for_each([&](auto input) KS_INLINE { values[input] = element(input); });
    return values;
  }
};

template <class Piece>
KS_FN void store_piece(char* global, const char* shared, int& at, bool wanted) {
  if (!wanted) return;
  *reinterpret_cast<Piece*>(global + at) = *reinterpret_cast<const Piece*>(shared + at);
  at += sizeof(Piece);
}

// Writes bytes `begin..end` of a chunk, clipped to `0..16`, in the fewest aligned pieces. Both are
// multiples of `Grain`.
template <int Grain>
KS_FN void store_chunk(char* global, const char* shared, int begin, int end) {
  int at = 0;
  if (begin <= 0 && end >= 16) return store_piece<uint4>(global, shared, at, true);
  at = greatest(begin, 0);
  end = least(end, 16);
  store_piece<u8>(global, shared, at, Grain <= 1 && at & 1);
  store_piece<u16>(global, shared, at, Grain <= 2 && at & 2 && at + 2 <= end);
  store_piece<u32>(global, shared, at, Grain <= 4 && at & 4 && at + 4 <= end);
  store_piece<u64>(global, shared, at, at + 8 <= end);
  store_piece<u32>(global, shared, at, Grain <= 4 && at + 4 <= end);
  store_piece<u16>(global, shared, at, Grain <= 2 && at + 2 <= end);
  store_piece<u8>(global, shared, at, Grain <= 1 && at < end);
}

}  // namespace ks
