// An element's place in the copy of a tile, which has all of its neighbours.
#pragma once
#include "ks/base.cuh"

namespace ks::stencil {

struct View {
  char* centre;
  i32 row_pitch, plane_pitch;
};

}  // namespace ks::stencil
