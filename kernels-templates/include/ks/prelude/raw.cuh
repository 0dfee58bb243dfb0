// A `raw` array: subscripted by the body, and checked unless the kernel is an `unsafe fn`.
#pragma once
#include "ks/faults.cuh"
#include "ks/meta.cuh"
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

// A subscript that was checked ahead of its loop.
struct Within {
  i64 value;

  KS_FN operator i64() const { return value; }
};

// An extent of less than 2^31. Were it read whole and cut, the compiler would widen all that follows.
KS_FN u32 narrow(const i64& extent) { return from_bytes<u32>(&extent); }

// Whether `k` lies within such an extent. Where the compiler knows the high half, that
// is one comparison.
KS_FN bool is_within_narrow(u64 k, i64 extent) { return (k >> 32 == 0) & (u32(k) < u32(extent)); }

// `address` if it is `valid`, and else somewhere that holds zeros.
template <class T>
KS_FN T* or_zeros(bool valid, T* address) {
  address = valid ? address : reinterpret_cast<T*>(&spare_zeros);
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

// A check only selects an address and remembers a bad subscript, which the destructor reports.
// With no branch between them, the compiler can still issue a loop's loads together.
template <class T, bool Checked>
class RawArray {
 public:
  using index_t = ptrdiff_t;
  using value_type = std::remove_const_t<T>;

  // A dense array is contiguous, and has from 1 to 2^31 - 1 elements. A constant `true` drops the
  // code for the others.
  KS_FN RawArray(const abi::RawSlot& slot, FaultSink faults, int parameter, bool dense = false)
      : ndim(slot.rank), slot_(&slot), data_(reinterpret_cast<T*>(slot.data)), size_(dense ? narrow(slot.size) : slot.size),
        dense_(dense), faults_(faults), parameter_(parameter), bad_high_(no_fault_high()) {}

  KS_FN ~RawArray() {
    if (Checked && __builtin_expect((u32(bad_int_) | bad_low_ | (bad_high_ ^ no_fault_high())) != 0, false)) {
      const i64 subscript = bad_int_ != 0 ? i64(bad_int_) : i64(u64(bad_high_) << 32 | bad_low_);
      if (dense_) report_inline(faults_, abi::FAULT_SUBSCRIPT, parameter_, subscript);
      else report(faults_, abi::FAULT_SUBSCRIPT, parameter_, subscript);
    }
  }

  KS_FN ptrdiff_t size() const { return size_; }
  KS_FN const ptrdiff_t* shape() const { return reinterpret_cast<const ptrdiff_t*>(slot_->shape); }
  KS_FN const ptrdiff_t* strides() const { return reinterpret_cast<const ptrdiff_t*>(slot_->strides); }

  KS_FN T& operator[](ptrdiff_t position) const { return at(position); }

  template <class Int, prelude::If<std::is_same_v<Int, int>> = 0>
  KS_FN T& operator[](Int position) const { return at(position); }

  // Only a dense array is given one. As a template, it leaves braces to the coordinates.
  template <class Position, prelude::If<std::is_same_v<Position, Within>> = 0>
  KS_FN T& operator[](Position position) const { return data_[position.value]; }

  template <size_t N>
  KS_FN T& operator[](const Coordinate (&coordinates)[N]) const {
    return at<N>(coordinates, N);
  }

  template <class Int, size_t N>
  KS_FN T& operator[](const Int (&coordinates)[N]) const {
    return at<N>(coordinates, N);
  }

  template <class Pointer, prelude::If<std::is_pointer_v<Pointer>> = 0>
  KS_FN T& operator[](const Pointer& coordinates) const {
    return at<abi::MAX_RANK>(coordinates, ndim);
  }

  int ndim;

 private:
  // Zero is a valid subscript of any array that has one.
  KS_FN u32 no_fault_high() const { return dense_ || size_ > 0 ? 0 : 0x80000001; }

  template <class Int>
  KS_FN bool check(Int given, i64 extent) const {
    if constexpr (!Checked) return true;
    const i64 subscript = i64(given);
    if (dense_ && std::is_same_v<Int, int>) {
      const bool valid = u32(subscript) < u32(extent);
      bad_int_ = valid ? bad_int_ : int(subscript);
      return valid;
    }
    const bool valid = __builtin_expect(dense_ ? is_within_narrow(subscript, extent) : u64(subscript) < u64(extent), true);
    bad_low_ = valid ? bad_low_ : u32(subscript);
    bad_high_ = valid ? bad_high_ : u32(u64(subscript) >> 32);
    return valid;
  }

  template <class Int>
  KS_FN T& at(Int position) const {
    const bool valid = check(position, size_);
    if (dense_) return element(valid, data_ + (Checked ? i64(u32(position)) : position));
    if (__builtin_expect(slot_->contiguous, true)) return element(valid, displaced(position * i64(sizeof(T))));
    return element(valid, displaced(valid ? strided_offset(slot_, position) : 0));
  }

  // The wrong number of coordinates is reported as a subscript equal to the array's size.
  template <int Most, class Int>
  KS_FN T& at(const Int* coordinates, int count) const {
    bool valid = true;
    u64 offset = 0;
    u32 position = 0;
    KS_UNROLL for (int axis = 0; axis < Most && axis < abi::MAX_RANK; ++axis) {
      if (axis >= count) break;
      valid &= check(coordinates[axis], slot_->shape[axis]);
      offset += u64(i64(coordinates[axis])) * u64(slot_->strides[axis]);
      position = position * narrow(slot_->shape[axis]) + u32(i64(coordinates[axis]));
    }
    bad_int_ = count == ndim ? bad_int_ : 0;
    valid &= check(count == ndim ? 0 : size_, count == ndim);
    return element(valid, dense_ && Checked ? data_ + position : displaced(offset));
  }

  KS_FN T* displaced(i64 bytes) const { return reinterpret_cast<T*>((char*)data_ + bytes); }

  KS_FN T& element(bool valid, T* address) const {
    if constexpr (Checked && !std::is_const_v<T>) {
      address = valid ? address : reinterpret_cast<T*>(&spare_sink);
      if (!valid) *address = *reinterpret_cast<const T*>(&spare_zeros);
    }
    return *or_zeros(valid || !std::is_const_v<T>, address);
  }

  const abi::RawSlot* slot_;
  T* data_;
  i64 size_;
  bool dense_;
  FaultSink faults_;
  int parameter_;
  // A bad `int`, and the halves of any other bad subscript. Apart, those that stay zero cost nothing.
  mutable int bad_int_ = 0;
  mutable u32 bad_low_ = 0, bad_high_;
};

}  // namespace ks
