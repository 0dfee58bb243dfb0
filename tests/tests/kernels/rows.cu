#include <cub/block/block_reduce.cuh>

#include "triple.cuh"

namespace rows {

// Three times the weighted sum of each row.
template <class T, int threads>
__global__ void sum(const T* __restrict__ x, const T* weights, size_t columns, T* sums) {
  T own = 0;
  for (size_t k = threadIdx.x; k < columns; k += threads) {
    own += x[blockIdx.x * columns + k] * (weights ? weights[k] : T(1));
  }
  T total = cub::BlockReduce<T, threads>().Sum(own);
  if (threadIdx.x == 0) sums[blockIdx.x] = triple(total);
}

}  // namespace rows

extern "C" __global__ void reverse(int* x, int n) {
  extern __shared__ int staged[];
  for (int k = threadIdx.x; k < n; k += blockDim.x) staged[k] = x[k];
  __syncthreads();
  for (int k = threadIdx.x; k < n; k += blockDim.x) x[k] = staged[n - 1 - k] + OFFSET;
}
