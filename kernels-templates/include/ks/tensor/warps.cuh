// A sum of products with `mma.sync`, for any layout and any GPU from Ampere on. Four warps fetch a
// tile's panels a few stages ahead, and each multiplies a quarter of the tile.
#pragma once
#include "ks/abi/plan/tensor.cuh"
#include "ks/tensor/epilogue.cuh"
#include "ks/tensor/panel.cuh"

namespace ks::tensor {

template <class K>
struct Warps {
  using T = typename FactorOf<typename K::Inputs>::Type;
  using Acc = Sum<T>;
  using Finish = Epilogue<K, Acc, !K::costly_epilogue>;
  using Plan = abi::WarpsPlan<ProductNest<K>>;

  static constexpr int threads = abi::TENSOR_THREADS, resident_blocks = abi::TENSOR_RESIDENT_BLOCKS;
  static constexpr int warp_rows = abi::TENSOR_ROWS / 2, warp_columns = Finish::patch_columns;
  using Rows = Panel<T, 2 * warp_rows>;
  using Columns = Panel<T, 2 * warp_columns>;
  static constexpr int Depth = Rows::Depth, layers = Depth / Rows::layer, stage_bytes = Rows::bytes + Columns::bytes;
  static constexpr int M = warp_rows / 16, N = warp_columns / 8;
  using Sums = Acc[M * N * 4];

  static KS_FN int warp() { return threadIdx.x / warp_threads; }
  static KS_FN int row() { return warp() / 2 * warp_rows; }
  static KS_FN int column() { return warp() % 2 * warp_columns; }

  // A warp's part of one layer of a stage.
  struct Fragments {
    Factors<T> a[M][4], b[N / 2][4];

    template <bool RowsDepthMajor, bool ColumnsDepthMajor>
    KS_FN void read(const char* stage, int layer) {
      const int depth = layer * Rows::layer;
      KS_UNROLL for (int m = 0; m < M; ++m) Rows::template read<RowsDepthMajor, true>(stage, row(), 16 * m, depth, a[m]);
      KS_UNROLL for (int n = 0; n < N / 2; ++n) {
        Columns::template read<ColumnsDepthMajor, false>(stage + Rows::bytes, column(), 16 * n, depth, b[n]);
      }
    }

    KS_FN void multiply(Sums& sums) const {
      KS_UNROLL for (int n = 0; n < N; ++n) {
        KS_UNROLL for (int turn = 0; turn < M; ++turn) {
          // To and fro, so that each instruction shares an operand with the last.
          const int m = n % 2 ? M - 1 - turn : turn;
          multiply_add<T>(a[m], b[n / 2] + n % 2 * 2, sums + (m * N + n) * 4);
        }
      }
    }
  };

  // Each turn fetches into the stage that the turn before multiplied.
  struct Stages {
    int count;
    int full = 0, empty = 0;

    KS_FN void advance() { empty = full, full = full == (count - 1) * stage_bytes ? 0 : full + stage_bytes; }
    KS_FN void await() const { count == 2 ? await_copy_groups<0>() : await_copy_groups<abi::TENSOR_STAGES - 2>(); }
  };

  // Multiplies a stage while it fetches the `wanted` chunks, and does so for `more` turns that need
  // nothing else. Nearly all the time is spent here.
  template <bool RowsDepthMajor, bool ColumnsDepthMajor>
  static KS_FN void take_turns(const Rows& rows, const Columns& columns, u32 wanted, int more, Stages& stages, Sums& sums) {
    const char *row_chunk = rows.first_chunk(), *column_chunk = columns.first_chunk();
    // Only halves leave the registers to read a layer ahead.
    constexpr int ahead = sizeof(T) == 2, parts = layers - ahead;
    Fragments fragments[2];
    const auto read = [&](int layer) KS_INLINE {
      fragments[layer % 2].template read<RowsDepthMajor, ColumnsDepthMajor>(dynamic_shared + stages.full, layer);
    };
    if constexpr (ahead) read(0);
    KS_ROLLED do {
      char* const empty = dynamic_shared + stages.empty;
      KS_UNROLL for (int layer = 0; layer < parts; ++layer) {
        read(layer + ahead);
        rows.template fetch_part<parts>(empty, layer, wanted, row_chunk);
        columns.template fetch_part<parts>(empty + Rows::bytes, layer, wanted >> Rows::chunks, column_chunk);
        fragments[layer % 2].multiply(sums);
      }
      if (more > 0) {
        close_copy_group();
        stages.advance();
        stages.await();
        __syncthreads();
        if constexpr (ahead) read(0);
      }
      if constexpr (ahead) fragments[parts % 2].multiply(sums);
    } while (more-- > 0);
  }

