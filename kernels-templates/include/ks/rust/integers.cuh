// Integers as a release build of Rust has them: they wrap, shifts mask, and casts saturate.
#pragma once
#include "ks/rust/types.cuh"

namespace ks::rust {

// An unsigned type that holds a `T`, and that C++ does not promote to a signed one.
template <class T>
using Word = std::conditional_t<sizeof(T) <= 4, u32, std::conditional_t<sizeof(T) == 8, u64, u128>>;

template <class T>
constexpr u32 width = 8 * sizeof(T);

template <class T>
KS_FN Word<T> zero_extended(T a) { return Word<T>(a) & ~Word<T>(0) >> (width<Word<T>> - width<T>); }

// ptxas 13.0 lets `neg.s16` and `abs.s16` of -32768 give +32768. So arithmetic on 16 bits, which
// nvcc could turn into either, is kept in 32.
template <class T>
KS_FN T wrap(Word<T> word) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 2) asm("" : "+r"(word));
#endif
  return T(word);
}

template <class T> KS_FN T add(T a, T b) { return wrap<T>(Word<T>(a) + Word<T>(b)); }
template <class T> KS_FN T sub(T a, T b) { return wrap<T>(Word<T>(a) - Word<T>(b)); }
template <class T> KS_FN T mul(T a, T b) { return wrap<T>(Word<T>(a) * Word<T>(b)); }
template <class T> KS_FN T neg(T a) { return wrap<T>(0 - Word<T>(a)); }
template <class T, class N> KS_FN T shl(T a, N n) { return T(Word<T>(a) << (u32(n) % width<T>)); }
template <class T, class N> KS_FN T shr(T a, N n) { return T(a >> (u32(n) % width<T>)); }

KS_FN u64 quotient(u64 a, u64 b) { return a / b; }

template <class T, class F>
KS_FN T saturate(F x) {
#ifdef __CUDA_ARCH__
  // Only these two instructions take a NaN to zero.
  if constexpr (std::is_same_v<F, f32> && std::is_same_v<T, i32>) return __float2int_rz(x);
  if constexpr (std::is_same_v<F, f32> && std::is_same_v<T, u32>) return __float2uint_rz(x);
#endif
  constexpr bool is_signed = T(-1) < T(0);
  constexpr T greatest = T(~Word<T>(0) >> (width<Word<T>> - width<T> + is_signed)), least = T(~greatest);
  // Both are powers of two, or zero, and so exact. One of 2^128 is infinite in an `f32`.
  const F low = F(least), high = F(greatest / 2 + 1) * 2;
  return x >= high ? greatest : x > low ? T(x) : x == x ? least : T(0);
}

template <class T>
KS_FN u32 count_ones(T a) {
  const auto bits = zero_extended(a);
  if constexpr (sizeof(T) == 16) return count_ones(u64(bits)) + count_ones(u64(bits >> 64));
#ifdef __CUDA_ARCH__
  else return sizeof(T) == 8 ? __popcll(bits) : __popc(u32(bits));
#else
  else return __builtin_popcountll(bits);
#endif
}

template <class T>
KS_FN u32 leading_zeros(T a) {
  const auto bits = zero_extended(a);
  if constexpr (sizeof(T) == 16) return bits >> 64 ? leading_zeros(u64(bits >> 64)) : 64 + leading_zeros(u64(bits));
#ifdef __CUDA_ARCH__
  else return sizeof(T) == 8 ? __clzll(bits) : __clz(u32(bits)) + width<T> - 32;
#else
  else return bits ? __builtin_clzll(bits) + width<T> - 64 : width<T>;
#endif
}

template <class T>
KS_FN u32 trailing_zeros(T a) { return count_ones(T(~Word<T>(a) & (Word<T>(a) - 1))); }

template <class T>
KS_FN T reverse_bits(T a) {
  if constexpr (sizeof(T) == 16) {
    return T(u128(reverse_bits(u64(a))) << 64 | reverse_bits(u64(u128(a) >> 64)));
  } else {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) <= 4) return T(__brev(u32(a)) >> (32 - width<T>));
    return T(__brevll(u64(a)));
#else
    u64 bits = __builtin_bswap64(u64(a));
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return T(bits >> (64 - width<T>));
#endif
  }
}

}  // namespace ks::rust
