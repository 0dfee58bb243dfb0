// Elementwise kernels on the host. A task is an element.
#pragma once
#include "ks/abi/plan/nest.cuh"
#include "ks/host/gather.cuh"

#ifdef __clang__
#define KS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define KS_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace ks::host {

template <class T, int>
using OutputPointer = T*;

template <class K>
KS_FN void elementwise(u32, const typename K::Args& shared_args, const void* plan, i64 begin, i64 end) {
  using Outputs = typename K::Outputs;
  constexpr int N = window_elements(K::Inputs::total_bytes + Outputs::total_bytes);
  const auto& nest = static_cast<const abi::NestPlan<Loops<operand_count<K>>>*>(plan)->nest;
  const Dims dims{nest.space, 0, nest.space.rank};
  // A copy, so that the compiler knows that the body's stores leave it alone.
  const typename K::Args args = shared_args;

  K::run(args, [&](auto body) KS_INLINE {
    InputWindows<K, N> input_windows(args, end - begin);
    typename Outputs::template Each<Window, N> output_windows;
    for (i64 first = begin; first < end;) {
      const int count = dims.stretch(first, end, N);
      const auto stretch = [&](auto output) KS_INLINE {
        return Stretch{dims, nest.strides[output], args.data[output], first, count, output.bytes};
      };
      input_windows.open(args, dims, nest.strides, [](int) KS_INLINE { return 0; }, first, count);
      const auto inputs = input_windows.view();
      typename Outputs::template Each<OutputPointer, 0> outputs;
      Outputs::for_each([&](auto output) KS_INLINE {
        output_windows[output].open(stretch(output));
        outputs[output] = output_windows[output].elements;
        if (is_fresh(args, output)) __builtin_memset(static_cast<void*>(outputs[output]), 0, count * output.bytes);
      });

      const auto step = [&](int k) KS_INLINE {
        typename Outputs::Values values;
        Outputs::for_each([&](auto output) KS_INLINE { values[output] = outputs[output][k]; });
        body(first + k, inputs[k], values);
        Outputs::for_each([&](auto output) KS_INLINE { outputs[output][k] = values[output]; });
      };
      if constexpr (K::has_raw) {
        for (int k = 0; k < count; ++k) step(k);
      } else {
        KS_INDEPENDENT for (int k = 0; k < count; ++k) step(k);
      }

      Outputs::for_each([&](auto output) KS_INLINE {
        if (output_windows[output].copied()) stretch(output).copy(output_windows[output].buffer, true);
      });
      first += count;
    }
  });
}

}  // namespace ks::host
