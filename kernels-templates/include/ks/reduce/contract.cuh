// Reductions whose inputs broadcast like a matrix product, for any map and operator: a block
// computes a square tile of results from panels in shared memory, each thread a few quads by a few.
#pragma once
#include "ks/abi/tuning/contract.cuh"
#include "ks/reduce/combine.cuh"
#include "ks/reduce/panel.cuh"

namespace ks::reduce {

// Inputs `First .. First + Count` come through panels; the others have one value for a whole tile.
// Of two, the first follows the rows and the second the columns. Of more, the plan says.
template <class K, int Side, int Depth, int First, int Count, int MaxBytes>
struct Contract {
  using Inputs = typename K::Inputs;
  using Acc = typename Fold<K>::Acc;
  using Offsets = typename ReductionNest<K>::Offsets;

  static constexpr int threads = abi::CONTRACT_THREADS;
  static constexpr int resident_blocks = sizeof(Acc) * Side * Side <= 65536 && K::cheap ? 2 : 1;
  static constexpr int counter = operand_count<K>;
  static constexpr int quadrant = 64;  // the side that the block's threads cover with one quad each
  static constexpr int Q = Side / quadrant, R = 4 * Q;
  static constexpr int depth_dim = 0, row_dim = 1, column_dim = 2;

  struct Plan {
    abi::Share share;
    abi::ContractPlan contract;
    ReductionNest<K> nest;
  };

  template <class T, int>
  using PanelOf = Panel<T, Side, Depth, threads>;
  template <class T, int>
  using Fragment = Pack<T, 4>[Q];

  template <class F>
  static KS_FN void for_each_panel(F f) {
    int shared = 0;
    Inputs::for_each([&](auto input) KS_INLINE {
      if constexpr (decltype(input)::value >= First && decltype(input)::value < First + Count) {
        f(input, shared);
        shared += PanelOf<TypeOf<decltype(input)>, 0>::bytes;
      }
    });
  }

  static KS_FN int stage_bytes() {
    int bytes = 0;
    for_each_panel([&](auto input, int) KS_INLINE { bytes += PanelOf<TypeOf<decltype(input)>, 0>::bytes; });
    return bytes;
  }

  const Fold<K> fold;
  const Plan& plan;
  Offsets origin;     // of the tile's first result
  int rows, columns;  // that exist in this tile
  int row, column;    // of this thread's first result
  typename Inputs::Values constants;

  KS_FN Contract(const typename K::Args& args, const Plan& plan) : fold{args}, plan(plan) {
    const u32 line = blockIdx.x / plan.contract.column_tiles, batch = line / plan.contract.row_tiles;
    const i64 first_row = i64(line - batch * plan.contract.row_tiles) * Side;
    const i64 first_column = i64(blockIdx.x - line * plan.contract.column_tiles) * Side;
    origin = plan.nest.locate(plan.share.reduced_rank, plan.nest.space.rank, batch);
    plan.nest.advance(origin, row_dim, first_row);
    plan.nest.advance(origin, column_dim, first_column);
    origin[counter] += plan.share.first_result;
    rows = int(least(i64(Side), extent(row_dim) - first_row));
    columns = int(least(i64(Side), extent(column_dim) - first_column));

    // A warp covers 4 by 8 quads, so that its reads of either panel are one transaction.
    const int warp = threadIdx.x / warp_threads, lane = threadIdx.x % warp_threads;
    row = 4 * (warp / 2 * 4 + lane / 2 % 4);
    column = 4 * (warp % 2 * 8 + lane / 8 * 2 + lane % 2);
    constants = fold.read(origin);
  }

  KS_FN i64 extent(int d) const { return plan.nest.space.dims[d].extent; }
  KS_FN i64 stride(int operand, int d) const { return plan.nest.strides[operand].step[d]; }

  KS_FN bool follows_columns(int input) const {
    return Count == 2 ? input != First : plan.contract.column_inputs >> input & 1;
  }

  KS_FN PanelSource source(int input, i64 offset) const {
    const bool across = follows_columns(input);
    const int side_extent = across ? columns : rows;
    return {fold.args.data[input] + offset, stride(input, across ? column_dim : row_dim),
            stride(input, depth_dim), side_extent, bool(plan.contract.depth_major >> input & 1),
            (plan.contract.packed >> input & 1) && side_extent == Side};
  }

  // Folds in layer `depth` of the panels at `stage`.
  KS_FN void take_layer(const char* stage, int depth, i64 index, Acc (&acc)[R * R]) const {
    typename Inputs::template Each<Fragment, 0> fragments;
    for_each_panel([&](auto input, int shared) KS_INLINE {
      using T = TypeOf<decltype(input)>;
      const T* first = reinterpret_cast<const T*>(stage + shared) + depth * PanelOf<T, 0>::pitch +
                       (follows_columns(input) ? column : row);
      KS_UNROLL for (int q = 0; q < Q; ++q) fragments[input][q].load(first + q * quadrant);
    });
    KS_UNROLL for (int m = 0; m < R; ++m) {
      KS_UNROLL for (int n = 0; n < R; ++n) {
        typename Inputs::Values values = constants;
        for_each_panel([&](auto input, int) KS_INLINE {
          values[input] = follows_columns(input) ? fragments[input][n / 4].get(n % 4)
                                                 : fragments[input][m / 4].get(m % 4);
        });
        const i64 result = origin[counter] +
                           least(row + m / 4 * quadrant + m % 4, rows - 1) * stride(counter, row_dim) +
                           least(column + n / 4 * quadrant + n % 4, columns - 1) * stride(counter, column_dim);
        acc[m * R + n] = fold.reduce(acc[m * R + n], fold.map(values, {index, result, plan.share.count}));
      }
    }
  }

