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
  using Plan = abi::WarpsPlan<ProductNest<K>>;

  static constexpr int threads = abi::TENSOR_THREADS, resident_blocks = abi::TENSOR_RESIDENT_BLOCKS;
  static constexpr int warp_rows = abi::TENSOR_ROWS / 2, warp_columns = Epilogue<K, Acc>::patch_columns;
  using Rows = Panel<T, 2 * warp_rows>;
  using Columns = Panel<T, 2 * warp_columns>;
  static constexpr int Depth = Rows::Depth, stage_bytes = Rows::bytes + Columns::bytes;
  static constexpr int M = warp_rows / 16, N = warp_columns / 8;
  using Sums = Acc[M * N * 4];

  static KS_FN int warp() { return threadIdx.x / warp_threads; }
  static KS_FN int row() { return warp() / 2 * warp_rows; }
  static KS_FN int column() { return warp() % 2 * warp_columns; }

  template <bool RowsDepthMajor, bool ColumnsDepthMajor>
  static KS_FN void multiply(const char* stage, Sums& sums) {
    KS_UNROLL for (int depth = 0; depth < Depth; depth += Rows::layer) {
      Factors<T> a[M][4], b[N / 2][4];
      KS_UNROLL for (int m = 0; m < M; ++m) Rows::template read<RowsDepthMajor, true>(stage, row(), 16 * m, depth, a[m]);
      KS_UNROLL for (int n = 0; n < N / 2; ++n) {
        Columns::template read<ColumnsDepthMajor, false>(stage + Rows::bytes, column(), 16 * n, depth, b[n]);
      }
      KS_UNROLL for (int n = 0; n < N; ++n) {
        KS_UNROLL for (int turn = 0; turn < M; ++turn) {
          // To and fro, so that each instruction shares an operand with the last.
          const int m = n % 2 ? M - 1 - turn : turn;
          multiply_add<T>(a[m], b[n / 2] + n % 2 * 2, sums + (m * N + n) * 4);
        }
      }
    }
  }

  // Adds the products of the next `depths` of both panels.
  static KS_FN void main_loop(Rows rows, Columns columns, int depths, int stages, Sums& sums) {
    const bool has_results = row() < rows.sides && column() < columns.sides;
    const int ahead = stages - 1, steps = divide_up(depths, Depth);
    // Each turn fetches into the stage that the turn before multiplied.
    int filled = 0;
    KS_ROLLED for (int turn = 0; turn < steps + ahead; ++turn, depths -= Depth) {
      char* const empty = dynamic_shared + filled * stage_bytes;
      filled = filled == ahead ? 0 : filled + 1;
      char* const full = dynamic_shared + filled * stage_bytes;
      if (turn >= ahead) {
        ahead == 1 ? await_copy_groups<0>() : await_copy_groups<abi::TENSOR_STAGES - 2>();
        rows.align(full);
        columns.align(full + Rows::bytes);
        __syncthreads();
      }
      if (turn >= ahead && has_results) {
        if (rows.depth_major) {
          columns.depth_major ? multiply<true, true>(full, sums) : multiply<true, false>(full, sums);
        } else {
          columns.depth_major ? multiply<false, true>(full, sums) : multiply<false, false>(full, sums);
        }
      }
      if (turn < steps) {
        rows.fetch(empty, depths);
        columns.fetch(empty + Rows::bytes, depths);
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
                least(steps * Depth, u32(plan.nest.space.dims[depth_dim].extent) - first * Depth), tensor.stages, sums);
      step += steps;
    }
    const Epilogue<K, Acc> epilogue{args, plan.share, tensor, plan.nest, tile, dynamic_shared + warp() * abi::PATCH_BYTES};
    epilogue.template finish<false>(sums, row(), column());
#endif
  }
};

}  // namespace ks::tensor
