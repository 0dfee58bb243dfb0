// What the threads of a block, and the blocks of a grid, pass to each other.
#pragma once
#include "ks/hardware.cuh"
#include "ks/warp.cuh"

namespace ks {

extern __shared__ __attribute__((aligned(16))) char dynamic_shared[];

// The sum of `x` over this thread and those before it, among the first `Warps` warps. The whole
// block calls it, and passes a barrier before it uses `warp_sums` again.
template <int Warps, class T>
KS_FN T inclusive_sum(T x, T (&warp_sums)[Warps]) {
  const int lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
  KS_UNROLL for (int step = 1; step < warp_threads; step *= 2) {
    const T before = __shfl_up_sync(all_lanes, x, step);
    if (lane >= step) x += before;
  }
  if (lane == warp_threads - 1 && warp < Warps) warp_sums[warp] = x;
  __syncthreads();
  KS_UNROLL for (int w = 0; w < Warps - 1; ++w) x += w < warp ? warp_sums[w] : 0;
  return x;
}

// Writes a value for another block, a word every `pitch` words.
template <class T>
KS_FN void publish(u32* to, int pitch, const T& value) {
  const Words<T> words = Words<T>::of(value);
  KS_UNROLL for (int w = 0; w < words.count; ++w) to[w * pitch] = words.word[w];
}

// Reads what another block published, past this multiprocessor's cache.
template <class T>
KS_FN T collect(const u32* from, int pitch) {
  Words<T> words;
  KS_UNROLL for (int w = 0; w < words.count; ++w) words.word[w] = __ldcg(from + w * pitch);
  return words.get();
}

// Counts this block in. The last of `expected` blocks gets true, sees all that the others wrote,
// and leaves the counter at zero.
KS_FN bool arrive_last(u32* counter, u32 expected) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) last = increment_in_order(counter, expected - 1) == expected - 1;
  return __syncthreads_or(last);
}

// Waits for the whole block's `copy_async`.
KS_FN void await_copies() {
  await_own_copies();
  __syncthreads();
}

// A place in shared memory as one word. From a pointer, the compiler would find it anew at each use.
#ifdef __CUDA_ARCH__
KS_FN u32 shared_word(const void* place) { return u32(__cvta_generic_to_shared(place)); }
template <class T> KS_FN T* shared_place(u32 word) { return static_cast<T*>(__cvta_shared_to_generic(word)); }
#else
KS_FN u32 shared_word(const void* place) { return u32(static_cast<const char*>(place) - dynamic_shared); }
template <class T> KS_FN T* shared_place(u32 word) { return reinterpret_cast<T*>(dynamic_shared + word); }
#endif

}  // namespace ks
