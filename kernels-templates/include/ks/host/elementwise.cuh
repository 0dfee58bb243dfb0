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

// Runs a body over ranges of positions, of at most `most` each.
template <class K>
struct Sweeper {
  using Outputs = typename K::Outputs;
  static constexpr int N = window_elements(K::Inputs::total_bytes + Outputs::total_bytes);

  const Loops<operand_count<K>>& nest;
  InputWindows<K, N> input_windows;
  typename Outputs::template Each<Window, N> output_windows;

  KS_FN Sweeper(const typename K::Args& args, const Loops<operand_count<K>>& nest, i64 most)
      : nest(nest), input_windows(args, most) {}

  template <class Body>
  KS_FN void run(const typename K::Args& args, i64 begin, i64 end, Body body) {
    const Dims dims{nest.space, 0, nest.space.rank};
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
  }
};

template <class K>
KS_FN void elementwise(u32, const typename K::Args& shared_args, const void* plan, i64 begin, i64 end) {
  // A copy, so that the compiler knows that the body's stores leave it alone.
  const typename K::Args args = shared_args;
  const auto& nest = static_cast<const abi::NestPlan<Loops<operand_count<K>>>*>(plan)->nest;
  K::run(args, [&](auto body) KS_INLINE { Sweeper<K>(args, nest, end - begin).run(args, begin, end, body); });
}

}  // namespace ks::host