  // Folds in depths `begin..end` at one position of the other reduced dimensions.
  KS_FN void take_depths(const Offsets& offsets, i64 begin, i64 end, Acc (&acc)[R * R]) const {
    typename Inputs::template Each<PanelOf, 0> panels;
    const auto load = [&](i64 depth) KS_INLINE {
      for_each_panel([&](auto input, int) KS_INLINE {
        if (Count > 2 && fold.args.data[input] == nullptr) return panels[input].fill(constants[input]);
        panels[input].load(source(input, offsets[input]), depth, int(least(i64(Depth), end - depth)));
      });
    };
    const auto store = [&](int stage) KS_INLINE {
      for_each_panel([&](auto input, int shared) KS_INLINE {
        panels[input].store(plan.contract.depth_major >> input & 1, dynamic_shared + stage + shared);
      });
      __syncthreads();
    };
    const auto index = [&](i64 depth) KS_INLINE { return offsets[counter] + depth * stride(counter, depth_dim); };

    int stage = 0;
    i64 depth = begin;
    load(depth);
    store(stage);
    KS_ROLLED for (; depth + Depth < end; depth += Depth) {
      load(depth + Depth);
      if constexpr (K::cheap) {
        KS_UNROLL for (int k = 0; k < Depth; ++k) take_layer(dynamic_shared + stage, k, index(depth + k), acc);
      } else {
        KS_ROLLED for (int k = 0; k < Depth; ++k) take_layer(dynamic_shared + stage, k, index(depth + k), acc);
      }
      stage = stage_bytes() - stage;
      store(stage);
    }
    KS_ROLLED for (int k = 0; k < int(end - depth); ++k) take_layer(dynamic_shared + stage, k, index(depth + k), acc);
    __syncthreads();
  }

  // Results leave through shared memory a quadrant at a time, so that stores are contiguous
  // whichever way the outputs lie, and `post` is compiled once.
  KS_FN void write(const Acc (&acc)[R * R]) const {
    constexpr int pitch = quadrant + 1;
    Words<Acc>* const exchange = reinterpret_cast<Words<Acc>*>(dynamic_shared);
    const bool transposed = plan.contract.transposed_outputs;
    const int along = threadIdx.x % quadrant, first_line = threadIdx.x / quadrant;
    constexpr int pace = threads / quadrant;

    KS_ROLLED for (int part = 0; part < Q * Q; ++part) {
      KS_UNROLL for (int m = 0; m < R; ++m) {
        KS_UNROLL for (int n = 0; n < R; ++n) {
          if (m / 4 * Q + n / 4 != part) continue;
          exchange[(row + m % 4) * pitch + column + n % 4] = Words<Acc>::of(acc[m * R + n]);
        }
      }
      __syncthreads();
      const int m = transposed ? along : first_line, n = transposed ? first_line : along;
      const int tile_row = part / Q * quadrant + m, tile_column = part % Q * quadrant + n;
      Offsets offsets = origin;
      plan.nest.advance(offsets, row_dim, u32(tile_row));
      plan.nest.advance(offsets, column_dim, u32(tile_column));
      const int room = transposed ? columns - tile_column : rows - tile_row;
      const int lines = tile_row < rows && tile_column < columns ? least(room, quadrant - first_line) : 0;
      const Words<Acc>* from = exchange + m * pitch + n;
      KS_ROLLED for (int line = 0; line < lines; line += pace) {
        fold.write(from->get(), {0, offsets[counter], plan.share.count}, offsets);
        from += transposed ? pace : pace * pitch;
        plan.nest.advance(offsets, transposed ? column_dim : row_dim, u32(pace));
      }
      __syncthreads();
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (packable<Inputs> && greatest(Inputs::largest_bytes(), int(sizeof(Acc))) <= MaxBytes) {
      const Contract self(args, plan);
      Acc acc[R * R];
      KS_UNROLL for (int v = 0; v < R * R; ++v) acc[v] = self.fold.identity();

      // A step is one stage's depth, at one position of the other reduced dimensions.
      const Steps steps = Steps::of(plan.share);
      const i64 tiles = plan.contract.depth_tiles;
      KS_ROLLED for (i64 outer = steps.begin / tiles; outer * tiles < steps.end; ++outer) {
        Offsets offsets = self.origin;
        offsets[counter] = plan.share.first_index;
        self.take_depths(plan.nest.locate(column_dim + 1, plan.share.reduced_rank, outer, offsets),
                         greatest(steps.begin - outer * tiles, 0ll) * Depth,
                         least((steps.end - outer * tiles) * Depth, self.extent(depth_dim)), acc);
      }
      const Team alone{1, threads, 0, threads, int(threadIdx.x)};
      if (combine_splits(self.fold, plan.share, alone, acc, []() KS_INLINE {})) self.write(acc);
    }
  }
};

template <class K>
using ContractSmall =
    Contract<K, abi::SMALL_TILE_SIDE, abi::SMALL_TILE_DEPTH, 0, K::Inputs::count, abi::MAX_SMALL_TILE_BYTES>;

template <class K>
using ContractLarge = Contract<K, abi::LARGE_TILE_SIDE, abi::LARGE_TILE_DEPTH, 0, 2, abi::MAX_LARGE_TILE_BYTES>;

template <class K>
using ContractLast =
    Contract<K, abi::LARGE_TILE_SIDE, abi::LARGE_TILE_DEPTH, K::Inputs::count - 2, 2, abi::MAX_LARGE_TILE_BYTES>;

}  // namespace ks::reduce
