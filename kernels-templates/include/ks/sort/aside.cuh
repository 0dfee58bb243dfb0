// The kernel that only unusual values need.
#pragma once
#include "ks/sort/job.cuh"

using ks::u64;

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
    const u64 from = job.positions[k / units];
    const Unit* value = static_cast<const Unit*>(job.values) + from * units;
    static_cast<Unit*>(job.sorted_values)[k] = value[k % units];
  }
}
