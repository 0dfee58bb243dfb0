// The kernel's side of a plan, on either device. `abi::plan` declares the plans themselves.
#pragma once
#include "ks/abi/space.cuh"
#include "ks/meta.cuh"

namespace ks {

// A loop nest with the steps of `N` operands, as the planner writes it.
template <int N>
struct Loops {
  static constexpr int width = greatest(N, 1);

  abi::Space space;
  abi::Strides strides[width];
};

// Stands where a schedule cannot be compiled for a kernel's types. The planner never picks it then;
// if it did, the call would fail rather than leave its outputs unwritten.
[[noreturn]] KS_FN void refuse_plan() {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  __builtin_trap();
#endif
}

}  // namespace ks
