// Slices, and the parameters of a body that are not one element.
#pragma once
#include "ks/coordinates.cuh"
#include "ks/prelude/hoisting.cuh"
#include "ks/rust/types.cuh"
#include "ks/stencil/view.cuh"

namespace ks::rust {

// Where a body notes its first bad index and goes on with zeros, or null where it must end there.
// With no branch between them, the loads of several elements can be in flight together. Only a body
// to which zeros can do no harm is lenient: `Facts::can_go_on` says which.
struct Leniency {
  int* first_fault = nullptr;

  KS_FN bool refuses(bool valid, int site) const {
    if (!first_fault) return !valid;
    *first_fault = valid | (*first_fault != 0) ? *first_fault : site;
    return false;
  }
};

// A thread's panics, of which it reports one when it ends.
struct Panics {
  FaultSink sink;
  int fault = 0;

  KS_FN void note(int site) { fault = site != 0 ? site : fault; }

  KS_FN ~Panics() {
    if (unlikely(fault)) ks::report_inline(sink, abi::FAULT_PANIC, 0, fault - 1);
  }
};

// A kernel's slice may have any strides. For a local array's, the compiler sees that `strided` is null.
template <class T>
struct Slice {
  T* data;
  u64 len;
  const abi::RawSlot* strided;
  u64 first;
  Leniency leniency = {};

  KS_FN T& operator[](u64 k) const {
    if (unlikely(strided)) return *reinterpret_cast<T*>(reinterpret_cast<char*>(data) + strided_offset(strided, first + k));
    return data[first + k];
  }

  // For an index that `refuses` has let pass.
  KS_FN T& checked(u64 k) const {
    if (!leniency.first_fault) return (*this)[k];
    return *or_zeros(k < len, &(*this)[strided && k >= len ? 0 : k]);
  }
};

template <class T> KS_FN bool refuses(Slice<T> slice, u64 k, int site) { return slice.leniency.refuses(k < slice.len, site); }

// An element, or zero. `first_fault` becomes `site` if this is the first bad index.
template <class T>
KS_FN T read_or_note(Slice<T> slice, u64 k, int site, int& first_fault) {
  Leniency{&first_fault}.refuses(k < slice.len, site);
  return k < slice.len ? slice[k] : T(0);
}

template <class T>
KS_FN T* in_global_memory(u64 address) {
  T* pointer = reinterpret_cast<T*>(address);
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

template <class T>
KS_FN Slice<T> slice(const abi::RawSlot& slot, bool is_dense, Leniency leniency = {}) {
  const u64 len = is_dense ? ks::narrow(slot.size) : u64(slot.size);
  return {in_global_memory<T>(u64(slot.data)), len, is_dense || slot.contiguous || len == 0 ? nullptr : &slot, 0, leniency};
}

template <class T, u64 N> KS_FN Slice<T> unsize(Array<T, N>* array) { return {array->at, N, nullptr, 0}; }
template <class T> KS_FN u64 len(Slice<T> slice) { return slice.len; }
template <class T> KS_FN T* element(Slice<T> slice, u64 k) { return &slice[k]; }
template <class T> KS_FN Slice<T> subslice(Slice<T> slice, u64 start, u64 len) { return {slice.data, len, slice.strided, slice.first + start, slice.leniency}; }

template <class T>
struct Raw {
  const abi::RawSlot* slot;
  bool is_dense;
  Leniency leniency = {};
};

template <class T> KS_FN u64 len(Raw<T>* raw) { return raw->slot->size; }
template <class T> KS_FN u64 extent(Raw<T>* raw, u64 axis) { return raw->is_dense ? ks::narrow(raw->slot->shape[axis]) : u64(raw->slot->shape[axis]); }

template <class T, u64 N>
KS_FN bool contains(Raw<T>* raw, Array<u64, N> coordinates) {
  bool all = true;
  KS_UNROLL for (u64 axis = 0; axis < N; ++axis) {
    all &= raw->is_dense ? is_within_narrow(coordinates.at[axis], extent(raw, axis)) : coordinates.at[axis] < extent(raw, axis);
  }
  return all;
}

template <class T, u64 N>
KS_FN T* element(Raw<T>* raw, Array<u64, N> coordinates) {
  u64 offset = 0;
  u32 position = 0;
  KS_UNROLL for (u64 axis = 0; axis < N; ++axis) {
    offset += coordinates.at[axis] * u64(raw->slot->strides[axis]);
    position = position * u32(extent(raw, axis)) + u32(coordinates.at[axis]);
  }
  return in_global_memory<T>(raw->slot->data + (raw->is_dense ? position * sizeof(T) : offset));
}

template <class T, u64 N>
KS_FN bool refuses(Raw<T>* raw, Array<u64, N> coordinates, int site) { return raw->leniency.refuses(contains(raw, coordinates), site); }

template <class T, u64 N>
KS_FN T* checked(Raw<T>* raw, Array<u64, N> coordinates) {
  return or_zeros(!raw->leniency.first_fault || contains(raw, coordinates), element(raw, coordinates));
}

template <class T>
struct Window {
  stencil::View view;
};

template <class T, u64 N>
KS_FN bool reaches(Window<T>*, Array<i64, N> offsets, u64 radius) {
  bool all = true;
  KS_UNROLL for (u64 axis = 0; axis < N; ++axis) all &= u64(offsets.at[axis]) + radius <= 2 * radius;
  return all;
}

template <class T, u64 N>
KS_FN T* element(Window<T>* window, Array<i64, N> offsets) {
  char* row = window->view.centre;
  if constexpr (N > 1) row += i32(offsets.at[N - 2]) * window->view.row_pitch;
  if constexpr (N > 2) row += i32(offsets.at[N - 3]) * window->view.plane_pitch;
  return reinterpret_cast<T*>(row) + i32(offsets.at[N - 1]);
}

struct Position {
  u64 linear, len;
  const abi::LoopShape* shape;
  FaultSink faults;
  KnownCoordinates known = {};
};

KS_FN u64 linear(Position at) { return at.linear; }
KS_FN u64 len(Position at) { return at.len; }
KS_FN u64 rank(Position at) { return at.shape->rank; }

KS_FN void report_fault(Position at, u64 kind, i64 value) {
  if (at.faults) ks::report_inline(at.faults, kind, 0, value);
}

KS_FN u64 coordinate(Position at, u64 axis) {
  if (at.known.all) return at.known.all[axis];
  KS_UNROLL for (int k = 0; k < 2; ++k) {
    if (at.known.axes[k] >= 0 && u64(at.known.axes[k]) == axis) return at.known.along[k];
  }
  i64 rest = at.linear;
  KS_ROLLED for (u64 later = rank(at) - 1; later > axis; --later) take_coordinate(rest, at.shape->shape[later]);
  return axis == 0 ? rest : take_coordinate(rest, at.shape->shape[axis]);
}

// What the templates give an element besides its operands.
struct Context {
  Position position;
  bool is_dense;
  FaultSink faults;
  Panics* panics = nullptr;  // a body with lanes has none
};

}  // namespace ks::rust
