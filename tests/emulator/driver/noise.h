// Seeded choices, and garbage for memory that a kernel may assume nothing about.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace emulator {

class Noise {
 public:
  Noise() {
    if (const char* seed = getenv("EMULATOR_SEED")) state_ = strtoull(seed, nullptr, 10);
  }

  uint32_t below(uint32_t limit) {
    state_ = state_ * 6364136223846793005u + 1442695040888963407u;
    return (state_ >> 32) * limit >> 32;
  }

  void fill(char* memory, size_t bytes) {
    constexpr size_t piece = 1 << 14;
    static const std::vector<char> garbage = [] {
      std::vector<char> garbage(2 * piece);
      Noise noise;
      for (char& byte : garbage) byte = char(noise.below(256));
      return garbage;
    }();
    for (size_t at = 0; at < bytes; at += piece) {
      memcpy(memory + at, &garbage[below(piece)], std::min(piece, bytes - at));
    }
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace emulator
