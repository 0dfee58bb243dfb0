// A filter's outputs, on either device: `K::results` results, the count, and those that it updates.
#pragma once
#include "ks/abi/plan/filter.cuh"
#include "ks/args.cuh"

namespace ks::filter {

template <class K>
struct Outputs {
  using Values = typename K::Outputs::Values;
  static constexpr int counted = K::Inputs::count + K::results;

  static KS_FN bool are_kept(const Values& values) { return values[Int<counted>{}] != 0; }

  static KS_FN i64& count(const typename K::Args& args) { return *reinterpret_cast<i64*>(args.data[counted]); }

  // Calls `f(result, before)`, where one element of each earlier result takes `before` bytes.
  template <class F>
  static KS_FN void for_each_result(F f) {
    [[maybe_unused]] int before = 0;
    K::Outputs::for_each([&](auto output) KS_INLINE {
      if constexpr (counted > decltype(output)::value) f(output, before), before += output.bytes;
    });
  }

  template <class F>
  static KS_FN void for_each_updated(F f) {
    K::Outputs::for_each([&](auto output) KS_INLINE {
      if constexpr (decltype(output)::value > counted) f(output);
    });
  }
};

}  // namespace ks::filter
