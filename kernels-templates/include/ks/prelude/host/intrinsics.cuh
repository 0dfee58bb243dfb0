// CUDA's intrinsics for the host. The fast approximations are computed in full.
//
// Arithmetic rounded other than to nearest, and whatever involves other threads, is left out.
#pragma once
#include "ks/prelude/host/math.cuh"
#ifndef __CUDACC__

namespace ks::prelude {

// Keeps the compiler from fusing the operation that made `x` with the next.
template <class T>
KS_FN T unfused(T x) {
  volatile T kept = x;
  return kept;
}

// As the GPU converts: clamped to the range, with zero for NaN.
template <class Int, class T>
KS_FN Int saturate(T x) {
  constexpr Int most = Int(std::make_unsigned_t<Int>(-1) >> std::is_signed_v<Int>), least = ~most;
  return x != x ? 0 : x <= T(least) ? least : x >= T(most) ? most : Int(x);
}

// `x` rounded toward `target`, or left alone if a `T` holds it.
template <class T>
KS_FN T round_toward(long double x, long double target) {
  const T nearest = T(x);
  const bool overshot = target < x ? nearest > x : target > x && nearest < x;
  return overshot ? nextafter(nearest, T(target)) : nearest;
}

}  // namespace ks::prelude

// glibc declares several of these names, and defines none.
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __tanhf(x) tanhf(x)
#define __powf(...) powf(__VA_ARGS__)
#define __sincosf(...) sincosf(__VA_ARGS__)

KS_FN float __fdividef(float x, float y) { return x / y; }
KS_FN float __saturatef(float x) { return min(max(x, 0.0f), 1.0f); }
KS_FN float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }
KS_FN float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
KS_FN double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#define KS_ARITHMETIC(T, prefix)                                               \
  KS_FN T prefix##add_rn(T x, T y) { return ks::prelude::unfused(x) + ks::prelude::unfused(y); } \
  KS_FN T prefix##sub_rn(T x, T y) { return prefix##add_rn(x, -y); }           \
  KS_FN T prefix##mul_rn(T x, T y) { return ks::prelude::unfused(x * y); }     \
  KS_FN T prefix##div_rn(T x, T y) { return x / y; }                           \
  KS_FN T prefix##rcp_rn(T x) { return 1 / x; }                                \
  KS_FN T prefix##sqrt_rn(T x) { return sqrt(x); }
KS_ARITHMETIC(float, __f)
KS_ARITHMETIC(double, __d)
#undef KS_ARITHMETIC

#define KS_TO_INTEGER(name, From, To)                                          \
  KS_FN To name##_rn(From x) { return ks::prelude::saturate<To>(rint(x)); }    \
  KS_FN To name##_rz(From x) { return ks::prelude::saturate<To>(x); }          \
  KS_FN To name##_ru(From x) { return ks::prelude::saturate<To>(ceil(x)); }    \
  KS_FN To name##_rd(From x) { return ks::prelude::saturate<To>(floor(x)); }
#define KS_TO_FLOAT(name, From, To)                                                   \
  KS_FN To name##_rn(From x) { return To(x); }                                        \
  KS_FN To name##_rz(From x) { return ks::prelude::round_toward<To>(x, 0); }          \
  KS_FN To name##_ru(From x) { return ks::prelude::round_toward<To>(x, HUGE_VAL); }   \
  KS_FN To name##_rd(From x) { return ks::prelude::round_toward<To>(x, -HUGE_VAL); }
