// The rules by which the prelude's functions accept and mix number types.
#pragma once
#include <math.h>
#include <string.h>

#include <type_traits>

#include "ks/base.cuh"

namespace ks::prelude {

template <bool Condition>
using If = std::enable_if_t<Condition, int>;

// `T`, in a parameter that takes no part in deducing it.
template <class T>
using Given = std::enable_if_t<true, T>;

// `type` is what a real number becomes in arithmetic. Other types have no `type`.
template <class T, class = int>
struct Real {};

template <class T>
struct Real<T, If<std::is_arithmetic_v<T> || std::is_enum_v<T>>> {
  using type = decltype(+T());
};

template <class T>
using Arithmetic = typename Real<std::remove_cv_t<T>>::type;

template <class T>
constexpr bool is_half = false;

template <class T>
constexpr bool is_complex = false;

// The type of `a + b`, except that two halves of one format keep it.
template <class A, class B>
using Common = std::conditional_t<is_half<A> && std::is_same_v<A, B>, A,
                                  decltype(Arithmetic<A>() + Arithmetic<B>())>;

// The type in which a math function treats a `T`.
template <class T>
using Floating = std::conditional_t<std::is_same_v<Arithmetic<T>, float>, float, double>;

template <class To, class From>
KS_FN To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// The host's fmin and fmax are library calls, which would keep a loop from vectorising.
template <class T>
KS_FN T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) return fmin(a, b);
#endif
  return (a < b) | (b != b) ? a : b;
}

template <class T>
KS_FN T greater(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) return fmax(a, b);
#endif
  return (a > b) | (b != b) ? a : b;
}

}  // namespace ks::prelude
