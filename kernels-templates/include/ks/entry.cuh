// What every schedule's entry point does first.
#pragma once
#include "ks/base.cuh"

namespace ks {

// From Hopper on, the runtime lets a kernel start before the one ahead of it in the stream has
// flushed its writes, which makes the launch cheaper. This waits for them, so nothing may touch
// global memory before it.
KS_FN void await_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace ks