#define KS_CONVERSIONS(name, Int)               \
  KS_TO_INTEGER(__float2##name, float, Int)     \
  KS_TO_INTEGER(__double2##name, double, Int)   \
  KS_TO_FLOAT(__##name##2float, Int, float)     \
  KS_TO_FLOAT(__##name##2double, Int, double)
KS_CONVERSIONS(int, int)
KS_CONVERSIONS(uint, unsigned)
KS_CONVERSIONS(ll, ks::i64)
KS_CONVERSIONS(ull, ks::u64)
KS_TO_FLOAT(__double2float, double, float)
#undef KS_CONVERSIONS
#undef KS_TO_FLOAT
#undef KS_TO_INTEGER

KS_FN int __float_as_int(float x) { return ks::prelude::bit_cast<int>(x); }
KS_FN unsigned __float_as_uint(float x) { return ks::prelude::bit_cast<unsigned>(x); }
KS_FN float __int_as_float(int x) { return ks::prelude::bit_cast<float>(x); }
KS_FN float __uint_as_float(unsigned x) { return ks::prelude::bit_cast<float>(x); }
KS_FN ks::i64 __double_as_longlong(double x) { return ks::prelude::bit_cast<ks::i64>(x); }
KS_FN double __longlong_as_double(ks::i64 x) { return ks::prelude::bit_cast<double>(x); }
KS_FN int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
KS_FN int __double2loint(double x) { return int(__double_as_longlong(x)); }
KS_FN double __hiloint2double(int high, int low) {
  return __longlong_as_double(ks::u64(high) << 32 | unsigned(low));
}

KS_FN int __popc(unsigned x) { return __builtin_popcount(x); }
KS_FN int __popcll(ks::u64 x) { return __builtin_popcountll(x); }
KS_FN int __clz(int x) { return x ? __builtin_clz(x) : 32; }
KS_FN int __clzll(ks::i64 x) { return x ? __builtin_clzll(x) : 64; }
KS_FN int __ffs(int x) { return __builtin_ffs(x); }
KS_FN int __ffsll(ks::i64 x) { return __builtin_ffsll(x); }

KS_FN ks::u64 __brevll(ks::u64 x) {
  x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
  x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
  x = (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
  return __builtin_bswap64(x);
}
KS_FN unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }

KS_FN unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  const ks::u64 bytes = ks::u64(y) << 32 | x;
  unsigned result = 0;
  for (int k = 0; k < 4; ++k) result |= (bytes >> 8 * (selector >> 4 * k & 7) & 0xff) << 8 * k;
  return result;
}

KS_FN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return unsigned((ks::u64(high) << 32 | low) << (shift & 31) >> 32);
}
KS_FN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return unsigned((ks::u64(high) << 32 | low) >> (shift & 31));
}

KS_FN int __mul24(int x, int y) { return (int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8); }
KS_FN unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
KS_FN int __mulhi(int x, int y) { return int(ks::i64(x) * y >> 32); }
KS_FN unsigned __umulhi(unsigned x, unsigned y) { return unsigned(ks::u64(x) * y >> 32); }
KS_FN ks::i64 __mul64hi(ks::i64 x, ks::i64 y) { return ks::i64(__int128(x) * y >> 64); }
KS_FN ks::u64 __umul64hi(ks::u64 x, ks::u64 y) { return ks::u64(__uint128_t(x) * y >> 64); }
KS_FN int __hadd(int x, int y) { return int((ks::i64(x) + y) >> 1); }
KS_FN int __rhadd(int x, int y) { return int((ks::i64(x) + y + 1) >> 1); }
KS_FN unsigned __uhadd(unsigned x, unsigned y) { return unsigned((ks::u64(x) + y) >> 1); }
KS_FN unsigned __urhadd(unsigned x, unsigned y) { return unsigned((ks::u64(x) + y + 1) >> 1); }
KS_FN unsigned __sad(int x, int y, unsigned z) { return unsigned(max(x, y)) - min(x, y) + z; }
KS_FN unsigned __usad(unsigned x, unsigned y, unsigned z) { return max(x, y) - min(x, y) + z; }

template <class T>
KS_FN T __ldg(const T* address) {
  return *address;
}

KS_FN void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
KS_FN void __threadfence_block() { __threadfence(); }
KS_FN void __threadfence_system() { __threadfence(); }
#endif
