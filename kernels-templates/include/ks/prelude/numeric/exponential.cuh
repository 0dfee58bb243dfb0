// Exponentials with no call and no branch. The host's compiler vectorises those of a `float`, and a
// GPU's interleaves those of a `double`. They are off by at most 1.01 ulp.
#pragma once
#include "ks/prelude/numeric/floats.cuh"

namespace ks::numeric {

// `x` within `low..=high`, or NaN. Selecting bits keeps the compiler from making branches of it.
KS_FN float bounded(float x, float low, float high) {
  const i32 below = -i32(x < low), above = -i32(x > high);
  return bit_cast<float>((bit_cast<i32>(x) & ~(below | above)) | (bit_cast<i32>(low) & below) | (bit_cast<i32>(high) & above));
}

// A sum with this is rounded to a whole number, which its low bits then hold.
constexpr float rounder = 0x1.8p23f;

// `2^n * e^r`, where `shifted` is `n + rounder`, and `r` is at most `ln(2) / 2` in magnitude.
KS_FN float scaled_exp(float shifted, float r) {
  const float tail = 1 / 2.0f + r * (1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f + r * (1 / 5040.0f)))));
  // In two steps, so that the result may be subnormal or infinite.
  const i32 n = i32(bit_cast<u32>(shifted) << 22) >> 22;
  return (1 + (r + r * r * tail)) * bit_cast<float>(u32((n >> 1) + 127) << 23) * bit_cast<float>(u32(n - (n >> 1) + 127) << 23);
}

KS_FN float inline_exp(float given) {
  const float x = bounded(given, -105, 90), shifted = x * float(M_LOG2E) + rounder, n = shifted - rounder;
  // The first part of ln(2) has so few bits that its product is exact.
  return scaled_exp(shifted, x - n * 0x1.62e4p-1f - n * float(M_LN2 - 0x1.62e4p-1));
}

KS_FN float inline_exp2(float given) {
  const float x = bounded(given, -152, 130), shifted = x + rounder;
  return scaled_exp(shifted, (x - (shifted - rounder)) * float(M_LN2));
}

KS_FN double inline_exp2(double given) {
  // Far out, the upper word alone is replaced: by that of 1100.
  const u64 bits = bit_cast<u64>(given);
  const u32 upper = ::fabs(given) > 1100 ? (u32(bits >> 32) & 1u << 31) | 0x40913000 : u32(bits >> 32);
  const double x = bit_cast<double>(u64(upper) << 32 | u32(bits)), shifted = x + 0x1.8p52, r = x - (shifted - 0x1.8p52);
  // `(2^r - 1) / r`, interpolated at Chebyshev's nodes.
  const double terms[] = {0x1.e9d3fe3e8ad95p-32, 0x1.e6063f72184afp-28, 0x1.b524fae624936p-24, 0x1.62bfd4777334fp-20,
                          0x1.ffcbfc670dce6p-17, 0x1.430913096fd9fp-13, 0x1.5d87fe78a5276p-10, 0x1.3b2ab6fba1ddap-7,
                          0x1.c6b08d704a0c2p-5, 0x1.ebfbdff82c598p-3, 0x1.62e42fefa39efp-1, 1};
  double power = terms[0];
  KS_UNROLL for (int k = 1; k < 12; ++k) power = ::fma(power, r, terms[k]);
  const auto two_to = [](u32 n) KS_INLINE { return bit_cast<double>(u64((n + 1023) << 20) << 32); };
  const u32 n = u32(bit_cast<u64>(shifted)), half = i32(n) >> 1;
  return power * two_to(half) * two_to(n - half);
}

}  // namespace ks::numeric
