// Checks a loop's subscripts once, ahead of it, where they move by equal steps.
//
// The loop is compiled twice. Unless all those subscripts are in range, it runs as it was written.
#pragma once
#include "ks/prelude/raw.cuh"

namespace ks {

// A counter of 32 or 64 bits, which goes up by one for as long as it is less than `end`, or equal to it.
template <bool IsInclusive, class Counter>
struct Turns {
  Counter first, last;
  bool are_few;

  template <class End>
  KS_FN Turns(Counter first, End end) : first(first), last(Counter(u64(end) - !IsInclusive)) {
    const Counter stop = Counter(u64(last) + 1);
    are_few = (IsInclusive ? !(stop <= end) : !(stop < end)) && steps() >> 31 == 0;
  }

  // `subscript` is linear in the counter, but for wrapping. That would show in a span under 2^32.
  template <class Subscript>
  KS_FN bool stay_within(u64 extent, Subscript subscript) const {
    if (!are_few) return false;
    const u64 start = subscript(first), step = u64(subscript(Counter(u64(first) + 1))) - start, span = step * steps();
    return start < extent && start + span < extent && is_short(step) && is_short(span) && start + span == u64(subscript(last));
  }

  // For C++, where a name may stand for anything.
  template <class Array, class Subscript>
  KS_FN bool stay_in(const Array&, Subscript) const { return false; }

  template <class T, class Subscript>
  KS_FN bool stay_in(const RawArray<T, true>& array, Subscript subscript) const { return stay_within(array.size(), subscript); }

 private:
  static KS_FN bool is_short(u64 distance) { return (distance + (1u << 31)) >> 32 == 0; }
  KS_FN u64 steps() const { return u64(last) - u64(first); }
};

template <bool IsChecked>
struct Subscripts {
  template <class Position>
  KS_FN auto operator()(Position position) const {
    if constexpr (IsChecked) return Within{i64(position)};
    else return position;
  }
};

// Runs a string kernel's `loop(subscripts)`. `names` are what its bounds and subscripts are made of.
template <bool IsDense, class Check, class Loop, class... Names>
KS_FN void hoisting(Check check, Loop loop, const Names&...) {
  if constexpr (IsDense && (std::is_integral_v<Names> && ...)) {
    if (__builtin_expect(check(Int<0>{}), true)) return loop(Subscripts<true>{});
  }
  loop(Subscripts<false>{});
}

}  // namespace ks
