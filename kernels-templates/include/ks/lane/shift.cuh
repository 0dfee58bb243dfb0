// Wide loads from any address.
#pragma once
#include "ks/access.cuh"

namespace ks::lane {

// How far into a chunk of 16 bytes an address is.
KS_FN int phase(const void* address) { return u32(u64(address)) % abi::WIDE_BYTES; }

// The aligned words around 16 bytes. They are shifted only when they are used, so that nothing waits
// on a load before the next is issued. Two loads of 16 bytes take more registers: on an H200, a layer
// norm of rows of 8191 floats reached 71% of a copy with those.
struct Unshifted {
  Pack<u32, 4> first;
  uint2 last;

  KS_FN void load_aligned(const char* from) { first.load(from), last = {0, 0}; }

  // The 16 bytes start `shift` past `from`, which is a multiple of 8. Each word holds a byte that
  // is wanted, so none is in an unmapped page.
  template <int ElementBytes>
  KS_FN void load(const char* from, u32 shift) {
    const uint2* const pairs = reinterpret_cast<const uint2*>(from);
    const uint2 low = pairs[0], high = pairs[1];
    first = {{low.x, low.y, high.x, high.y}};
    last = ElementBytes < 8 && shift != 0 ? pairs[2] : uint2{0, 0};
  }

  template <class T>
  KS_FN Pack<T, abi::WIDE_BYTES / sizeof(T)> shifted(u32 shift) const {
    u32 words[] = {first.words[0], first.words[1], first.words[2], first.words[3], last.x, last.y};
    KS_UNROLL for (int w = 0; w < 5; ++w) words[w] = sizeof(T) < 8 && shift & 4 ? words[w + 1] : words[w];
    Pack<T, abi::WIDE_BYTES / sizeof(T)> pack;
    KS_UNROLL for (int w = 0; w < 4; ++w) {
      pack.words[w] = sizeof(T) >= 4 ? words[w] : __funnelshift_r(words[w], words[w + 1], shift * 8);
    }
    return pack;
  }
};

}  // namespace ks::lane
