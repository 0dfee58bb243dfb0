// The kernel of the bare launch: the least that a call which adds two arrays can cost.

extern "C" __global__ void floor_add(const float* x, const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}
