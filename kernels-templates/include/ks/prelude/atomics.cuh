// CUDA's atomic functions for every number type, on both devices. All are relaxed.
//
// Under nvcc these templates are chosen only for the types that CUDA has no overload for.
#pragma once
#include "ks/prelude/core.cuh"

namespace ks::prelude {

template <int Bytes>
using Word = std::conditional_t<Bytes == 8, u64, std::conditional_t<Bytes == 4, u32,
             std::conditional_t<Bytes == 2, u16, u8>>>;

// Stores `desired` if the word holds `expected`, and returns what it held.
template <class W>
KS_FN W compare_and_swap(W* word, W expected, W desired) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(W) == 1) {
    // The GPU cannot swap one byte, so swap the pair that holds it.
    const int shift = 8 * (u64(word) & 1);
    u16* pair = reinterpret_cast<u16*>(word - shift / 8);
    u16 seen = *static_cast<volatile u16*>(pair), assumed;
    do {
      assumed = (seen & ~(0xff << shift)) | expected << shift;
      seen = atomicCAS(pair, assumed, u16(assumed ^ (expected ^ desired) << shift));
    } while (seen != assumed && W(seen >> shift) == expected);
    return W(seen >> shift);
  } else {
    return atomicCAS(word, expected, desired);
  }
#else
  __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

// Replaces the value by `change` of it, and returns the old value.
template <class T, class Change>
KS_FN T update(T* address, Change change) {
  static_assert(!std::is_const_v<T>, "an atomic function needs an output: inputs are read-only");
  static_assert(!is_complex<T>, "complex numbers have only atomicAdd and atomicSub");
  using W = Word<sizeof(T)>;
  W* word = reinterpret_cast<W*>(address);
  for (W seen = *static_cast<volatile W*>(word);;) {
    const W assumed = seen, desired = bit_cast<W>(T(change(bit_cast<T>(assumed))));
    if (desired != assumed) seen = compare_and_swap(word, assumed, desired);
    if (seen == assumed) return bit_cast<T>(seen);
  }
}

template <class T>
constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

struct Binary16;
template <class Format>
class Half;

}  // namespace ks::prelude

// The two parts of a complex number are added separately, each atomically.
template <class T>
KS_FN T atomicAdd(T* address, ks::prelude::Given<T> x) {
  using namespace ks::prelude;
  if constexpr (is_complex<T>) {
    auto* parts = reinterpret_cast<typename T::value_type*>(address);
    return {atomicAdd(parts, x.real()), atomicAdd(parts + 1, x.imag())};
#ifdef __CUDA_ARCH__
  } else if constexpr (is_integer<T> && sizeof(T) == 8) {
    return T(atomicAdd(reinterpret_cast<ks::u64*>(address), ks::u64(x)));
  } else if constexpr (std::is_same_v<T, Half<Binary16>>) {
    ks::u16 old;
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(address), "h"(x.to_bits()) : "memory");
    return T::from_bits(old);
#else
  } else if constexpr (is_integer<T>) {
    return __atomic_fetch_add(address, x, __ATOMIC_RELAXED);
#endif
  } else {
    return update(address, [x](T old) { return old + x; });
  }
}

template <class T>
KS_FN T atomicSub(T* address, ks::prelude::Given<T> x) {
  return atomicAdd(address, T(-x));
}

template <class T>
KS_FN T atomicCAS(T* address, ks::prelude::Given<T> expected, ks::prelude::Given<T> desired) {
  using namespace ks::prelude;
  using W = Word<sizeof(T)>;
  W* word = reinterpret_cast<W*>(address);
  return bit_cast<T>(compare_and_swap(word, bit_cast<W>(expected), bit_cast<W>(desired)));
}

#define KS_ATOMIC(name, expression)                                     \
  template <class T>                                                    \
  KS_FN T name(T* address, ks::prelude::Given<T> x) {                   \
    return ks::prelude::update(address, [x](T old) { return expression; }); \
  }
KS_ATOMIC(atomicExch, (void(old), x))
KS_ATOMIC(atomicMin, min(old, x))
KS_ATOMIC(atomicMax, max(old, x))
KS_ATOMIC(atomicAnd, old & x)
KS_ATOMIC(atomicOr, old | x)
KS_ATOMIC(atomicXor, old ^ x)
KS_ATOMIC(atomicInc, old >= x ? 0 : old + 1)
KS_ATOMIC(atomicDec, old == 0 || old > x ? x : old - 1)
#undef KS_ATOMIC
