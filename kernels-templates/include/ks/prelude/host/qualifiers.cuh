// CUDA's qualifiers, for the host compiler.
#pragma once

#define __device__
#define __host__
#define __constant__
#define __forceinline__
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
