// The few names that every other header uses, for nvcc and for the host compiler.
#pragma once

#ifdef __CUDACC__
#define KS_FN __device__ __forceinline__
#define KS_COLD __device__ __noinline__
#define KS_UNROLL _Pragma("unroll")
#define KS_ROLLED _Pragma("unroll 1")
#else
#define KS_FN inline __attribute__((always_inline))
#define KS_COLD __attribute__((noinline, cold))
#define KS_UNROLL _Pragma("GCC unroll 16")
#define KS_ROLLED _Pragma("GCC unroll 1")
#endif

// Follows the parameter list of a lambda that must leave no call behind.
#define KS_INLINE __attribute__((always_inline))

namespace ks {

using u8 = unsigned char;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;

}  // namespace ks
