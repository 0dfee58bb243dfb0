// CUDA C++ for the host compiler. The stand-in for nvcc puts this ahead of every source.
#pragma once
#include "../interface.h"
#include "ks/base.cuh"

// Unrolling changes no result, and would multiply the time to compile.
#undef KS_UNROLL
#undef KS_ROLLED
#define KS_UNROLL
#define KS_ROLLED

// The host device already has all of CUDA that involves no other thread.
#include "ks/prelude/atomics.cuh"
#include "ks/prelude/host/intrinsics.cuh"
#include "ks/prelude/host/vectors.cuh"

#include "entry.cuh"
#include "warp.cuh"

#define __global__
#define __grid_constant__
#define __launch_bounds__(...)

// So a module's thread-local storage is its shared memory, and the driver can find all of it.
#define __shared__ thread_local

#define threadIdx (::emulator::thread_index())
#define blockIdx (::emulator::block_index())
#define blockDim (::emulator::block_size())
#define gridDim (::emulator::grid_size())

inline void __syncthreads(int line = __builtin_LINE()) { emulator::barrier(false, line); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) { return emulator::barrier(vote, line).yes; }
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) { return emulator::barrier(vote, line).yes > 0; }
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) { return emulator::barrier(vote, line).no == 0; }

inline void __nanosleep(unsigned) { emulator::pause(); }
[[noreturn]] inline void __trap() { emulator::trap(); }
#define __builtin_trap __trap

template <class T>
T __ldcg(const T* address) {
  return *address;
}
