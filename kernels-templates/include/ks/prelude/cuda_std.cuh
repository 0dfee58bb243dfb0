// The limits and type traits of `cuda::std`, which on the host are those of `std`.
#pragma once
#include "ks/prelude/standard.cuh"

#ifdef __NVCC__
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#else
namespace cuda::std {
using namespace ::std;
}
#endif
