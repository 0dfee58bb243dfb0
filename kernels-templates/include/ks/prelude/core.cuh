// What every body has in scope. The rest of the prelude is included where a kernel names it.
//
// Whatever the prelude adds to a function of CUDA's or of the C library's is a template, so that
// their overloads, and any that a preamble defines, are preferred and never redefined.
#pragma once
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ks/prelude/numbers.cuh"
#ifndef __CUDACC__
#include "ks/prelude/host/qualifiers.cuh"
#endif

// Any two numbers may be compared. As in CUDA, a NaN loses to a number.
template <class A, class B, class R = ks::prelude::Common<A, B>>
KS_FN R min(const A& a, const B& b) {
  return ks::prelude::lesser<ks::prelude::Arithmetic<R>>(a, b);
}

template <class A, class B, class R = ks::prelude::Common<A, B>>
KS_FN R max(const A& a, const B& b) {
  return ks::prelude::greater<ks::prelude::Arithmetic<R>>(a, b);
}

template <class T, ks::prelude::If<std::is_unsigned_v<T> && sizeof(T) >= sizeof(int)> = 0>
KS_FN T abs(T x) {
  return x;
}

// The C++ library would compute this in double, and slowly for the commonest exponent.
template <class T, ks::prelude::If<std::is_floating_point_v<T>> = 0>
KS_FN T pow(T base, int exponent) {
  return exponent == 2 ? base * base : pow(base, T(exponent));
}

// Rounds toward minus infinity. An integer divided by zero is zero.
template <class A, class B, class R = ks::prelude::Common<A, B>>
KS_FN R _floor_divide(const A& a, const B& b) {
  using T = ks::prelude::Arithmetic<R>;
  const T x = a, y = b;
  if constexpr (std::is_floating_point_v<T>) {
    return floor(x / y);
  } else if constexpr (std::is_unsigned_v<T>) {
    return y == 0 ? 0 : x / y;
  } else {
    if (y == 0) return 0;
    // Dividing the least integer by -1 traps on x86.
    if (y == -1) return T(0 - std::make_unsigned_t<T>(x));
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
  }
}
