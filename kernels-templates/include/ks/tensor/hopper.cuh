// A sum of products of halves or tf32 with `wgmma`. A block stays on its multiprocessor and takes tile
// after tile. Up to three threads have the copy engine fill a ring of stages, and run ahead through the
// epilogues. Two groups of four warps multiply: each half of a tile's rows, or else whole tiles in
// turns, so that one's epilogue runs beside the other's products.
#pragma once
#include "ks/abi/plan/tensor.cuh"
#include "ks/tensor/epilogue.cuh"
#include "ks/tensor/hopper_hardware.cuh"
#include "ks/tensor/repack.cuh"

namespace ks::tensor {

template <class K>
struct Hopper {
  using T = typename FactorOf<typename K::Inputs>::Type;
  // Tensor maps must be so aligned.
  struct alignas(64) Plan : abi::HopperPlan<ProductNest<K>> {};

  static constexpr int threads = abi::HOPPER_THREADS, resident_blocks = 1;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  static constexpr int multiplying_warps = 8;
  static constexpr int Box = abi::BOX_SIDE, box_bytes = Box * abi::TENSOR_LINE_BYTES;
  static constexpr int Depth = abi::TENSOR_LINE_BYTES / sizeof(T), layers = abi::TENSOR_LINE_BYTES / 32;
  static constexpr int row_boxes = abi::TENSOR_ROWS / Box;
  // Shared memory holds the ring, a patch for each warp, a barrier for each group's turn, and two
  // for each stage.
  static constexpr int patches = abi::RING_BYTES, barriers = patches + multiplying_warps * abi::PATCH_BYTES;
  using Sums = float[abi::MAX_HOPPER_WIDTH / 2];

  // One thread's place in the ring.
  struct Ring {
    u32 start, stages, stage_bytes;
    u32 stage = 0, lap = 0;

    KS_FN u32 boxes() const { return start + stage * stage_bytes; }
    KS_FN Barrier full() const { return {start + barriers + 16 + 16 * stage}; }
    KS_FN Barrier empty() const { return {start + barriers + 24 + 16 * stage}; }
    KS_FN Barrier turn(int group) const { return {start + barriers + 8 * group}; }

    KS_FN void advance() {
      if (++stage == stages) stage = 0, lap ^= 1;
    }

    KS_FN void skip(u32 steps) {
      lap ^= (stage + steps) / stages % 2;
      stage = (stage + steps) % stages;
    }
  };

  // Each brings two boxes of a stage: the first those of the rows.
  static KS_FN int fetchers(const abi::TensorPlan& tensor) { return 1 + divide_up(int(tensor.width), 2 * Box); }

  static KS_FN void fetch(const Plan& plan, const Tile& tile, int fetcher, Ring& ring) {
    const abi::TensorPlan& tensor = plan.head.tensor;
    const bool has_rows = fetcher == 0;
    const u32 input = tensor.row_input ^ !has_rows;
    // A map has one position along a dimension that its input broadcasts over.
    int batch[abi::MAX_MAPPED_BATCH_RANK] = {};
    u32 rest = tile.batch;
    KS_UNROLL for (int k = 0; k < abi::MAX_MAPPED_BATCH_RANK; ++k) {
      const int d = column_dim + 1 + k;
      if (d >= plan.nest.space.rank) break;
      const u32 position = take(rest, plan.nest.space.dims[d]);
      if (plan.nest.strides[input].step[d] != 0) batch[k] = position;
    }
    // A box that is wholly outside would feed only results that do not exist.
    const int skipped = fetcher == 2 ? 2 * Box : 0, first = has_rows ? tile.first_row : tile.first_column + skipped;
    const int left = (has_rows ? tile.rows : tile.columns) - skipped, boxes = (left > 0) + (left > Box);
    // `plan::tensor::Mapping` is the twin.
    const bool depth_major = tensor.depth_major[input];
    const int extent = plan.nest.space.dims[has_rows ? row_dim : column_dim].extent;
    const int bytes = boxes * (depth_major ? least(extent, Box) : Box) * abi::TENSOR_LINE_BYTES;

    await_earlier_kernels();
    KS_ROLLED for (u32 step = tile.begin; step < tile.end; ++step, ring.advance()) {
      ring.empty().await(ring.lap ^ 1);
      ring.full().arrive_expecting(bytes);
      KS_UNROLL for (int box = 0; box < 2; ++box) {
        const int across = first + box * Box, depth = step * Depth;
        if (box >= boxes) continue;
        copy_box(ring.boxes() + (2 * fetcher + box) * box_bytes, plan.head.maps[input], depth_major ? depth : across,
                 depth_major ? across : depth, batch, ring.full());
      }
    }
  }

