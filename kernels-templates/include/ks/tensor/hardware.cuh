// The instructions of `mma.sync` products, from Ampere on. As in ks/hardware.cuh, each has a plain
// twin for the tests' emulator.
#pragma once
#include "ks/block.cuh"

namespace ks::prelude {
template <class Format>
class Half;
struct Brain16;
}  // namespace ks::prelude

namespace ks::tensor {

template <class T>
constexpr bool is_bfloat16 = false;
template <>
inline constexpr bool is_bfloat16<prelude::Half<prelude::Brain16>> = true;

// The type in which products of `T` are added.
template <class T>
using Sum = If<sizeof(T) == 8, double, float>;

// A register of factors: two halves, a tf32 or a double.
template <class T>
using Factors = If<sizeof(T) == 8, double, u32>;

#ifdef __CUDA_ARCH__
KS_FN u32 shared_address(const void* shared) { return u32(__cvta_generic_to_shared(shared)); }
#endif

// Keeps the compiler from putting off the work that leads to `value`.
KS_FN void compute_now([[maybe_unused]] i64& value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(value));
#endif
}

// Asks the first-level cache for a line.
KS_FN void prefetch_near([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(global));
#endif
}

// Starts a copy of 16 aligned bytes, of which the first `bytes` are read and the rest are zero.
KS_FN void copy_padded(char* shared, const char* global, int bytes) {
#ifdef __CUDA_ARCH__
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(shared_address(shared)), "l"(global), "r"(bytes)
               : "memory");
#else
  if (bytes == 16) return copy_async(shared, global);
  for (int k = 0; k < 16; ++k) shared[k] = k < bytes ? global[k] : 0;
#endif
}

// Starts a copy of 16 aligned bytes if it is `wanted`, without a branch.
KS_FN void copy_if(bool wanted, char* shared, const char* global) {
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %2, 0; @wanted cp.async.cg.shared.global [%0], [%1], 16; }"
               :
               : "r"(shared_address(shared)), "l"(global), "r"(u32(wanted))
               : "memory");
#else
  if (wanted) copy_async(shared, global);
#endif
}

// Makes one group of the copies that this thread has started since the last.
KS_FN void close_copy_group() {
#ifdef __CUDA_ARCH__
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but this thread's latest `Pending` groups.
template <int Pending>
KS_FN void await_copy_groups() {
#ifdef __CUDA_ARCH__
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// Loads four matrices of 8 by 8 halves, of whose rows each lane names one. A lane gets two
// neighbours in row `lane / 4` of each matrix, or of its transpose.
template <bool Transposed>
KS_FN void load_matrices(const char* row, u32 (&to)[4]) {
#ifdef __CUDA_ARCH__
#define KS_LOAD_MATRICES(how)                                                             \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                       \
               : "r"(shared_address(row))                                                 \
               : "memory")
  if constexpr (Transposed) {
    KS_LOAD_MATRICES(".trans");
  } else {
    KS_LOAD_MATRICES("");
  }
#undef KS_LOAD_MATRICES
#else
  const int lane = threadIdx.x % warp_threads;
  for (int matrix = 0; matrix < 4; ++matrix) {
    const auto at = [&](int i, int j) -> u32 {
      return reinterpret_cast<const u16*>(__shfl_sync(all_lanes, u64(row), 8 * matrix + i))[j];
    };
    const int i = lane / 4, j = lane % 4 * 2;
    const u32 low = Transposed ? at(j, i) : at(i, j), high = Transposed ? at(j + 1, i) : at(i, j + 1);
    to[matrix] = low | high << 16;
  }
#endif
}

// Rounds the bits of a float to the nearest tf32. The tensor cores would cut them short.
KS_FN u32 round_to_tf32(u32 bits) {
#ifdef __CUDA_ARCH__
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
#else
  return (bits & 0x7fffffff) > 0x7f800000 ? bits : (bits + 0x1000) & ~0x1fff;
#endif
}

// A warp adds the product of 16 rows and 8 columns, 8 registers deep, to `sums`. With `i = lane / 4`
// and `j = lane % 4`, a lane holds of `a` (i, j), (i + 8, j), (i, j + 4) and (i + 8, j + 4); of `b`
// depths j and j + 4 of column i; and of `sums` columns 2j and 2j + 1 of rows i and i + 8.
template <class T>
KS_FN void multiply_add(const Factors<T>* a, const Factors<T>* b, Sum<T>* sums) {
#ifdef __CUDA_ARCH__
#define KS_MULTIPLY_ADD(shape, types, sum, factor)                                                          \
  asm("mma.sync.aligned." shape ".row.col." types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "         \
      "{%0, %1, %2, %3};"                                                                                   \
      : sum(sums[0]), sum(sums[1]), sum(sums[2]), sum(sums[3])                                              \
      : factor(a[0]), factor(a[1]), factor(a[2]), factor(a[3]), factor(b[0]), factor(b[1]))
  if constexpr (is_bfloat16<T>) {
    KS_MULTIPLY_ADD("m16n8k16", "f32.bf16.bf16.f32", "+f", "r");
  } else if constexpr (sizeof(T) == 2) {
    KS_MULTIPLY_ADD("m16n8k16", "f32.f16.f16.f32", "+f", "r");
  } else if constexpr (sizeof(T) == 4) {
    KS_MULTIPLY_ADD("m16n8k8", "f32.tf32.tf32.f32", "+f", "r");
  } else {
#if __CUDA_ARCH__ >= 900
    KS_MULTIPLY_ADD("m16n8k8", "f64.f64.f64.f64", "+d", "d");
#else
    KS_UNROLL for (int k = 0; k < 4; ++k) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(sums[k % 2 * 2]), "+d"(sums[k % 2 * 2 + 1])
          : "d"(a[k]), "d"(b[k / 2]));
    }
#endif
  }
#undef KS_MULTIPLY_ADD
#else
  constexpr int each = sizeof(Factors<T>) / sizeof(T);
  struct Registers {
    Sum<T> a[4][each], b[2][each];
  } mine;
  for (int k = 0; k < 4 * each; ++k) mine.a[k / each][k % each] = from_bytes<T>((const T*)a + k);
  for (int k = 0; k < 2 * each; ++k) mine.b[k / each][k % each] = from_bytes<T>((const T*)b + k);
  static __shared__ const Registers* threads[1024];
  threads[threadIdx.x] = &mine;
  __syncwarp();
  const int lane = threadIdx.x % warp_threads;
  const Registers* const* const lanes = threads + (threadIdx.x - lane);
  for (int j = 0; j < 4; ++j) {
    const Registers& rows = *lanes[lane / 4 * 4 + j];
    for (int n = 0; n < 2; ++n) {
      const Registers& column = *lanes[(lane % 4 * 2 + n) * 4 + j];
      for (int k = 0; k < 4; ++k) {
        for (int e = 0; e < each; ++e) sums[k % 2 * 2 + n] += rows.a[k][e] * column.b[k / 2][e];
      }
    }
  }
  __syncwarp();
#endif
}

}  // namespace ks::tensor
