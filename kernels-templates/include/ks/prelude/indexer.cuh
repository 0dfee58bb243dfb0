// `_ind`: the loop's size, and an element's coordinates in it.
#pragma once
#include <stddef.h>

#include "ks/coordinates.cuh"

namespace ks {

// Takes the last coordinate off a position in C order. 64-bit division is slow on both devices.
KS_FN i64 take_coordinate(i64& position, i64 extent) {
  const i64 whole = position;
  position = (whole | extent) >> 32 ? whole / extent : i64(u32(whole) / u32(extent));
  return whole - position * extent;
}

class Indexer {
 public:
  using index_t = ptrdiff_t;

  // `shape` is null unless the code asks for it, and then all of this but `size` folds away.
  KS_FN Indexer(i64 size, const abi::LoopShape* shape, Site site)
      : ndim(shape ? int(shape->rank) : 0), size_(size), shape_(shape) {
    if (!site.coordinates) {
      set(site.linear);
      return;
    }
    KS_UNROLL for (int axis = 0; axis < abi::MAX_RANK; ++axis) coordinates_[axis] = site.coordinates[axis];
  }

  KS_FN ptrdiff_t size() const { return size_; }
  KS_FN const ptrdiff_t* shape() const { return reinterpret_cast<const ptrdiff_t*>(shape_->shape); }
  KS_FN const ptrdiff_t* get() const { return coordinates_; }

  KS_FN void set(i64 position) const {
    if (!shape_) return;
    KS_ROLLED
    for (int axis = ndim - 1; axis > 0; --axis) {
      coordinates_[axis] = take_coordinate(position, shape_->shape[axis]);
    }
    coordinates_[0] = position;
  }

  int ndim;

 private:
  i64 size_;
  const abi::LoopShape* shape_;
  mutable ptrdiff_t coordinates_[abi::MAX_RANK];
};

}  // namespace ks