  // Starts the products of one stage, for `Boxes` boxes of rows.
  template <int Width, int Boxes, bool RowsDepthMajor, bool ColumnsDepthMajor>
  static KS_FN void start_stage(u64 a, u64 b, Sums& sums) {
    // In a description's units: from one box to the next, and from one layer.
    constexpr int next_box = box_bytes / 16, along_lines = 32 / 16, across_lines = 16 * abi::TENSOR_LINE_BYTES / 16;
    open_products();
    KS_UNROLL for (int layer = 0; layer < layers; ++layer) {
      KS_UNROLL for (int box = 0; box < Boxes; ++box) {
        start_product<T, Width, RowsDepthMajor, ColumnsDepthMajor>(
            a + box * next_box + layer * (RowsDepthMajor ? along_lines : across_lines),
            b + layer * (ColumnsDepthMajor ? along_lines : across_lines), sums + box * Width / 2);
      }
    }
    close_products();
  }

  // The width and the layouts are part of the instruction. Choosing the layouts at each step takes no
  // time beside the products, and a loop for each would take twice as long to compile.
  template <int Width, int Boxes>
  static KS_FN void main_loop(const abi::TensorPlan& tensor, int group, u32 steps, Ring& ring, Sums& sums) {
    constexpr bool takes_turns = Boxes == row_boxes;
    const bool leads = threadIdx.x % warp_threads == 0;
    const int layouts = 2 * tensor.depth_major[tensor.row_input] + tensor.depth_major[1 - tensor.row_input];
    // Were this done before the choice of width, ptxas would wait for each product.
    KS_UNROLL for (float& sum : sums) sum = 0;
    hold(sums);
    Barrier previous = {};
    KS_ROLLED for (u32 step = 0; step < steps; ++step, ring.advance()) {
      const u64 a = describe_boxes(ring.boxes() + (takes_turns ? 0 : group * box_bytes));
      const u64 b = describe_boxes(ring.boxes() + row_boxes * box_bytes);
      ring.full().await(ring.lap);
      // Only halves can be read across the depth.
      if constexpr (sizeof(T) != 2) start_stage<Width, Boxes, true, true>(a, b, sums);
      else if (layouts == 3) start_stage<Width, Boxes, true, true>(a, b, sums);
      else if (layouts == 2) start_stage<Width, Boxes, true, false>(a, b, sums);
      else if (layouts == 1) start_stage<Width, Boxes, false, true>(a, b, sums);
      else start_stage<Width, Boxes, false, false>(a, b, sums);
      await_products<1>();
      if (step > 0 && leads) previous.arrive();
      previous = ring.empty();
    }
    if (takes_turns && leads) ring.turn(1 - group).arrive();
    await_products<0>();
    hold(sums);
    if (leads) previous.arrive();
  }

  template <int Width = Box>
  static KS_FN void multiply(const abi::TensorPlan& tensor, int group, const Tile& tile, Ring& ring, Sums& sums) {
    const u32 steps = tile.end - tile.begin;
    if constexpr (Width == Box) {
      if (tensor.takes_turns) return main_loop<abi::TURN_WIDTH, row_boxes>(tensor, group, steps, ring, sums);
    }
    if constexpr (Width < abi::MAX_HOPPER_WIDTH) {
      if (tile.columns > Width) return multiply<Width + Box>(tensor, group, tile, ring, sums);
    }
    main_loop<Width, 1>(tensor, group, steps, ring, sums);
  }

