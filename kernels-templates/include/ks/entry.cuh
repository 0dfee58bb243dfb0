// What every schedule's entry point does first.
#pragma once
#include "ks/base.cuh"
#include "ks/ptx.cuh"

namespace ks {

// From Hopper on, the runtime lets a kernel start before the one ahead of it in the stream has
// flushed its writes, which makes the launch cheaper. This waits for them, so nothing may touch
// global memory before it.
KS_FN void await_earlier_kernels() {
#ifdef __CUDA_ARCH__
  asm volatile(KS_PTX_SINCE(90, "griddepcontrol.wait;", "") ::: "memory");
#endif
}

}  // namespace ks
