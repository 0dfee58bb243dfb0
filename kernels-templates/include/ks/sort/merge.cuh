// A merge sort of many segments at once, in shared memory.
//
// Each segment has a team of neighbouring threads, one for every `Items` keys. A thread sorts its
// keys in registers, then the team merges runs of doubling length, so a short segment costs few
// steps and none straddles two threads' keys.
#pragma once
#include <utility>

#include "ks/block.cuh"

namespace ks::sort {

// Batcher's merge exchange network for `N` inputs (Knuth's algorithm 5.2.2M).
template <int N>
struct Network {
  int low[N * N] = {}, high[N * N] = {}, size = 0;

  constexpr Network() {
    int top = 1;
    while (2 * top < N) top *= 2;
    for (int p = top; p > 0; p /= 2) {
      for (int q = 2 * top, r = 0, d = p; q > p; q /= 2, r = p, d = q - p) {
        for (int i = 0; i + d < N; ++i) {
          if ((i & p) == r) low[size] = i, high[size++] = i + d;
        }
      }
    }
  }
};

template <int N>
constexpr Network<N> NETWORK;

// One thread's place in its team. Positions are in the tile; an idle thread's are all zero.
struct Share {
  int segment_begin;
  int segment_end;
  int rank;
};

// With `Tracked`, each code carries the place that it came from and ties keep their order. Without,
// codes that tie are the same bits, and their order cannot be seen.
template <class W, int Items, bool Tracked>
class TeamSort {
 public:
  // `codes` has `Items + 1` spare elements at its end, which merges read and do not use.
  KS_FN TeamSort(W* codes, u16* origins, Share share)
      : codes_(codes),
        origins_(origins),
        share_(share),
        begin_(share.segment_begin + share.rank * Items),
        count_(share.segment_end - begin_) {}

  // The whole block calls it, and it ends with a barrier. Origins count from `origin_zero`.
  template <class Canonical>
  KS_FN void sort(int origin_zero, Canonical canonical) {
    if (count_ > 0) {
      KS_UNROLL
      for (int k = 0; k < Items; ++k) {
        code_[k] = k < count_ ? canonical(codes_[begin_ + k]) : ~W(0);
        origin_[k] = begin_ + k - origin_zero;
      }
      sort_registers(std::make_integer_sequence<int, NETWORK<Items>.size>());
      store();
    }
    const int length = share_.segment_end - share_.segment_begin;
    for (int threads = 1; __syncthreads_or(threads * Items < length); threads *= 2) {
      const int left = share_.segment_begin + (share_.rank & -(2 * threads)) * Items;
      const int right = left + threads * Items;
      const bool merges = right < share_.segment_end;
      const int end = least(right + threads * Items, share_.segment_end);
      if (merges) merge(left, right, end);
      __syncthreads();
      if (merges) store();
    }
  }

 private:
  template <int... Step>
  KS_FN void sort_registers(std::integer_sequence<int, Step...>) {
    (exchange<NETWORK<Items>.low[Step], NETWORK<Items>.high[Step]>(), ...);
  }

  template <int Low, int High>
  KS_FN void exchange() {
    const W a = code_[Low], b = code_[High];
    if constexpr (Tracked) {
      const int from_a = origin_[Low], from_b = origin_[High];
      const bool swap = (b < a) | ((b == a) & (from_b < from_a));
      code_[Low] = swap ? b : a, origin_[Low] = swap ? from_b : from_a;
      code_[High] = swap ? a : b, origin_[High] = swap ? from_a : from_b;
    } else {
      code_[Low] = least(a, b), code_[High] = greatest(a, b);
    }
  }

  // Searches the merge of [left, right) and [right, end) for where this thread's part begins in the
  // left run. If that run is read up to `a`, the other is read up to `sum - a`.
  KS_FN int split(int left, int right, int end) const {
    const int sum = begin_ + right;
    int a = greatest(left, sum - end);
    for (int limit = least(begin_, right); a < limit;) {
      const int middle = (a + limit) >> 1;
      if (codes_[sum - 1 - middle] < codes_[middle]) {
        limit = middle;
      } else {
        a = middle + 1;
      }
    }
    return a;
  }

  // Takes this thread's part of the merge into registers.
  KS_FN void merge(int left, int right, int end) {
    const int sum = begin_ + right;
    int a = split(left, right, end);
    int b = sum - a;
    W code_a = codes_[a], code_b = codes_[b];
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      const bool take_b = (b < end) & ((a >= right) | (code_b < code_a));
      const int taken = take_b ? b : a;
      code_[k] = take_b ? code_b : code_a;
      if constexpr (Tracked) origin_[k] = origins_[taken];
      const W next = codes_[taken + 1];
      code_a = take_b ? code_a : next, a += !take_b;
      code_b = take_b ? next : code_b, b = sum + k + 1 - a;
    }
  }

  KS_FN void store() {
    KS_UNROLL
    for (int k = 0; k < Items; ++k) {
      if (k < count_) {
        codes_[begin_ + k] = code_[k];
        if constexpr (Tracked) origins_[begin_ + k] = origin_[k];
      }
    }
  }

  W* codes_;
  u16* origins_;
  Share share_;
  int begin_, count_;
  W code_[Items] = {};
  int origin_[Items] = {};
};

}  // namespace ks::sort
