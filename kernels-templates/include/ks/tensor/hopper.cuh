// A sum of products of halves or tf32 with `wgmma`. A block stays on its multiprocessor and takes tile after
// tile. One thread has the copy engine fill a ring of stages, and runs ahead through the epilogues;
// two groups of four warps each multiply half of the rows.
#pragma once
#include "ks/abi/plan/tensor.cuh"
#include "ks/tensor/epilogue.cuh"
#include "ks/tensor/hopper_hardware.cuh"

namespace ks::tensor {

template <class K>
struct Hopper {
  using T = typename FactorOf<typename K::Inputs>::Type;
  // Tensor maps must be so aligned.
  struct alignas(64) Plan : abi::HopperPlan<ProductNest<K>> {};

  static constexpr int threads = abi::HOPPER_THREADS, resident_blocks = 1;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  static constexpr int group_threads = 4 * warp_threads, multiplying_warps = 8;
  static constexpr int Box = abi::BOX_SIDE, box_bytes = Box * abi::TENSOR_LINE_BYTES;
  static constexpr int Depth = abi::TENSOR_LINE_BYTES / sizeof(T), layers = abi::TENSOR_LINE_BYTES / 32;
  static constexpr int row_boxes = abi::TENSOR_ROWS / Box;
  // Shared memory holds the ring, a patch for each warp, and two barriers for each stage.
  static constexpr int patches = abi::RING_BYTES, barriers = patches + multiplying_warps * abi::PATCH_BYTES;
  using Sums = float[abi::MAX_HOPPER_WIDTH / 2];

  // One thread's place in the ring.
  struct Ring {
    u32 start, stages, stage_bytes;
    u32 stage = 0, lap = 0;

    KS_FN u32 boxes() const { return start + stage * stage_bytes; }
    KS_FN Barrier full() const { return {start + barriers + 16 * stage}; }
    KS_FN Barrier empty() const { return {start + barriers + 16 * stage + 8}; }

    KS_FN void advance() {
      if (++stage == stages) stage = 0, lap ^= 1;
    }
  };

  static KS_FN void fetch(const Plan& plan, const Tile& tile, Ring& ring) {
    const abi::TensorPlan& tensor = plan.head.tensor;
    const u32 inputs[] = {tensor.row_input, 1 - tensor.row_input};
    // A map has one position along a dimension that its input broadcasts over.
    int batch[2][abi::MAX_MAPPED_BATCH_RANK] = {};
    u32 rest = tile.batch;
    KS_UNROLL for (int k = 0; k < abi::MAX_MAPPED_BATCH_RANK; ++k) {
      const int d = column_dim + 1 + k;
      if (d >= plan.nest.space.rank) break;
      const u32 outer = quotient(rest, plan.nest.space.dims[d]);
      KS_UNROLL for (int side = 0; side < 2; ++side) {
        if (plan.nest.strides[inputs[side]].step[d] != 0) batch[side][k] = rest - outer * u32(plan.nest.space.dims[d].extent);
      }
      rest = outer;
    }
    // A box that is wholly outside would feed only results that do not exist.
    const int boxes[] = {divide_up(tile.rows, Box), divide_up(tile.columns, Box)};
    int bytes = 0;
    KS_UNROLL for (int side = 0; side < 2; ++side) {
      // `plan::tensor::box_lines` is the twin.
      const int extent = plan.nest.space.dims[row_dim + side].extent;
      bytes += boxes[side] * (tensor.depth_major[inputs[side]] ? least(extent, Box) : Box) * abi::TENSOR_LINE_BYTES;
    }
    KS_ROLLED for (u32 step = tile.begin; step < tile.end; ++step, ring.advance()) {
      ring.empty().await(ring.lap ^ 1);
      ring.full().arrive_expecting(bytes);
      KS_UNROLL for (int side = 0; side < 2; ++side) {
        const bool depth_major = tensor.depth_major[inputs[side]];
        KS_ROLLED for (int box = 0; box < boxes[side]; ++box) {
          const int across = (side == 0 ? tile.first_row : tile.first_column) + box * Box, depth = step * Depth;
          copy_box(ring.boxes() + (side * row_boxes + box) * box_bytes, plan.head.maps[inputs[side]],
                   depth_major ? depth : across, depth_major ? across : depth, batch[side], ring.full());
        }
      }
    }
  }

