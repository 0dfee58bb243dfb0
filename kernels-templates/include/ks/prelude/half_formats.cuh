// The two 16-bit floating-point formats: rounding to them, to nearest even, and widening.
//
// The portable forms have no branches, so that loops over them vectorise. Like the GPU's
// instructions, they turn every NaN into 0x7fff.
#pragma once
#include "ks/prelude/numbers.cuh"

namespace ks::prelude {

KS_FN u32 blend(bool condition, u32 yes, u32 no) { return no ^ ((yes ^ no) & (0u - condition)); }

// An inexact result gets an odd last bit, so rounding it again equals rounding `x` once.
KS_FN float round_to_odd(double x) {
  const float nearest = float(x);
  const u32 toward_zero = bit_cast<u32>(nearest) - (fabs(double(nearest)) > fabs(x));
  return bit_cast<float>(toward_zero | (double(nearest) != x));
}

template <class I, If<std::is_integral_v<I>> = 0>
KS_FN float round_to_odd(I x) {
  using U = std::make_unsigned_t<I>;
  const int excess = int(bit_cast<u32>(float(x)) >> 23 & 0xff) - (127 + 23);
  const U dropped = (U(1) << (excess > 0 ? excess : 0)) - 1;
  // In two's complement this rounds down, and then to the odd neighbour, under either sign.
  return float(I((U(x) | ((U(x) & dropped) + dropped)) & ~dropped));
}

struct Binary16 {
  // Whether it has finite values beyond 2^24, where integers round on their way to float.
  static constexpr bool outranges_exact_integers = false;

  static KS_FN u16 narrow(float x) {
#ifdef __CUDA_ARCH__
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    const u32 bits = bit_cast<u32>(x), size = bits & 0x7fffffff;
    // The last place of 0.5f is the least subnormal half, so the addition does the rounding.
    const u32 subnormal = bit_cast<u32>(bit_cast<float>(size) + 0.5f) - 0x3f000000;
    const u32 normal = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const u32 finite = blend(i32(size) < 0x38800000, subnormal, normal);
    const u32 number = blend(i32(size) < 0x47800000, finite, 0x7c00) | (bits >> 16 & 0x8000);
    return u16(blend(i32(size) > 0x7f800000, 0x7fff, number));
#endif
  }

  static KS_FN float widen(u16 bits) {
#ifdef __CUDA_ARCH__
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
#else
    const i32 size = bits & 0x7fff;
    const u32 subnormal = bit_cast<u32>(float(size) * 0x1p-24f);
    const u32 normal = (size << 13) + blend(size < 0x7c00, (127 - 15) << 23, (255 - 31) << 23);
    return bit_cast<float>(blend(size < 0x400, subnormal, normal) | u32(bits & 0x8000) << 16);
#endif
  }
};

struct Brain16 {
  static constexpr bool outranges_exact_integers = true;

  static KS_FN u16 narrow(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    u16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    const u32 bits = bit_cast<u32>(x);
    return u16(blend(x != x, 0x7fff, (bits + 0x7fff + (bits >> 16 & 1)) >> 16));
#endif
  }

  static KS_FN float widen(u16 bits) { return bit_cast<float>(u32(bits) << 16); }
};

}  // namespace ks::prelude
