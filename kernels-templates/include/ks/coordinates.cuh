// What a schedule may tell a body of its place, so that the body need not divide to find it.
#pragma once
#include "ks/abi/call.cuh"

namespace ks {

struct KnownCoordinates {
  // Those along every axis, or null.
  const i64* all = nullptr;
  // Else those along two axes. An axis of -1 is none.
  int axes[2] = {-1, -1};
  int along[2] = {};
};

// An element's place in an elementwise loop.
struct Site {
  i64 linear;
  const i64* coordinates;

  KS_FN Site(i64 linear, const i64* coordinates = nullptr) : linear(linear), coordinates(coordinates) {}
};

// The coordinates in a nest that has a dimension for each axis of the loop. No subscript depends on
// the rank, so the compiler keeps in registers those that the body reads, and drops the others.
template <class Index>
struct Coordinates {
  int rank;
  Index along[abi::MAX_RANK] = {};

  KS_FN void set(int dim, Index coordinate) {
    KS_UNROLL for (int axis = 0; axis < abi::MAX_RANK; ++axis) along[axis] = dim == rank - 1 - axis ? coordinate : along[axis];
  }

  KS_FN void advance(int dim, Index distance) {
    KS_UNROLL for (int axis = 0; axis < abi::MAX_RANK; ++axis) along[axis] += dim == rank - 1 - axis ? distance : 0;
  }

  // Stores those of the element that is `steps` times `pace` further along `dim`.
  KS_FN const i64* moved(int dim, int steps, Index pace, i64 (&to)[abi::MAX_RANK]) const {
    KS_UNROLL for (int axis = 0; axis < abi::MAX_RANK; ++axis) to[axis] = Index(along[axis] + steps * (dim == rank - 1 - axis ? pace : 0));
    return to;
  }
};

}  // namespace ks
