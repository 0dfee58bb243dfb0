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

template <class Piece>
KS_FN void copy(char* to, const char* from) {
  *reinterpret_cast<Piece*>(to) = *reinterpret_cast<const Piece*>(from);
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

  // Shares an operand's tile among `lines` lines, which step `pace` runs at a time, and calls
  // `visit(shared, global, run_bytes, along)` with the start of each run. `lane(rest)` takes a line's
  // place along its runs, in bytes, off its number.
  template <int Threads, class Args, class Lane, class Visit>
  KS_FN void for_each_run(const Args& args, const abi::TileSlot* slots, const abi::Stage& stage, int operand,
                          char* buffer, int lines, int pace, Lane lane, Visit visit) const {
    int low = stage.low, run_bytes = stage.run_bytes;
    if (last_along & stage.ragged_dims) {
      KS_ROLLED for (u32 left = stage.run_slots; left != 0; left &= left - 1) {
        const int s = __ffs(left) - 1;
        const int missing = (slots[s].extent - extent(slots[s])) * stage.shared[s];
        low -= least(missing, 0);
        run_bytes -= greatest(missing, -missing);
      }
    }

    KS_ROLLED for (int line = threadIdx.x; line < lines; line += Threads) {
      u32 rest = line;
      int along = lane(rest);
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

      const i64 global_step = u32(pace) * stage.sweep.global;
      const int shared_step = pace * stage.sweep.shared;
      KS_ROLLED for (left -= rest; left > 0; left -= pace) {
        visit(shared, global, run_bytes, along);
        global += global_step, shared += shared_step, along += stage.sweep_bytes;
      }
    }
  }

  // Calls `move(shared, global, at, run_bytes)` for each chunk that may hold part of a run. The
  // stretch of `Alignment` bytes around the chunk starts `at` bytes into the run.
  template <int Threads, int Alignment, class Args, class Move>
  KS_FN void for_each_chunk(const Args& args, const abi::TileSlot* slots, const abi::Stage& stage,
                            int operand, char* buffer, Move move) const {
    for_each_run<Threads>(
        args, slots, stage, operand, buffer, stage.lines, stage.sweep.slot.lanes.extent,
        [&](u32& rest) KS_INLINE { return 16 * take(rest, stage.chunks); },
        [&](char* shared, char* global, int run_bytes, int along) KS_INLINE {
          const int at = along - (u32(u64(global)) & (Alignment - 1));
          move(shared + at, global + at, Alignment == 16 ? at : at - (along & 16), run_bytes);
        });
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
                                  [](char* shared, const char* global, int at, int run_bytes) KS_INLINE {
                                    if (at < run_bytes) copy_async(shared, global);
                                  });
    });
  }

  // Writes an output's tile from `buffer`, in one transaction for each sector: whole ones in chunks,
  // and those at the ends of runs by a thread for each `Piece`.
  template <int Threads, class Piece, class Args>
  KS_FN void store(const Args& args, const abi::TileSlot* slots, const abi::Stage& stage, int operand,
                   char* buffer) const {
    constexpr int sector = abi::SECTOR_BYTES, pieces = sector / sizeof(Piece);
    for_each_chunk<Threads, sector>(args, slots, stage, operand, buffer,
                                    [](const char* shared, char* global, int at, int run_bytes) KS_INLINE {
                                      if (at >= 0 && at + sector <= run_bytes) copy<uint4>(global, shared);
                                    });
    const auto lane = [](u32& rest) KS_INLINE {
      const int along = rest % pieces * sizeof(Piece);
      rest /= pieces;
      return along;
    };
    for_each_run<Threads>(
        args, slots, stage, operand, buffer, stage.end_lines * pieces, stage.end_pace, lane,
        [](const char* shared, char* global, int run_bytes, int along) KS_INLINE {
          const int head = -u32(u64(global)) & (sector - 1), tail = head + ((run_bytes - head) & -sector);
          if (along < least(head, run_bytes)) copy<Piece>(global + along, shared + along);
          if (tail >= 0 && tail + along < run_bytes) copy<Piece>(global + tail + along, shared + tail + along);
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

}  // namespace ks