  // Adds the products of the next `depths` of both panels.
  static KS_FN void main_loop(Rows rows, Columns columns, int depths, Stages stages, Sums& sums) {
    const u32 own_chunks = rows.own_chunks() | columns.own_chunks() << Rows::chunks;
    // `depths` counts those that are still to be fetched.
    KS_ROLLED for (int waiting = stages.count - 1; depths > (1 - stages.count) * Depth; depths -= Depth, --waiting) {
      stages.advance();
      const bool in_parts = waiting <= 0 && depths >= Depth;
      if (waiting <= 0) {
        stages.await();
        rows.align(dynamic_shared + stages.full);
        columns.align(dynamic_shared + stages.full + Rows::bytes);
        __syncthreads();
        const u32 wanted = in_parts ? own_chunks : 0;
        const int more = in_parts && rows.streams() && columns.streams() ? depths / Depth - 1 : 0;
        switch (2 * rows.depth_major + columns.depth_major) {
          case 0: take_turns<false, false>(rows, columns, wanted, more, stages, sums); break;
          case 1: take_turns<false, true>(rows, columns, wanted, more, stages, sums); break;
          case 2: take_turns<true, false>(rows, columns, wanted, more, stages, sums); break;
          default: take_turns<true, true>(rows, columns, wanted, more, stages, sums);
        }
        rows.skip(more), columns.skip(more), depths -= more * Depth;
      }
      if (depths > 0) {
        rows.fetch_rest(dynamic_shared + stages.empty, depths, in_parts && rows.comes_in_parts());
        columns.fetch_rest(dynamic_shared + stages.empty + Rows::bytes, depths, in_parts && columns.comes_in_parts());
      }
      close_copy_group();
    }
    __syncthreads();
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    refuse_plan();
#else
    const abi::TensorPlan& tensor = plan.tensor;
    const Tile tile(plan.share, tensor, plan.nest.space, blockIdx.x);
    Sums sums = {};

    // A step is one stage's depth, at one position of the other reduced dimensions.
    KS_ROLLED for (u32 step = tile.begin; step < tile.end;) {
      const u32 outer = step / tensor.depth_tiles, first = step - outer * tensor.depth_tiles;
      const u32 steps = least(tensor.depth_tiles - first, tile.end - step);
      auto offsets = plan.nest.locate(column_dim + 1, plan.share.reduced_rank, outer, tile.origin(plan.share, plan.nest));
      plan.nest.advance(offsets, depth_dim, first * Depth);
      const auto panel = [&](auto blank, u32 input, int dim, int sides) KS_INLINE {
        const abi::Strides& strides = plan.nest.strides[input];
        return decltype(blank){args.data[input] + (input == 0 ? offsets[0] : offsets[1]), strides.step[dim],
                               strides.step[depth_dim], sides, tensor.depth_major[input] != 0, tensor.access[input]};
      };
      main_loop(panel(Rows{}, tensor.row_input, row_dim, tile.rows),
                panel(Columns{}, 1 - tensor.row_input, column_dim, tile.columns),
                least(steps * Depth, u32(plan.nest.space.dims[depth_dim].extent) - first * Depth), Stages{int(tensor.stages)}, sums);
      step += steps;
    }
    const Finish epilogue{args, plan.share, tensor, plan.nest, plan.addresses, tile, dynamic_shared + warp() * abi::PATCH_BYTES};
    epilogue.finish(sums, epilogue.origin(), row(), column(), warp_columns, abi::PATCH_ROWS);
#endif
  }
};

}  // namespace ks::tensor
