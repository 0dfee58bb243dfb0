// Short, misaligned or interleaved dimensions, and operators that keep order: tiles are read in
// each input's own order into shared memory, one ahead of the tile being reduced.
//
// A tile has more results than the block has teams only where it holds all their elements.
#pragma once
#include "ks/reduce/combine.cuh"
#include "ks/staging.cuh"

namespace ks::reduce {

template <class K>
struct Tiled {
  static constexpr int threads = abi::REDUCE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int counter = operand_count<K>;
  static constexpr int N = counter + 1;
  static constexpr int inputs = K::Inputs::count;
  static constexpr int U = K::cheap ? 8 : 1;

  using Acc = typename Fold<K>::Acc;

  struct Plan {
    abi::Share share;
    abi::PiecePlan pieces;
    typename Tile<N>::Tiles nest;
    abi::Stage stages[N];
  };

  // A position within a tile. The compiler drops the members that go unused.
  struct Cursor {
    int shared[inputs];
    typename Tile<N>::Tiles::Offsets global;

    KS_FN void advance(const Plan& plan, int slot, int steps) {
      KS_UNROLL for (int j = 0; j < inputs; ++j) shared[j] += steps * plan.stages[j].shared[slot];
      KS_UNROLL for (int j = inputs; j < N; ++j) global[j] += u32(steps) * plan.stages[j].global[slot];
    }

    // Moves to position `rest` in slots `From..To`, and returns whether the tile reaches it.
    template <int From, int To>
    KS_FN bool seek(const Plan& plan, const Tile<N>& tile, u32 rest) {
      bool inside = true;
      KS_UNROLL for (int s = From; s < To; ++s) {
        const abi::TileSlot& slot = plan.pieces.slots[s];
        if (slot.extent == 1) break;
        const int coordinate = take(rest, slot.lanes);
        inside &= coordinate < tile.extent(slot);
        advance(plan, s, coordinate);
      }
      return inside;
    }
  };

  template <int Count>
  static KS_FN void take_elements(const Fold<K>& fold, const Plan& plan, Cursor& cursor, i64 result, Acc& acc) {
    KS_UNROLL for (int u = 0; u < Count; ++u, cursor.advance(plan, 0, 1)) {
      typename K::Inputs::Values values;
      K::Inputs::for_each([&](auto input) KS_INLINE {
        values[input] = *reinterpret_cast<const TypeOf<decltype(input)>*>(dynamic_shared + cursor.shared[input]);
      });
      acc = fold.reduce(acc, fold.map(values, {cursor.global[counter], result, plan.share.count}));
    }
  }

  // Folds this thread's pieces of the result whose first element in the tile is at `start`.
  static KS_FN void take_pieces(const Fold<K>& fold, const Plan& plan, const Tile<N>& tile, int member,
                                const Cursor& start, i64 result, Acc& acc) {
    const abi::PiecePlan& pieces = plan.pieces;
    const int end = least(pieces.pieces, (member + 1) * pieces.pieces_per_thread);
    KS_ROLLED for (int piece = member * pieces.pieces_per_thread; piece < end; ++piece) {
      u32 rest = piece;
      const int first = take(rest, pieces.slots[0].lanes) * pieces.span;
      Cursor cursor = start;
      cursor.advance(plan, 0, first);
      if (!cursor.template seek<1, abi::REDUCED_SLOTS>(plan, tile, rest)) continue;
      int left = least(pieces.span, tile.extent(pieces.slots[0]) - first);
      if constexpr (U > 1) {
        KS_ROLLED for (; left >= U; left -= U) take_elements<U>(fold, plan, cursor, result, acc);
        if (left > 0 && left & 4) take_elements<4>(fold, plan, cursor, result, acc);
        if (left > 0 && left & 2) take_elements<2>(fold, plan, cursor, result, acc);
        if (left > 0 && left & 1) take_elements<1>(fold, plan, cursor, result, acc);
      } else {
        KS_ROLLED for (; left > 0; --left) take_elements<1>(fold, plan, cursor, result, acc);
      }
    }
  }

  // A tile that has been fetched, or is on its way.
  struct Staged {
    Tile<N> tile;
    int origin[inputs];
  };

  static KS_FN Staged fetch(const typename K::Args& args, const Plan& plan, const Tile<N>& results, i64 step,
                            int buffer) {
    Staged staged{results.moved(plan.nest, 0, plan.share.reduced_rank, step)};
    staged.tile.template fetch<K, threads>(args, plan.pieces.slots, plan.stages, dynamic_shared + buffer);
    KS_UNROLL for (int j = 0; j < inputs; ++j) {
      staged.origin[j] = buffer + staged.tile.origin(args, plan.stages[j], j);
    }
    return staged;
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (K::Inputs::largest_bytes() <= abi::WIDE_BYTES) {
      const Fold<K> fold{args};
      const abi::Share& share = plan.share;
      const Team team = Team::of(share);
      const Steps steps = Steps::of(share);
      char* const exchange = dynamic_shared + plan.pieces.exchange;

      Tile<N> results = Tile<N>{}.moved(plan.nest, share.reduced_rank, plan.nest.space.rank, blockIdx.x);
      const i64 first_result = share.first_result + results.offsets[counter];
      results.offsets[counter] = share.first_index;

      Staged current = fetch(args, plan, results, steps.begin, 0);
      await_copies();

      KS_ROLLED for (int round = 0; round < plan.pieces.tile_results; round += team.teams) {
        Cursor place = {{}, results.offsets};
        place.global[counter] = first_result;
        const int number = round + team.number;
        const bool active = place.template seek<abi::REDUCED_SLOTS, abi::TILE_SLOTS>(plan, results, number) &&
                            number < plan.pieces.tile_results;
        const i64 result = place.global[counter];

        Acc acc[] = {fold.identity()};
        int buffer = 0;
        KS_ROLLED for (int ahead = int(steps.end - steps.begin) - 1;; --ahead) {
          const Staged now = current;
          if (ahead > 0) {
            buffer = plan.pieces.buffer_bytes - buffer;
            current = fetch(args, plan, results, steps.end - ahead, buffer);
          }
          Cursor start = place;
          KS_UNROLL for (int j = 0; j < inputs; ++j) start.shared[j] += now.origin[j];
          start.global[counter] = now.tile.offsets[counter];
          if (active) take_pieces(fold, plan, now.tile, team.member, start, result, acc[0]);
          if (ahead == 0) break;

          // The leader carries the total, and its pieces come first in the next tile.
          if constexpr (K::ordered) {
            combine_team(fold, team, acc, exchange);
            if (!team.leads()) acc[0] = fold.identity();
          }
          await_copies();
        }
        // Most small results belong to one thread.
        const bool alone = team.size == 1 && gridDim.y == 1;
        if ((alone || combine(fold, share, team, acc, exchange)) && active) {
          fold.write(acc[0], {0, result, share.count}, place.global);
        }
      }
    }
  }
};

}  // namespace ks::reduce
