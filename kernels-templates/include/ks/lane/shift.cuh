// Wide loads from any address.
#pragma once
#include "ks/access.cuh"

namespace ks::lane {

// How far into a chunk of 16 bytes an address is.
KS_FN int phase(const void* address) { return u32(u64(address)) % abi::WIDE_BYTES; }

// The two chunks around 16 bytes. They are shifted only when they are used, so that nothing waits
// on a load before the next is issued.
struct Unshifted {
  Pack<u32, 4> low, high;

  // The bytes start `shift` into `chunk`. Each chunk that is read holds one, so it is in a mapped page.
  KS_FN void load(const char* chunk, u32 shift) {
    low.load(chunk), high = {};
    if (shift != 0) high.load(chunk + abi::WIDE_BYTES);
  }

  template <class T>
  KS_FN Pack<T, abi::WIDE_BYTES / sizeof(T)> shifted(u32 shift) const {
    u32 words[8];
    KS_UNROLL for (int w = 0; w < 4; ++w) words[w] = low.words[w], words[w + 4] = high.words[w];
    KS_UNROLL for (int w = 0; w < 6; ++w) words[w] = sizeof(T) < 16 && shift & 8 ? words[w + 2] : words[w];
    KS_UNROLL for (int w = 0; w < 5; ++w) words[w] = sizeof(T) < 8 && shift & 4 ? words[w + 1] : words[w];
    Pack<T, abi::WIDE_BYTES / sizeof(T)> pack;
    KS_UNROLL for (int w = 0; w < 4; ++w) {
      pack.words[w] = sizeof(T) >= 4 ? words[w] : u32((u64(words[w + 1]) << 32 | words[w]) >> (shift % 4 * 8));
    }
    return pack;
  }
};

}  // namespace ks::lane
