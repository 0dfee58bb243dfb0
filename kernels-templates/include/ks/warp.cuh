// What the lanes of a warp pass to each other. The whole warp calls each function.
#pragma once
#include "ks/words.cuh"

namespace ks {

constexpr int warp_threads = 32;
constexpr u32 all_lanes = ~0u;

// Passes each word of `value` through `exchange`, such as a shuffle.
template <class T, class Exchange>
KS_FN T map_words(const T& value, Exchange exchange) {
  Words<T> words = Words<T>::of(value);
  KS_UNROLL for (int w = 0; w < words.count; ++w) words.word[w] = exchange(words.word[w]);
  return words.get();
}

template <class T>
KS_FN T shuffle_down(const T& value, int distance) {
  return map_words(value, [&](u32 word) KS_INLINE { return __shfl_down_sync(all_lanes, word, distance); });
}

template <class T>
KS_FN T shuffle_up(const T& value, int distance) {
  return map_words(value, [&](u32 word) KS_INLINE { return __shfl_up_sync(all_lanes, word, distance); });
}

// The same value, which the assembler must now keep in a register: short of registers, it would
// rather recompute it from the thread's index in every turn of a loop.
KS_FN int pinned(int value) { return __shfl_xor_sync(all_lanes, value, 0); }

// A value that the lanes share anyway, shown to be so: branches on it then need no reconverging.
KS_FN int uniform(int value) { return __shfl_sync(all_lanes, value, 0); }

// The first index in [begin, end) at which `reached` holds, or `end`. The search ends, within the
// range, even if `reached` is not monotonic.
template <class Reached>
KS_FN i64 warp_search(i64 begin, i64 end, Reached reached) {
  KS_ROLLED while (begin < end) {
    const i64 part = (end - begin) / warp_threads + 1;
    const i64 probe = begin + (threadIdx.x % warp_threads + 1) * part - 1;
    begin += __popc(__ballot_sync(all_lanes, probe < end && !reached(probe))) * part;
    end = least(end, begin + part - 1);
  }
  return begin;
}

}  // namespace ks
