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
  static constexpr int U = K::cheap ? abi::TILE_UNROLL : 1;

  using Acc = typename Fold<K>::Acc;

  using Plan = abi::PiecesPlan<typename Tile<N>::Tiles>;

  // What one thread takes of every tile.
  struct Box {
    int first[abi::REDUCED_SLOTS];
    Cursor<N> corner;  // from the tile's first element
  };

  static KS_FN Box box_of(const Plan& plan, u32 member, Cursor<N> result, bool active) {
    Box box{{}, result};
    KS_UNROLL for (int s = 0; s < abi::REDUCED_SLOTS; ++s) {
      box.first[s] = take(member, plan.pieces.slots[s].lanes) * plan.pieces.spans[s];
      box.corner.advance(plan.stages, s, box.first[s]);
    }
    if (member != 0 || !active) box.first[abi::REDUCED_SLOTS - 1] = abi::MAX_TILE_ELEMENTS;
    return box;
  }

  template <int Count>
  static KS_FN void take_elements(const Fold<K>& fold, const Plan& plan, Cursor<N>& cursor, i64 result, Acc& acc) {
    KS_UNROLL for (int u = 0; u < Count; ++u, cursor.advance(plan.stages, 0, 1)) {
      const auto values = cursor.template read<typename K::Inputs>();
      acc = fold.reduce(acc, fold.map(values, {cursor.global[counter], result, plan.share.count}));
    }
  }

  // Folds in the part of `box` that `tile` has, in order.
  template <int Slot>
  static KS_FN void take_box(const Fold<K>& fold, const Plan& plan, const Tile<N>& tile, const Box& box,
                             Cursor<N> cursor, i64 result, Acc& acc) {
    int left = least(plan.pieces.spans[Slot], tile.extent(plan.pieces.slots[Slot]) - box.first[Slot]);
    if constexpr (Slot > 0) {
      KS_ROLLED for (; left > 0; --left, cursor.advance(plan.stages, Slot, 1)) {
        take_box<Slot - 1>(fold, plan, tile, box, cursor, result, acc);
      }
    } else if (left > 0) {
      // The odd ones come first, so that nothing needs the cursor after the main loop.
      if constexpr (U > 1) {
        KS_ROLLED for (int odd = left & (U / 2 - 1); odd > 0; --odd) take_elements<1>(fold, plan, cursor, result, acc);
        if (left & U / 2) take_elements<U / 2>(fold, plan, cursor, result, acc);
      }
      KS_ROLLED for (; left >= U; left -= U) take_elements<U>(fold, plan, cursor, result, acc);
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
      u32 rest = team.number;
      bool active = team.number < plan.pieces.tile_results;
      KS_UNROLL for (int s = abi::REDUCED_SLOTS; s < abi::TILE_SLOTS; ++s) {
        const int coordinate = take(rest, plan.pieces.slots[s].lanes);
        active &= coordinate < results.extent(plan.pieces.slots[s]);
        place.advance(plan.stages, s, coordinate);
      }
      const i64 result = share.first_result + place.global[counter];
      place.global[counter] = 0;
      results.offsets[counter] = share.first_index;
      const Box box = box_of(plan, team.member, place, active);

      // Each turn fetches a tile while it folds in the one before.
      Acc acc[] = {fold.identity()};
      Tile<N> fetched = results;
      int buffer = 0;
      KS_ROLLED for (u32 step = steps.begin;; ++step) {
        const Tile<N> tile = fetched;
        Cursor<N> start = box.corner;
        KS_UNROLL for (int j = 0; j < inputs; ++j) start.shared[j] += buffer + tile.origin(args.data, plan.stages, j);
        start.global[counter] += tile.offsets[counter];

        if (step < steps.end) {
          if (step > steps.begin) buffer = plan.pieces.buffer_bytes - buffer;
          fetched = results.moved(plan.nest, 0, share.reduced_rank, step);
          fetched.template fetch<K, threads>(args, plan.pieces.slots, plan.stages, dynamic_shared + buffer);
        }
        if (step > steps.begin) take_box<abi::REDUCED_SLOTS - 1>(fold, plan, tile, box, start, result, acc[0]);
        if (step == steps.end) break;

        // The leader carries the total, and its box comes first in the next tile.
        if constexpr (K::ordered) {
          combine_team(fold, team, acc, exchange);
          if (!team.leads()) acc[0] = fold.identity();
        }
        await_copies();
      }
      if (combine(fold, share, team, acc, exchange) && active) {
        fold.write(acc[0], {0, result, share.count}, place.global);
      }
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::reduce
