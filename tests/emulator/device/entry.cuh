// Gives each kernel, whatever its parameters, one form that the driver can call.
#pragma once
#include <utility>

#include "../interface.h"
#include "ks/raw_kernel.cuh"

namespace emulator {

template <auto Function>
struct Entry;

template <class... Parameter, void (*Function)(Parameter...)>
struct Entry<Function> {
  template <size_t... K>
  static void call(void* const* parameters, std::index_sequence<K...>) {
    Function(*static_cast<const Parameter*>(parameters[K])...);
  }

  static void run(void* const* parameters) { call(parameters, std::index_sequence_for<Parameter...>{}); }

  static constexpr unsigned bytes[] = {sizeof(Parameter)..., 0};
  static constexpr Kernel kernel = {run, bytes};
};

}  // namespace emulator

#undef KS_RAW_SYMBOL
#define KS_RAW_SYMBOL(variant, ...) \
  extern "C" const ::emulator::Kernel emulated_raw_##variant = ::emulator::Entry<(__VA_ARGS__)>::kernel;
