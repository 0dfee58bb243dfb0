// Rust's types, and what needs no arithmetic.
#pragma once
#include "ks/prelude/numbers.cuh"

namespace ks::rust {

inline namespace primitive {
using ks::i32, ks::i64, ks::u16, ks::u32, ks::u64, ks::u8;
using i8 = signed char;
using i16 = short;
using i128 = __int128;
using u128 = unsigned __int128;
using f32 = float;
using f64 = double;
}  // namespace primitive

struct Unit {};

template <class T, u64 N>
struct Array {
  T at[N ? N : 1];
};

KS_FN bool unlikely(bool condition) { return __builtin_expect(condition, false); }

template <class To, class From>
KS_FN To bit_cast(const From& from) {
  if constexpr (std::is_same_v<To, From>) return from;
  else return prelude::bit_cast<To>(from);
}

template <class T>
KS_FN T uninitialized() { return {}; }

template <class T>
KS_FN u32 bits_of() { return 8 * sizeof(T); }

// rustc has seen to it that a constant is only read, so no pointer needs `const`.
template <class T>
KS_FN T& table(const T& constant) { return const_cast<T&>(constant); }

template <u64 N, class T>
KS_FN Array<T, N> repeat(const T& element) {
  Array<T, N> array;
  for (u64 k = 0; k < N; ++k) array.at[k] = element;
  return array;
}

// What `rest @ ..` matches.
template <u64 Taken, class T, u64 N>
KS_FN Array<T, Taken>& part(Array<T, N>& array, u64 start) {
  return *reinterpret_cast<Array<T, Taken>*>(array.at + start);
}

}  // namespace ks::rust
