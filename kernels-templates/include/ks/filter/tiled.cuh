// A filter of any layout, in one pass. Each warp takes a stretch of its block's tile, and packs what
// it keeps into shared memory. Once the block knows what came before, the warps write theirs out.
#pragma once
#include "ks/filter/look_back.cuh"
#include "ks/filter/outputs.cuh"
#include "ks/space.cuh"

namespace ks::filter {

template <class K>
struct Tiled {
  static constexpr int threads = abi::FILTER_THREADS;
  static constexpr int resident_blocks = 0;

  using Plan = abi::KeptPlan<Nest<operand_count<K>>>;
  using Offsets = typename Nest<operand_count<K>>::Offsets;
  using Args = typename K::Args;
  using Out = Outputs<K>;

  static KS_CONSTEXPR int flat_batch() {
    int batch = K::cheap ? abi::FILTER_BATCH : abi::FILTER_COSTLY_BATCH;
    while (batch > 1 && batch * K::Inputs::total_bytes > abi::FILTER_BATCH_BYTES) batch /= 2;
    return batch;
  }

  // One warp's part of the tile.
  struct Stretch {
    const Args& args;
    const Plan& plan;
    int lane;
    i64 next, end;
    // Places in `packed`: the warp's first, and its first free one.
    u32 first, free;

    // Each result has an array with a place for each element of the tile, and then for each thread.
    // What is dropped goes to the thread's own, so that there is no branch.
    template <class Result>
    KS_FN TypeOf<Result>* packed(Result, int before) const {
      return reinterpret_cast<TypeOf<Result>*>(dynamic_shared + before * (u32(plan.filter.tile) + blockDim.x));
    }

    // Takes `U` elements for each lane. `offsets(u)` says where they are.
    template <int U, bool Whole, class Body, class Locate>
    KS_FN void take(Body& body, Locate offsets) {
      typename K::Inputs::Values inputs[U];
      K::Inputs::for_each([&](auto input) KS_INLINE {
        if (plan.filter.repeated >> input & 1) {
          const auto value = read_input<K>(args, input, 0);
          KS_UNROLL for (int u = 0; u < U; ++u) inputs[u][input] = value;
        } else {
          KS_UNROLL for (int u = 0; u < U; ++u) inputs[u][input] = *input.at(args, offsets(u, input));
        }
      });
      KS_UNROLL for (int u = 0; u < U; ++u) {
        const i64 position = next + lane + u * warp_threads;
        typename Out::Values outputs = {};
        if (Whole || position < end) {
          Out::for_each_updated([&](auto it) KS_INLINE { outputs[it] = *it.at(args, offsets(u, it)); });
          body(position, inputs[u], outputs);
          Out::for_each_updated([&](auto it) KS_INLINE { *it.at(args, offsets(u, it)) = outputs[it]; });
        }
        const u32 votes = __ballot_sync(all_lanes, Out::are_kept(outputs));
        const u32 rank = free + __popc(votes & ((1u << lane) - 1));
        const u32 place = Out::are_kept(outputs) ? rank : u32(plan.filter.tile) + threadIdx.x;
        Out::for_each_result([&](auto result, int before) KS_INLINE { packed(result, before)[place] = outputs[result]; });
        free += __popc(votes);
      }
      next += U * warp_threads;
    }

    // Whole batches of contiguous operands. The later ones are on their way while the first runs.
    KS_FN void take_flat() {
      constexpr int U = flat_batch();
      K::Inputs::for_each([&](auto input) KS_INLINE {
        if (lane != 0 || end - next <= U * warp_threads || plan.filter.repeated >> input & 1) return;
        prefetch_range(args.data[input] + next * input.bytes, int(end - next) * input.bytes);
      });
      K::template run<true>(args, [&](auto body) KS_INLINE {
        KS_ROLLED while (next + U * warp_threads <= end) {
          take<U, true>(body, [&](int u, auto it) KS_INLINE { return (next + lane + u * warp_threads) * it.bytes; });
        }
      });
    }

    KS_FN void take_rest() {
      constexpr int U = K::heavy ? 1 : abi::FILTER_STRIDED_BATCH;
      K::run(args, [&](auto body) KS_INLINE {
        KS_ROLLED while (next < end) {
          // Past the end, a lane loads the last element again, so that loads need no branch.
          i64 position[U];
          KS_UNROLL for (int u = 0; u < U; ++u) position[u] = least(next + lane + u * warp_threads, end - 1);
          Offsets offsets[U] = {};
          plan.nest.locate(0, plan.nest.space.rank, position, offsets);
          take<U, false>(body, [&](int u, auto it) KS_INLINE { return offsets[u][it]; });
        }
      });
    }

    KS_FN void write_from(i64 start) const {
      const int fitting = int(least(i64(free - first), greatest(plan.filter.capacity - start, i64(0))));
      Out::for_each_result([&](auto result, int before) KS_INLINE {
        const i64 step = plan.steps[result].bytes;
        const auto* from = packed(result, before) + first;
        i64 offset = (start + lane) * step;
        _Pragma("unroll 4") for (int k = lane; k < fitting; k += warp_threads, offset += warp_threads * step) {
          *result.at(args, offset) = from[k];
        }
      });
    }
  };

  static KS_FN void run(const Args& args, const Plan& plan) {
    __shared__ u32 kept_by_warp[threads / warp_threads];
    __shared__ i64 kept_by_earlier_tiles;
    const int lane = threadIdx.x % warp_threads, warp = uniform(threadIdx.x / warp_threads);
    const int warps = blockDim.x / warp_threads, length = u32(plan.filter.tile) >> (__ffs(warps) - 1);
    const i64 begin = blockIdx.x * plan.filter.tile + warp * length;

    const u32 first = warp * length;
    Stretch stretch{args, plan, lane, begin, least(begin + length, args.head.size), first, first};
    if constexpr (!K::heavy) {
      if (plan.filter.is_flat) stretch.take_flat();
    }
    stretch.take_rest();
    if (lane == 0) kept_by_warp[warp] = stretch.free - first;
    __syncthreads();

    u32 in_tile = 0, in_earlier_warps = 0;
    KS_UNROLL for (int w = 0; w < threads / warp_threads; ++w) {
      if (w == warp) in_earlier_warps = in_tile;
      if (w < warps) in_tile += kept_by_warp[w];
    }
    if (warp == 0) {
      const i64 before = kept_before(reinterpret_cast<u64*>(plan.filter.scratch), in_tile);
      if (lane == 0) kept_by_earlier_tiles = before;
      if (lane == 0 && blockIdx.x + 1 == gridDim.x) Out::count(args) = before + in_tile;
    }
    __syncthreads();
    stretch.write_from(kept_by_earlier_tiles + in_earlier_warps);
  }
};

}  // namespace ks::filter
