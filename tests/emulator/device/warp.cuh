// Shuffles and votes.
#pragma once
#include "../interface.h"

constexpr int warpSize = 32;

namespace emulator {

// CUDA has no shuffle of a narrow integer, so it is promoted.
template <class T>
auto shuffle(unsigned mask, T narrow, unsigned source) {
  auto value = +narrow;
  unsigned long long bits = 0;
  static_assert(sizeof(value) <= sizeof(bits));
  __builtin_memcpy(&bits, &value, sizeof(value));
  bits = exchange(Collective::shuffle, mask, bits, source);
  __builtin_memcpy(&value, &bits, sizeof(value));
  return value;
}

}  // namespace emulator

template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return emulator::shuffle(mask, value, (emulator::lane() & -width) | (source & (width - 1)));
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const unsigned lane = emulator::lane();
  return emulator::shuffle(mask, value, lane % width >= distance ? lane - distance : lane);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const unsigned lane = emulator::lane();
  return emulator::shuffle(mask, value, lane % width + distance < width ? lane + distance : lane);
}

template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  const unsigned lane = emulator::lane(), source = lane ^ bits;
  return emulator::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

inline void __syncwarp(unsigned mask = ~0u) { emulator::exchange(emulator::Collective::sync, mask, 0, 0); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return emulator::exchange(emulator::Collective::ballot, mask, vote != 0, 0);
}

inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

inline unsigned __match_any_sync(unsigned mask, unsigned long long value) {
  return emulator::exchange(emulator::Collective::match, mask, value, 0);
}
