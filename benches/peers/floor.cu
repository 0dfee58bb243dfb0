// The kernel of the bare launch: the least that a call which adds two arrays can cost.

extern "C" __global__ void floor_add(const float* x, const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

// The same, for a programmatic dependent launch.
extern "C" __global__ void floor_add_early(const float* x, const float* y, float* z, int n) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}
