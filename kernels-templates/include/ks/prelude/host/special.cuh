// Special functions in double precision, built from those of the C library.
#pragma once
#include <math.h>

namespace ks::prelude {

// Reducing the argument before multiplying by pi keeps the zeros exact.
inline double sin_pi(double x) {
  const double turn = remainder(x, 2.0);
  const double size = fabs(turn) > 0.5 ? 1 - fabs(turn) : fabs(turn);
  return size == 0 ? copysign(0.0, x) : copysign(sin(M_PI * size), turn);
}

inline double cos_pi(double x) { return sin(M_PI * (0.5 - fabs(remainder(x, 2.0)))); }

// exp(x^2) erfc(x).
inline double erfc_scaled(double x) {
  if (x < -27) return HUGE_VAL;
  if (x < 12) {
    const double square = x * x;
    return exp(square) * (1 + fma(x, x, -square)) * erfc(x);
  }
  // Laplace's continued fraction.
  double tail = x;
  for (int k = 12; k > 0; --k) tail = x + 0.5 * k / tail;
  return M_2_SQRTPI / 2 / tail;
}

// For |y| <= 1/2, by Newton's method.
inline double erf_inverse_near_zero(double y) {
  double x = y / M_2_SQRTPI;
  for (int step = 0; step < 5 && y != 0; ++step) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
  return x;
}

inline double erfc_inverse(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? HUGE_VAL : y == 2 ? -HUGE_VAL : NAN;
  if (y > 1.5) return -erfc_inverse(2 - y);
  if (y >= 0.5) return erf_inverse_near_zero(1 - y);
  // Newton's method on log erfc, which is concave and does not underflow.
  const double target = log(y);
  double x = sqrt(-target);
  for (int step = 0; step < 6; ++step) {
    const double scaled = erfc_scaled(x);
    x += (log(scaled) - x * x - target) * scaled / M_2_SQRTPI;
  }
  return x;
}

inline double erf_inverse(double y) {
  return fabs(y) <= 0.5 ? erf_inverse_near_zero(y) : copysign(erfc_inverse(1 - fabs(y)), y);
}

// The modified Bessel function of the first kind, of order 0 or 1.
inline double bessel_i(int order, double x) {
  const double size = fabs(x);
  double term = 1, sum = 1;
  if (size < 25) {
    for (int k = 1; term > sum * 1e-17; ++k) sum += term *= size * size / (4 * k * (k + order));
    sum *= order ? size / 2 : 1;
  } else if (isinf(size)) {
    sum = size;
  } else {
    for (int k = 1; k < 25; ++k) {
      sum += term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    }
    const double root = exp(size / 2);
    sum = sum * root / sqrt(2 * M_PI * size) * root;
  }
  return order ? copysign(sum, x) : sum;
}

template <class T>
inline T length(int count, const T* x) {
  T total = 0;
  for (int k = 0; k < count; ++k) total = hypot(total, x[k]);
  return total;
}

}  // namespace ks::prelude
