// Folds a sequence in order but pairwise, so that rounding errors grow with the logarithm of its
// length.
#pragma once
#include "ks/scan/semigroup.cuh"

namespace ks::host {

template <class K>
class Cascade {
  using Acc = typename K::Accumulator;

 public:
  KS_FN explicit Cascade(Semigroup<K> op) : op_(op) {}

  KS_FN void clear() { count_ = 0, depth_ = 0; }

  KS_FN void push(Acc value) {
    for (u64 carries = count_++; carries & 1; carries >>= 1) value = op_.reduce(level(--depth_), value);
    __builtin_memcpy(levels_[depth_++], &value, sizeof(Acc));
  }

  // The fold of everything pushed, then `last`.
  KS_FN Acc then(Acc last) const {
    for (int k = depth_; k > 0; --k) last = op_.reduce(level(k - 1), last);
    return last;
  }

 private:
  KS_FN Acc level(int k) const { return from_bytes<Acc>(levels_[k]); }

  Semigroup<K> op_;
  u64 count_ = 0;
  int depth_ = 0;
  u8 levels_[64][sizeof(Acc)];
};

}  // namespace ks::host
