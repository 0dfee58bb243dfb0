// The arithmetic of the ready-made kernels, where C++'s own would overflow or round too early.
#pragma once
#include "ks/prelude/numeric/integers.cuh"
#include "ks/prelude/numeric/length.cuh"
#include "ks/prelude/numeric/power.cuh"
#include "ks/prelude/numeric/product.cuh"
