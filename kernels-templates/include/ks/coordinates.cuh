// What a schedule may tell a body of its place, so that the body need not divide to find it.
#pragma once
#include "ks/base.cuh"

namespace ks {

// The coordinates along two axes of the results. An axis of -1 is none.
struct KnownCoordinates {
  int axes[2] = {-1, -1};
  int along[2] = {};
};

}  // namespace ks
