// Compile-time lists and loops. The standard headers would cost more to parse than most kernels.
#pragma once
#include "ks/base.cuh"

#ifdef __CUDACC__
#define KS_CONSTEXPR __host__ __device__ constexpr
#else
#define KS_CONSTEXPR constexpr
#endif

namespace ks {

template <int N>
struct Int {
  static constexpr int value = N;
  KS_CONSTEXPR operator int() const { return N; }
};

template <int... I>
struct Sequence {};

template <int N, int... I>
struct CountUp : CountUp<N - 1, N - 1, I...> {};
template <int... I>
struct CountUp<0, I...> {
  using Type = Sequence<I...>;
};
template <int N>
using Indices = typename CountUp<N>::Type;

template <bool Condition, class Then, class Else>
struct Choose {
  using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
  using Type = Else;
};
template <bool Condition, class Then, class Else>
using If = typename Choose<Condition, Then, Else>::Type;

template <class... T>
struct Types {
  static constexpr int count = sizeof...(T);
};

template <int I, class T>
struct Leaf {
  T value;

  KS_FN T& operator[](Int<I>) { return value; }
  KS_FN const T& operator[](Int<I>) const { return value; }
};

// A tuple whose members are numbered from `First`.
template <int First, class Numbers, class... T>
struct Tuple;
template <int First, int... I, class... T>
struct Tuple<First, Sequence<I...>, T...> : Leaf<First + I, T>... {
  using Leaf<First + I, T>::operator[]...;
};

template <class T>
KS_CONSTEXPR T least(T a, T b) { return b < a ? b : a; }

template <class T>
KS_CONSTEXPR T greatest(T a, T b) { return a < b ? b : a; }

template <class T>
KS_CONSTEXPR T divide_up(T a, T b) { return (a + b - 1) / b; }

// The `T` whose bytes are at `bytes`, whether or not `T` has a default constructor.
template <class T>
KS_FN T from_bytes(const void* bytes) {
  union Storage {
    T value;
    KS_FN Storage() {}
  } storage;
  __builtin_memcpy(static_cast<void*>(&storage.value), bytes, sizeof(T));
  return storage.value;
}

template <class T>
KS_FN T zeroed() {
  const u8 bytes[sizeof(T)] = {};
  return from_bytes<T>(bytes);
}

}  // namespace ks
