// A plain argument of a body with one fold, as the code after that fold reads it.
#pragma once
#include "ks/prelude/indexer.cuh"
#include "ks/prelude/raw.cuh"

namespace ks {

// A slot with no axes holds a value.
template <class T>
KS_FN T value_in(const abi::RawSlot& slot) {
  T value;
  __builtin_memcpy(&value, reinterpret_cast<const char*>(&slot) + __builtin_offsetof(abi::RawSlot, shape), sizeof(T));
  return value;
}

// Any other has the results' shape, merged into two axes or more.
KS_FN i64 per_result_offset(const abi::RawSlot& slot, i64 result) {
  if (slot.rank != 2) return strided_offset(&slot, result);
  const i64 column = take_coordinate(result, slot.shape[1]);
  return result * slot.strides[0] + column * slot.strides[1];
}

// Null for a value.
KS_FN const char* per_result_address(const abi::RawSlot& slot, i64 result) {
  return slot.rank == 0 ? nullptr : reinterpret_cast<const char*>(slot.data + per_result_offset(slot, result));
}

template <class T>
KS_FN T per_result(const abi::RawSlot& slot, i64 result) {
  return slot.rank == 0 ? value_in<T>(slot) : *reinterpret_cast<const T*>(slot.data + per_result_offset(slot, result));
}

}  // namespace ks
