// The kernels that only unusual arguments need.
#include "job.cuh"

using ks::i64;
using ks::u64;
using ks::sort::Job;

struct Gather {
  const void* values;
  void* sorted_values;
  const u64* positions;
  u64 length, value_bytes;
};

// Moves values of a size that the sort cannot carry to where it put their positions.
template <class Unit>
__global__ void gather(Gather job) {
  const u64 units = job.value_bytes / sizeof(Unit), threads = u64(gridDim.x) * blockDim.x;
  for (u64 k = u64(blockIdx.x) * blockDim.x + threadIdx.x; k < job.length * units; k += threads) {
    // After bad offsets, a position may be anything.
    const u64 from = job.positions[k / units];
    if (from >= job.length) continue;
    const Unit* value = static_cast<const Unit*>(job.values) + from * units;
    static_cast<Unit*>(job.sorted_values)[k] = value[k % units];
  }
}

__global__ void check_offsets(const __grid_constant__ Job job) {
  using namespace ks::sort;
  const i64 threads = i64(gridDim.x) * blockDim.x;
  for (i64 k = i64(blockIdx.x) * blockDim.x + threadIdx.x; k <= job.segments; k += threads) {
    const i64 begin = offset_of(job, k), end = k < job.segments ? offset_of(job, k + 1) : begin;
    if (!is_valid(job, begin, end)) return report_segment(job, k, begin);
  }
}
