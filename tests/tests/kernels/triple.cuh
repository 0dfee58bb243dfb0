template <class T>
__device__ T triple(T x) {
  return 3 * x;
}
