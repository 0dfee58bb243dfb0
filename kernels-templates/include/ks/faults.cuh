// Reports bad subscripts and offsets to the host without stopping the device.
#pragma once
#include "ks/abi/call.cuh"

namespace ks {

// The head of an argument block's fault slot. The addresses of `records` records follow it.
struct FaultSink {
  const abi::FaultOrigin* origin;
  int records;
};

template <int Outputs>
struct FaultSlot {
  abi::FaultOrigin origin;
  abi::FaultRecord* records[1 + Outputs];

  KS_FN FaultSink sink() const { return {&origin, 1 + Outputs}; }
};

KS_COLD static void report(FaultSink sink, u64 kind, int parameter, i64 value) {
  constexpr i64 limit = (1ll << 47) - 1;
  value = value > limit ? limit : value < -limit ? -limit : value;
  const auto* records = reinterpret_cast<abi::FaultRecord* const*>(sink.origin + 1);
  for (int k = 0; k < sink.records; ++k) {
    volatile abi::FaultRecord* record = records[k];
    record->detail = kind | u64(parameter) << 8 | u64(value) << 16;
    record->kernel = sink.origin->kernel;
    record->tag = sink.origin->tag;
  }
}

}  // namespace ks
