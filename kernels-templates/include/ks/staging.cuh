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

// `last_along` has a bit for each dimension along which the tile is the last.
KS_FN int tile_extent(u32 last_along, const abi::TileSlot& slot) {
  return last_along & slot.dim_bit ? slot.last : slot.extent;
}

// Where in a buffer the element at `first`, a tile's first, goes.
KS_FN int staged_origin(const abi::Stage& stage, const char* first) { return stage.origin + int(u64(first) & 15); }

// One operand's part of a tile, as runs of bytes. Nothing here depends on the kernel, so that all
// of its operands and variants share one instantiation.
template <int Threads>
struct Runs {
  const abi::Stage& stage;
  u32 last_along;
  int run_bytes;
  char *first_global, *first_shared;  // where the first run starts

  // `first` is the operand's first element in this tile.
  KS_FN Runs(const abi::TileSlot* slots, const abi::Stage& stage, u32 last_along, char* first, char* buffer)
      : stage(stage), last_along(last_along), run_bytes(stage.run_bytes) {
    int low = stage.low;
    if (last_along & stage.ragged_dims) {
      KS_ROLLED for (u32 left = stage.run_slots; left != 0; left &= left - 1) {
        const int s = __ffs(left) - 1;
        const int missing = (slots[s].extent - tile_extent(last_along, slots[s])) * stage.shared[s];
        low -= least(missing, 0);
        run_bytes -= greatest(missing, -missing);
      }
    }
    first_global = first + low;
    first_shared = buffer + staged_origin(stage, first) + low;
  }

  // Shares the runs among `lines` lines, which step `pace` runs at a time, and calls
  // `visit(shared, global, phase, along)` with the start of each run and the low bits of its global
  // address. `lane(rest)` takes a line's place along its runs, in bytes, off its number; each step
  // adds `sweep_bytes` to it.
  template <class Lane, class Visit>
  KS_FN void for_each(int lines, int pace, int sweep_bytes, Lane lane, Visit visit) const {
    KS_ROLLED for (int line = threadIdx.x; line < lines; line += Threads) {
      u32 rest = line;
      int along = lane(rest);
      i64 offset = 0;
      char* shared = first_shared;
      int left = tile_extent(last_along, stage.sweep.slot);
      KS_ROLLED for (int r = 0; r < stage.row_count; ++r) {
        const abi::StageRow& row = stage.rows[r];
        const int coordinate = take(rest, row.slot.lanes);
        if (coordinate >= tile_extent(last_along, row.slot)) left = 0;
        offset += u32(coordinate) * row.global;
        shared += coordinate * row.shared;
      }
      offset += rest * stage.sweep.global;
      shared += int(rest) * stage.sweep.shared;

      const i64 global_step = u32(pace) * stage.sweep.global;
      const int shared_step = pace * stage.sweep.shared;
      char* global = first_global + offset;
      // Were `phase` taken from `global` in each turn, the compiler would carry that pointer twice.
      u32 phase = u32(u64(first_global)) + u32(offset);
      KS_ROLLED for (left -= rest; left > 0; left -= pace) {
        visit(shared, global, phase, along);
        global += global_step, phase += u32(global_step), shared += shared_step, along += sweep_bytes;
      }
    }
  }

  // Calls `move(shared, global, at)` for each chunk that may hold part of a run. The stretch of
  // `Alignment` bytes around the chunk starts `at` bytes into the run.
  template <int Alignment, class Move>
  KS_FN void for_each_chunk(Move move) const {
    const auto lane = [&](u32& rest) KS_INLINE { return 16 * take(rest, stage.chunks); };
    const auto visit = [&](char* shared, char* global, u32 phase, int along) KS_INLINE {
      const int at = along - phase % Alignment;
      move(shared + at, global + at, Alignment == 16 ? at : at - (along & 16));
    };
    for_each(stage.lines, stage.sweep.slot.lanes.extent, stage.sweep_bytes, lane, visit);
  }

  // Starts the copy to shared memory; `await_copies` ends it. Whole chunks are read: each holds a
  // byte of the array, so none can cross into an unmapped page.
  KS_FN void fetch() const {
    for_each_chunk<16>([&](char* shared, const char* global, int at) KS_INLINE {
      if (at < run_bytes) copy_async(shared, global);
    });
  }

  // Writes to global memory in one transaction for each sector: whole ones in chunks, and those at
  // the ends of runs by a thread for each `Piece`.
  template <class Piece>
  KS_FN void store() const {
    constexpr int sector = abi::SECTOR_BYTES, pieces = sector / sizeof(Piece);
    for_each_chunk<sector>([&](const char* shared, char* global, int at) KS_INLINE {
      if (at >= 0 && at + sector <= run_bytes) copy<uint4>(global, shared);
    });
    const auto lane = [](u32& rest) KS_INLINE {
      const int along = rest % pieces * sizeof(Piece);
      rest /= pieces;
      return along;
    };
    const auto visit = [&](const char* shared, char* global, u32 phase, int along) KS_INLINE {
      // This thread's pieces of the sectors that hold the byte before the run and the byte after it.
      const u32 head = along - 1 - (phase - 1) % sector, tail = along + run_bytes - (phase + run_bytes) % sector;
      if (head < u32(run_bytes)) copy<Piece>(global + head, shared + head);
      if (tail < u32(run_bytes) && tail != head) copy<Piece>(global + tail, shared + tail);
    };
    for_each(stage.end_lines * pieces, stage.end_pace, 0, lane, visit);
  }
};

// One tile of a nest whose space counts tiles.
template <int N>
struct Tile {
  using Tiles = Nest<N, false>;

  typename Tiles::Offsets offsets;
  u32 last_along;

  KS_FN Tile moved(const Tiles& nest, int from, int to, i64 position) const {
    Tile tile = *this;
    const i64 positions[] = {position};
    decompose<false>(nest.space, from, to, positions, [&](int, int d, auto coordinate) KS_INLINE {
      nest.advance(tile.offsets, d, coordinate);
      tile.last_along |= u32(coordinate + 1 == u32(nest.space.dims[d].extent)) << d;
    });
    return tile;
  }

  KS_FN int extent(const abi::TileSlot& slot) const { return tile_extent(last_along, slot); }

  // The offset in a buffer of an operand's first element.
  KS_FN int origin(char* const* data, const abi::Stage* stages, int operand) const {
    return staged_origin(stages[operand], data[operand] + offsets[operand]);
  }

  // Starts copying every input's tile into `buffer`.
  template <class K, int Threads>
  KS_FN void fetch(const typename K::Args& args, const abi::TileSlot* slots,
                   const abi::Stage* stages, char* buffer) const {
    K::Inputs::for_each([&](auto input) KS_INLINE {
      if (args.data[input] != nullptr || threadIdx.x != 0) return;
      *reinterpret_cast<TypeOf<decltype(input)>*>(buffer + stages[input].origin) = K::value(args, input);
    });
    // One copy of the code serves all inputs, for the sake of build time.
    KS_ROLLED for (int input = 0; input < K::Inputs::count; ++input) {
      if (args.data[input] == nullptr) continue;
      i64 offset = offsets[0];  // a subscript known only at run time would put them all in memory
      KS_UNROLL for (int j = 1; j < K::Inputs::count; ++j) offset = j == input ? offsets[j] : offset;
      Runs<Threads>(slots, stages[input], last_along, args.data[input] + offset, buffer).fetch();
    }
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
