// Copies a factor that the copy engine cannot read into scratch, where it can. The whole grid does
// this before it multiplies.
//
// A copy is dense matrices, one for each position along the batch dimensions that the factor moves
// along. `plan::tensor::Mapping` is the twin.
#pragma once
#include "ks/tensor/hopper_hardware.cuh"
#include "ks/tensor/tile.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
namespace ks::tensor {

// A warp takes 32 by 32 elements at a time, with its lanes along the factor's shorter step. Small factors
// are copied side by side, as one starts from the grid's last warp.
template <class Bits>
KS_FN void repack(const abi::Space& space, const abi::Strides& strides, const char* factor, char* copy, i64 pitch,
                  bool depth_major, bool from_last_warp) {
  constexpr int side = warp_threads;
  const int side_dim = strides.step[row_dim] != 0 ? row_dim : column_dim;
  const int inner = depth_major ? depth_dim : side_dim, outer = depth_major ? side_dim : depth_dim;
  // A copy of halves runs the way that they do.
  const auto distance = [&](int dim) KS_INLINE { return greatest(strides.step[dim], -strides.step[dim]); };
  const bool is_turned = sizeof(Bits) == 4 && distance(outer) < distance(inner);
  const int lane_dim = is_turned ? outer : inner, line_dim = is_turned ? inner : outer;
  const u32 lanes = space.dims[lane_dim].extent, lines = space.dims[line_dim].extent;
  const u32 across = divide_up(lanes, u32(side)), down = divide_up(lines, u32(side));
  const i64 lane_step = strides.step[lane_dim], line_step = strides.step[line_dim];

  u32 squares = across * down;
  KS_ROLLED for (int d = column_dim + 1; d < space.rank; ++d) squares *= strides.step[d] != 0 ? space.dims[d].extent : 1;
  const u32 each = blockDim.x / warp_threads, warps = gridDim.x * each;
  // Few squares are spread over all blocks. Many go to neighbouring warps, which share sectors.
  const u32 warp = squares < warps ? threadIdx.x / warp_threads * gridDim.x + blockIdx.x : blockIdx.x * each + threadIdx.x / warp_threads;
  KS_ROLLED for (u32 square = from_last_warp ? warps - 1 - warp : warp; square < squares; square += warps) {
    const u32 strip = square / across, matrix = strip / down;
    const u32 lane = (square - strip * across) * side + threadIdx.x % warp_threads, line = (strip - matrix * down) * side;
    if (lane >= lanes) continue;
    const char* from = factor + lane * lane_step + line * line_step;
    u32 rest = matrix;
    KS_ROLLED for (int d = column_dim + 1; d < space.rank; ++d) {
      if (strides.step[d] != 0) from += take(rest, space.dims[d]) * strides.step[d];
    }
    char* to = copy + (matrix * space.dims[outer].extent + (is_turned ? lane : line)) * pitch +
               (is_turned ? line : lane) * sizeof(Bits);

    const int count = lines - line;
    Bits elements[side] = {};
    KS_UNROLL for (int k = 0; k < side; ++k, from += line_step) {
      if (k < count) elements[k] = *reinterpret_cast<const Bits*>(from);
    }
    if (is_turned) {
      KS_UNROLL for (int k = 0; k < side; k += 4) {
        reinterpret_cast<uint4*>(to)[k / 4] = uint4{elements[k], elements[k + 1], elements[k + 2], elements[k + 3]};
      }
    } else {
      KS_UNROLL for (int k = 0; k < side; ++k, to += pitch) {
        if (k < count) *reinterpret_cast<Bits*>(to) = elements[k];
      }
    }
  }
  publish_writes();
}

// Waits until every block has repacked. Each is counted in and then out, which
// leaves the counter at zero.
KS_FN void await_repacking(u32* counter) {
  __syncthreads();
  if (threadIdx.x == 0) {
    increment_in_order(counter, 2 * gridDim.x - 1);
    while (load_acquiring(counter) < gridDim.x) {}
  }
  __syncthreads();
  publish_writes();
  if (threadIdx.x == blockDim.x - 1) atomicInc(counter, 2 * gridDim.x - 1);
}

}  // namespace ks::tensor
#endif
