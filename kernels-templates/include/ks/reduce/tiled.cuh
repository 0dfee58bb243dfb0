// Short, misaligned or interleaved dimensions, and operators that keep order: tiles are read in
// each input's own order into shared memory, one ahead of the tile being reduced.
#pragma once
#include "ks/reduce/combine.cuh"
#include "ks/staging.cuh"

namespace ks::reduce {

template <class K>
struct Tiled {
  static constexpr int threads = abi::REDUCE_THREADS;
  static constexpr int resident_blocks = resident_blocks_for<K>;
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

  // Moves to position `rest` in slots `From..To`, and returns whether the tile reaches it.
  template <int From, int To>
  static KS_FN bool seek(const Plan& plan, const Tile<N>& tile, u32 rest, Cursor<N>& cursor) {
    bool inside = true;
    KS_UNROLL for (int s = From; s < To; ++s) {
      const abi::TileSlot& slot = plan.pieces.slots[s];
      if (slot.extent == 1) break;
      const int coordinate = take(rest, slot.lanes);
      inside &= coordinate < tile.extent(slot);
      cursor.advance(plan.stages, s, coordinate);
    }
    return inside;
  }

  template <int Count>
  static KS_FN void take_elements(const Fold<K>& fold, const Plan& plan, Cursor<N>& cursor, i64 result, Acc& acc) {
    KS_UNROLL for (int u = 0; u < Count; ++u, cursor.advance(plan.stages, 0, 1)) {
      const auto values = cursor.template read<typename K::Inputs>();
      acc = fold.reduce(acc, fold.map(values, {cursor.global[counter], result, plan.share.count}));
    }
  }

  // Folds this thread's pieces of the result whose first element in the tile is at `start`.
  static KS_FN void take_pieces(const Fold<K>& fold, const Plan& plan, const Tile<N>& tile, int member,
                                const Cursor<N>& start, i64 result, Acc& acc) {
    const abi::PiecePlan& pieces = plan.pieces;
    const int end = least(pieces.pieces, (member + 1) * pieces.pieces_per_thread);
    KS_ROLLED for (int piece = member * pieces.pieces_per_thread; piece < end; ++piece) {
      u32 rest = piece;
      const int first = take(rest, pieces.slots[0].lanes) * pieces.span;
      Cursor<N> cursor = start;
      cursor.advance(plan.stages, 0, first);
      if (!seek<1, abi::REDUCED_SLOTS>(plan, tile, rest, cursor)) continue;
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

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (K::Inputs::largest_bytes() <= abi::WIDE_BYTES) {
      const Fold<K> fold{args};
      const abi::Share& share = plan.share;
      const Team team = Team::of(share);
      const auto steps = Steps<u32>::of(share);
      char* const exchange = dynamic_shared + plan.pieces.exchange;

      Tile<N> results = Tile<N>{}.moved(plan.nest, share.reduced_rank, plan.nest.space.rank, blockIdx.x);
      Cursor<N> place = {{}, results.offsets};
      const bool active = seek<abi::REDUCED_SLOTS, abi::TILE_SLOTS>(plan, results, team.number, place) &&
                          team.number < plan.pieces.tile_results;
      const i64 result = share.first_result + place.global[counter];
      results.offsets[counter] = share.first_index;

      // Each turn fetches a tile while it folds in the one before.
      Acc acc[] = {fold.identity()};
      Tile<N> fetched = results;
      int buffer = 0;
      KS_ROLLED for (u32 step = steps.begin;; ++step) {
        const Tile<N> tile = fetched;
        Cursor<N> start = place;
        KS_UNROLL for (int j = 0; j < inputs; ++j) start.shared[j] += buffer + tile.origin(args, plan.stages[j], j);
        start.global[counter] = tile.offsets[counter];

        if (step < steps.end) {
          if (step > steps.begin) buffer = plan.pieces.buffer_bytes - buffer;
          fetched = results.moved(plan.nest, 0, share.reduced_rank, step);
          fetched.template fetch<K, threads>(args, plan.pieces.slots, plan.stages, dynamic_shared + buffer);
        }
        if (step > steps.begin && active) take_pieces(fold, plan, tile, team.member, start, result, acc[0]);
        if (step == steps.end) break;

        // The leader carries the total, and its pieces come first in the next tile.
        if constexpr (K::ordered) {
          combine_team(fold, team, acc, exchange);
          if (!team.leads()) acc[0] = fold.identity();
        }
        await_copies();
      }
      if (combine(fold, share, team, acc, exchange) && active) {
        fold.write(acc[0], {0, result, share.count}, place.global);
      }
    }
  }
};

}  // namespace ks::reduce