  template <int Width, bool RowsDepthMajor, bool ColumnsDepthMajor>
  static KS_FN void main_loop(int group, u32 steps, Ring& ring, Sums& sums) {
    // From one layer to the next, in a description's units.
    constexpr int along_lines = 32 / 16, across_lines = 16 * abi::TENSOR_LINE_BYTES / 16;
    const bool leads = threadIdx.x % warp_threads == 0;
    Barrier previous = {};
    KS_ROLLED for (u32 step = 0; step < steps; ++step, ring.advance()) {
      const u64 a = describe_boxes(ring.boxes() + group * box_bytes);
      const u64 b = describe_boxes(ring.boxes() + row_boxes * box_bytes);
      ring.full().await(ring.lap);
      open_products();
      KS_UNROLL for (int layer = 0; layer < layers; ++layer) {
        start_product<T, Width, RowsDepthMajor, ColumnsDepthMajor>(
            a + layer * (RowsDepthMajor ? along_lines : across_lines),
            b + layer * (ColumnsDepthMajor ? along_lines : across_lines), sums);
      }
      close_products();
      await_products<1>();
      if (step > 0 && leads) previous.arrive();
      previous = ring.empty();
    }
    await_products<0>();
    hold(sums);
    if (leads) previous.arrive();
  }

  // The width and the layouts are part of the instruction.
  template <int Width = Box>
  static KS_FN void multiply(const abi::TensorPlan& tensor, int group, const Tile& tile, Ring& ring, Sums& sums) {
    if constexpr (Width < abi::MAX_HOPPER_WIDTH) {
      if (tile.columns > Width) return multiply<Width + Box>(tensor, group, tile, ring, sums);
    }
    const u32 steps = tile.end - tile.begin;
    // Only halves can be read across the depth.
    if constexpr (sizeof(T) == 2) {
      switch (2 * tensor.depth_major[tensor.row_input] + tensor.depth_major[1 - tensor.row_input]) {
        case 0: return main_loop<Width, false, false>(group, steps, ring, sums);
        case 1: return main_loop<Width, false, true>(group, steps, ring, sums);
        case 2: return main_loop<Width, true, false>(group, steps, ring, sums);
      }
    }
    main_loop<Width, true, true>(group, steps, ring, sums);
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const abi::Share& share = plan.head.share;
    const abi::TensorPlan& tensor = plan.head.tensor;
    char* const shared = dynamic_shared + (-shared_address(dynamic_shared) & (abi::RING_ALIGNMENT - 1));
    Ring ring{shared_address(shared), tensor.stages, (row_boxes + tensor.width / Box) * box_bytes};
    if (threadIdx.x < ring.stages) {
      Ring own = ring;
      own.stage = threadIdx.x;
      own.full().initialise(1);
      own.empty().initialise(multiplying_warps);
      publish_barriers();
    }
    if (threadIdx.x / 2 == warp_threads / 2) prefetch_map(plan.head.maps[threadIdx.x % 2]);
    __syncthreads();

    // The shuffle tells the compiler that a warp agrees.
    const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_threads, 0);
    if (warp >= multiplying_warps) {
      shrink_registers<abi::FETCHING_REGISTERS>();
      if (threadIdx.x != 2 * group_threads) return;
      KS_ROLLED for (u32 piece = blockIdx.x; piece < tensor.pieces; piece += gridDim.x) {
        fetch(plan, Tile(share, tensor, plan.nest.space, piece), ring);
      }
    } else {
      grow_registers<abi::MULTIPLYING_REGISTERS>();
      KS_ROLLED for (u32 piece = blockIdx.x; piece < tensor.pieces; piece += gridDim.x) {
        const Tile tile(share, tensor, plan.nest.space, piece);
        Sums sums = {};
        hold(sums);
        multiply(tensor, warp / 4, tile, ring, sums);
        const Epilogue<K, float> epilogue{args, share, tensor, plan.nest, tile, shared + patches + warp * abi::PATCH_BYTES};
        epilogue.template finish<true>(sums, warp * abi::PATCH_ROWS, 0);
      }
    }
  }
#else
  static KS_FN void run(const typename K::Args&, const Plan&) { refuse_plan(); }
#endif
};

}  // namespace ks::tensor
