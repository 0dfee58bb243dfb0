// Reports bad subscripts, bad offsets and panics to the host without stopping the device.
#pragma once
#include "ks/abi/call.cuh"

namespace ks {

using FaultSink = const abi::FaultOrigin*;

// The part of an argument block that says where to report.
struct FaultSlot {
  abi::FaultOrigin origin;

  KS_FN FaultSink sink() const { return &origin; }
};

// For a kernel with few places to report from. One that has a call keeps fewer values in uniform
// registers, which costs two more instructions for each load.
KS_FN void report_inline(FaultSink sink, u64 kind, int parameter, i64 value) {
  constexpr i64 limit = (1ll << 47) - 1;
  value = value > limit ? limit : value < -limit ? -limit : value;
  auto* record = reinterpret_cast<volatile abi::FaultRecord*>(sink->record);
  record->detail = kind | u64(parameter) << 8 | u64(value) << 16;
  record->kernel = sink->kernel;
}

KS_COLD static void report(FaultSink sink, u64 kind, int parameter, i64 value) { report_inline(sink, kind, parameter, value); }

}  // namespace ks
