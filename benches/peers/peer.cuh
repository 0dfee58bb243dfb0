// One calling convention for every CUB peer, so that the harness binds a single function type.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime.h>

// An address or a count.
struct Word {
  std::uint64_t bits;

  template <class T> const T* in() const { return reinterpret_cast<const T*>(bits); }
  template <class T> T* out() const { return reinterpret_cast<T*>(bits); }
  int count() const { return static_cast<int>(bits); }
};

// As in CUB, a null `scratch` asks only for `bytes`.
#define PEER(name) \
  extern "C" cudaError_t name(void* scratch, std::size_t& bytes, const Word* args, cudaStream_t stream)
