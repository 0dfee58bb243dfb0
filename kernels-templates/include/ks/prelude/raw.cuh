// A `raw` array: subscripted by the body, and checked unless the kernel is an `unsafe fn`.
#pragma once
#include "ks/faults.cuh"
#include "ks/prelude/indexer.cuh"
#include "ks/prelude/numbers.cuh"

namespace ks {

// What a bad subscript refers to. Atomics need it to be in global memory.
struct alignas(abi::MAX_ELEMENT_BYTES) Spare {
  u8 bytes[abi::MAX_ELEMENT_BYTES];
};
#ifdef __CUDACC__
__device__
#endif
static Spare spare_zeros, spare_sink;

// The offset in bytes of the element at `position` in C order. A call, to keep bodies small.
[[gnu::pure]] KS_COLD static i64 strided_offset(const abi::RawSlot* slot, i64 position) {
  i64 offset = 0;
  KS_ROLLED
  for (int axis = slot->rank - 1; axis > 0; --axis) {
    offset += take_coordinate(position, slot->shape[axis]) * slot->strides[axis];
  }
  return offset + position * slot->strides[0];
}

// One entry of `x[{a, b}]`, which may mix integer types.
struct Coordinate {
  template <class Int>
  KS_FN Coordinate(const Int& value) : value(i64(value)) {}
  KS_FN operator i64() const { return value; }
  i64 value;
};

// A check only selects an address and remembers a bad subscript, which the destructor reports.
// With no branch between them, the compiler can still issue a loop's loads together.
template <class T, bool Checked>
class RawArray {
 public:
  using index_t = ptrdiff_t;
  using value_type = std::remove_const_t<T>;

  // A constant `true` for `contiguous` drops the code for other layouts.
  KS_FN RawArray(const abi::RawSlot& slot, FaultSink faults, int parameter, bool contiguous = false)
      : ndim(slot.rank), slot_(&slot), data_(reinterpret_cast<T*>(slot.data)), size_(slot.size),
        contiguous_(contiguous || slot.contiguous), faults_(faults), parameter_(parameter),
        bad_subscript_(no_fault()) {}

  KS_FN ~RawArray() {
    if (Checked && __builtin_expect(bad_subscript_ != no_fault(), false)) {
      report(faults_, abi::FAULT_SUBSCRIPT, parameter_, bad_subscript_);
    }
  }

  KS_FN ptrdiff_t size() const { return size_; }
  KS_FN const ptrdiff_t* shape() const { return reinterpret_cast<const ptrdiff_t*>(slot_->shape); }
  KS_FN const ptrdiff_t* strides() const { return reinterpret_cast<const ptrdiff_t*>(slot_->strides); }

  KS_FN T& operator[](ptrdiff_t position) const {
    const bool valid = check(position, size_);
    if (__builtin_expect(contiguous_, true)) return element(valid, position * i64(sizeof(T)));
    return element(valid, valid ? strided_offset(slot_, position) : 0);
  }

  template <size_t N>
  KS_FN T& operator[](const Coordinate (&coordinates)[N]) const {
    return at(coordinates, N);
  }

  template <class Int, size_t N>
  KS_FN T& operator[](const Int (&coordinates)[N]) const {
    return at(coordinates, N);
  }

  template <class Pointer, prelude::If<std::is_pointer_v<Pointer>> = 0>
  KS_FN T& operator[](const Pointer& coordinates) const {
    return at(coordinates, ndim);
  }

  int ndim;

 private:
  // Zero is a valid subscript of any array that has one.
  KS_FN i64 no_fault() const { return size_ > 0 ? 0 : -0x7fffffffffffffff; }

  KS_FN bool check(i64 subscript, i64 extent) const {
    if constexpr (!Checked) return true;
    const bool valid = __builtin_expect(u64(subscript) < u64(extent), true);
    bad_subscript_ = valid ? bad_subscript_ : subscript;
    return valid;
  }

  // The wrong number of coordinates is reported as a subscript equal to the array's size.
  template <class Int>
  KS_FN T& at(const Int* coordinates, int count) const {
    bool valid = true;
    i64 offset = 0;
    for (int axis = 0; axis < count && axis < abi::MAX_RANK; ++axis) {
      valid &= check(i64(coordinates[axis]), slot_->shape[axis]);
      offset += u64(i64(coordinates[axis])) * u64(slot_->strides[axis]);
    }
    valid &= check(count == ndim ? 0 : size_, count == ndim);
    return element(valid, offset);
  }

  KS_FN T& element(bool valid, i64 offset) const {
    auto* address = reinterpret_cast<T*>((char*)data_ + offset);
    if constexpr (Checked && std::is_const_v<T>) {
      address = valid ? address : reinterpret_cast<T*>(&spare_zeros);
    } else if constexpr (Checked) {
      address = valid ? address : reinterpret_cast<T*>(&spare_sink);
      if (!valid) *address = *reinterpret_cast<const T*>(&spare_zeros);
    }
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    return *address;
  }

  const abi::RawSlot* slot_;
  T* data_;
  i64 size_;
  bool contiguous_;
  FaultSink faults_;
  int parameter_;
  mutable i64 bad_subscript_;
};

}  // namespace ks
