// Exponentials of a `float` with no call and no branch, which the host's compiler vectorises. They
// are off by at most 1.01 ulp.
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

}  // namespace ks::numeric