  // A multiplying warp's work. Where groups take turns, the depth is not split.
  static KS_FN void take_tiles(const typename K::Args& args, const Plan& plan, int warp, Ring ring, char* patch) {
    const abi::Share& share = plan.head.share;
    const abi::TensorPlan& tensor = plan.head.tensor;
    const bool takes_turns = tensor.takes_turns;
    const int group = warp / 4, row = (takes_turns ? warp % 4 : warp) * abi::PATCH_ROWS;
    u32 piece = blockIdx.x + (takes_turns ? group * gridDim.x : 0);
    KS_ROLLED for (u32 parity = group ^ 1; piece < tensor.pieces; piece += gridDim.x << takes_turns, parity ^= 1) {
      const Tile tile(share, tensor, plan.nest.space, piece);
      const Epilogue<K, float, true> epilogue{args, share, tensor, plan.nest, plan.addresses, tile, patch};
      // Found while the first stage is on its way.
      const auto origin = epilogue.origin();
      Sums sums;
      await_earlier_kernels();
      epilogue.prefetch(origin, row, takes_turns ? Box : abi::TENSOR_ROWS);
      if (takes_turns) {
        if (piece != blockIdx.x) ring.skip(share.steps);
        ring.turn(group).await(parity);
      }
      multiply(tensor, group, tile, ring, sums);
      epilogue.finish(sums, origin, row, 0, takes_turns ? abi::TURN_WIDTH : abi::MAX_HOPPER_WIDTH, Box);
    }
  }

  static KS_FN void repack_factors(const typename K::Args& args, const Plan& plan) {
    const abi::MappedHead& head = plan.head;
    await_earlier_kernels();
    KS_ROLLED for (int input = 0; input < 2; ++input) {
      if (head.pitches[input] == 0) continue;
      char* const copy = computed_once(reinterpret_cast<char*>(head.share.partials + head.copies[input]));
      repack<If<sizeof(T) == 2, u16, u32>>(plan.nest.space, plan.nest.strides[input], args.data[input], copy,
                                           head.pitches[input], head.tensor.depth_major[input], input == 1);
    }
    await_repacking(reinterpret_cast<u32*>(head.share.counters) + head.repacked_counter);
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const abi::MappedHead& head = plan.head;
    const abi::TensorPlan& tensor = head.tensor;
    char* const shared = dynamic_shared + (-shared_address(dynamic_shared) & (abi::RING_ALIGNMENT - 1));
    Ring ring{shared_address(shared), tensor.stages, (row_boxes + tensor.width / Box) * box_bytes};
    if (threadIdx.x < ring.stages) {
      Ring own = ring;
      own.stage = threadIdx.x;
      own.full().initialise(fetchers(tensor));
      own.empty().initialise(multiplying_warps >> tensor.takes_turns);
      if (threadIdx.x < 2) own.turn(threadIdx.x).initialise(multiplying_warps / 2);
      publish_barriers();
    }
    if (threadIdx.x / 2 == warp_threads / 2) prefetch_map(head.maps[threadIdx.x % 2]);
    admit_later_kernels();
    if (head.pitches[0] | head.pitches[1]) repack_factors(args, plan);
    __syncthreads();

    // The shuffle tells the compiler that a warp agrees.
    const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_threads, 0);
    if (warp >= multiplying_warps) {
      shrink_registers<abi::FETCHING_REGISTERS>();
      const int fetcher = warp - multiplying_warps;
      if (fetcher >= fetchers(tensor) || threadIdx.x % warp_threads != 0) return;
      KS_ROLLED for (u32 piece = blockIdx.x; piece < tensor.pieces; piece += gridDim.x) {
        fetch(plan, Tile(head.share, tensor, plan.nest.space, piece), fetcher, ring);
      }
    } else {
      grow_registers<abi::MULTIPLYING_REGISTERS>();
      take_tiles(args, plan, warp, ring, shared + patches + warp * abi::PATCH_BYTES);
    }
  }
#else
  static KS_FN void run(const typename K::Args&, const Plan&) { refuse_plan(); }
#endif
};

}  // namespace ks::tensor
