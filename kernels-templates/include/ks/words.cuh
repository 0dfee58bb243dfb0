// Values of any type, on their way through shuffles, shared memory and scratch.
#pragma once
#include "ks/meta.cuh"

namespace ks {

// Any value as 32-bit words.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;

  u32 word[count];

  static KS_FN Words of(T value) {
    Words words = {};
    __builtin_memcpy(words.word, &value, sizeof(T));
    return words;
  }

  // From a copy in registers, since memory would be read a byte at a time.
  KS_FN T get() const {
    u32 copy[count];
    KS_UNROLL for (int w = 0; w < count; ++w) copy[w] = word[w];
    return from_bytes<T>(copy);
  }
};

}  // namespace ks
