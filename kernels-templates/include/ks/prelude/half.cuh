// `float16` and `bfloat16`. As in CuPy they only store: arithmetic on them is done in float.
#pragma once
#include "ks/prelude/core.cuh"
#include "ks/prelude/half_formats.cuh"

namespace ks::prelude {

template <class Format>
class Half {
 public:
  Half() = default;

  template <class T, class A = Arithmetic<T>>
  KS_FN Half(const T& x) {
    if constexpr (std::is_same_v<A, double>) {
      bits_ = Format::narrow(round_to_odd(double(x)));
    } else if constexpr (std::is_integral_v<A> && sizeof(T) >= sizeof(float) && Format::outranges_exact_integers) {
      bits_ = Format::narrow(round_to_odd(A(x)));
    } else {
      bits_ = Format::narrow(float(x));
    }
  }

  KS_FN operator float() const { return Format::widen(bits_); }

  KS_FN u16 to_bits() const { return bits_; }
  static KS_FN Half from_bits(u16 bits) { return bit_cast<Half>(bits); }

  template <class T> KS_FN Half& operator+=(const T& x) { return *this = *this + x; }
  template <class T> KS_FN Half& operator-=(const T& x) { return *this = *this - x; }
  template <class T> KS_FN Half& operator*=(const T& x) { return *this = *this * x; }
  template <class T> KS_FN Half& operator/=(const T& x) { return *this = *this / x; }
  KS_FN Half& operator++() { return *this += 1; }
  KS_FN Half& operator--() { return *this -= 1; }
  KS_FN Half operator++(int) { const Half old = *this; return ++*this, old; }
  KS_FN Half operator--(int) { const Half old = *this; return --*this, old; }

  KS_FN bool iszero() const { return float(*this) == 0; }
  KS_FN bool isnan() const { return ::isnan(float(*this)); }
  KS_FN bool isinf() const { return ::isinf(float(*this)); }
  KS_FN bool isfinite() const { return ::isfinite(float(*this)); }
  KS_FN bool signbit() const { return bits_ >> 15; }

 private:
  u16 bits_;
};

template <class Format>
struct Real<Half<Format>> {
  using type = float;
};

template <class Format>
constexpr bool is_half<Half<Format>> = true;

template <class... T>
using IfAnyHalf = If<(is_half<T> || ...)>;

// C++ refuses `c ? half : number`, since each converts to the other. In code that may hold
// halves, `c ? a : b` is rewritten as `c ? KS_ARMS((a), (b))`, which widens the half in that case
// and leaves every other pair of types as it is.
template <class Mine, class Other, class = void>
struct Arm {
  using type = Mine;
};

template <class Mine, class Other>
struct Arm<Mine, Other, std::void_t<Arithmetic<std::decay_t<Other>>>> {
  using Value = std::decay_t<Mine>;
  static constexpr bool mixed = is_half<Value> && !std::is_same_v<Value, std::decay_t<Other>>;
  using type = std::conditional_t<mixed, float, Mine>;
};

#define KS_ARM(mine, other) \
  static_cast<typename ::ks::prelude::Arm<decltype(mine), decltype(other)>::type> mine
#define KS_ARMS(a, b) KS_ARM(a, b) : KS_ARM(b, a)

}  // namespace ks::prelude

using float16 = ks::prelude::Half<ks::prelude::Binary16>;
using bfloat16 = ks::prelude::Half<ks::prelude::Brain16>;

// Functions of one argument need no overload, since float is the best match for a half.
// Where there are more, a half beside a double or an integer would be ambiguous.
#define KS_BINARY(name, Result)                                                     \
  template <class A, class B, ks::prelude::IfAnyHalf<A, B> = 0,                     \
            class C = ks::prelude::Common<A, B>, class F = ks::prelude::Floating<C>> \
  KS_FN Result name(const A& a, const B& b) {                                       \
    return name(F(a), F(b));                                                        \
  }
KS_BINARY(pow, F)
KS_BINARY(atan2, F)
KS_BINARY(hypot, F)
KS_BINARY(fmod, F)
KS_BINARY(remainder, F)
KS_BINARY(fdim, F)
KS_BINARY(fmin, C)
KS_BINARY(fmax, C)
KS_BINARY(copysign, C)
#undef KS_BINARY

template <class A, class B, class C, ks::prelude::IfAnyHalf<A, B, C> = 0,
          class F = ks::prelude::Floating<ks::prelude::Common<ks::prelude::Common<A, B>, C>>>
KS_FN F fma(const A& a, const B& b, const C& c) {
  return fma(F(a), F(b), F(c));
}

template <class T, ks::prelude::IfAnyHalf<T> = 0>
KS_FN T nextafter(T x, T toward) {
  if (x.isnan() || toward.isnan()) return x + toward;
  if (x == toward) return toward;
  if (x.iszero()) return T::from_bits((toward.to_bits() & 0x8000) | 1);
  return T::from_bits(x.to_bits() + ((x < toward) == (x > 0) ? 1 : -1));
}
