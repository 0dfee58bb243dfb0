// What the threads of a block, and the blocks of a grid, pass to each other.
#pragma once
#include "ks/meta.cuh"
#include "ks/ptx.cuh"

namespace ks {

constexpr int warp_threads = 32;

extern __shared__ __attribute__((aligned(16))) char dynamic_shared[];

// Any value as 32-bit words.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;

  u32 word[count];

  static KS_FN Words of(T value) {
    Words words = {};
    __builtin_memcpy(words.word, &value, sizeof(T));
    return words;
  }

  // From a copy in registers, since memory would be read a byte at a time.
  KS_FN T get() const {
    u32 copy[count];
    KS_UNROLL for (int w = 0; w < count; ++w) copy[w] = word[w];
    return from_bytes<T>(copy);
  }
};

// Passes each word of `value` through `exchange`, such as a shuffle.
template <class T, class Exchange>
KS_FN T map_words(const T& value, Exchange exchange) {
  Words<T> words = Words<T>::of(value);
  KS_UNROLL for (int w = 0; w < words.count; ++w) words.word[w] = exchange(words.word[w]);
  return words.get();
}

template <class T>
KS_FN T shuffle_down(const T& value, int distance) {
  return map_words(value, [&](u32 word) KS_INLINE { return __shfl_down_sync(~0u, word, distance); });
}

// The same value, which the assembler must now keep in a register: short of registers, it would
// rather recompute it from the thread's index in every turn of a loop.
KS_FN int pinned(int value) { return __shfl_xor_sync(~0u, value, 0); }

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
  if (threadIdx.x == 0) {
    u32 before;
#ifdef __CUDA_ARCH__
    // `__threadfence` is sequentially consistent, which is slower and more than this needs.
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(counter), "r"(expected - 1) : "memory");
#else
    __threadfence();
    before = atomicInc(counter, expected - 1);
    __threadfence();
#endif
    last = before == expected - 1;
  }
  return __syncthreads_or(last);
}

// Starts a copy of 16 aligned bytes from global to shared memory.
KS_FN void copy_async(char* shared, const char* global) {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(80, "cp.async.cg.shared.global [%0], [%1], 16;",
                            "{ .reg .b32 a, b, c, d; ld.global.v4.b32 {a, b, c, d}, [%1];"
                            "  st.shared.v4.b32 [%0], {a, b, c, d}; }")
               :
               : "r"(u32(__cvta_generic_to_shared(shared))), "l"(__cvta_generic_to_global(global))
               : "memory");
#else
  *reinterpret_cast<uint4*>(shared) = *reinterpret_cast<const uint4*>(global);
#endif
}

// Waits for the whole block's copies.
KS_FN void await_copies() {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(80, "cp.async.wait_all;", "") ::: "memory");
#endif
  __syncthreads();
}

}  // namespace ks
