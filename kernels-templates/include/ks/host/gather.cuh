// Presents any stretch of a strided operand as contiguous memory, so that each kernel has one inner
// loop, which the compiler vectorises.
#pragma once
#include "ks/args.cuh"
#include "ks/plan.cuh"

// These loops are compiled once for all of a kernel's variants, and gain nothing from being vectorised.
#ifdef __clang__
#define KS_PLAIN __attribute__((noinline))
#else
#define KS_PLAIN __attribute__((noinline, noclone, optimize("no-tree-vectorize", "no-unswitch-loops")))
#endif

namespace ks::host {

// Dimensions `from..to` of a space.
struct Dims {
  const abi::Space& space;
  int from, to;

  KS_FN i64 extent(int d) const { return space.dims[d].extent; }
  KS_FN i64 row_length() const { return from < to ? extent(from) : 1; }

  KS_FN i64 offset(const abi::Strides& strides, i64 position) const {
    return to - from == 1 ? position * strides.step[from] : decompose_apart(strides, position);
  }

  KS_PLAIN i64 decompose_apart(const abi::Strides& strides, i64 position) const { return decompose(strides, position); }

  KS_FN i64 decompose(const abi::Strides& strides, i64 position) const {
    i64 offset = 0;
    for (int d = from; d < to - 1; position /= extent(d++)) offset += position % extent(d) * strides.step[d];
    return from < to ? offset + position * strides.step[to - 1] : 0;
  }

  // How many positions from `first` to take at once. Long rows are not crossed, so that contiguous
  // ones need no copy.
  KS_FN int stretch(i64 first, i64 end, int most) const {
    const i64 count = least(end - first, i64(most));
    return int(to - from > 1 ? within_long_row(first, count) : count);
  }

  KS_PLAIN i64 within_long_row(i64 first, i64 count) const {
    const i64 row = row_length();
    return row >= 64 ? least(count, row - first % row) : count;
  }
};

template <int Bytes>
KS_FN void copy_steps(char* to, i64 to_step, const char* from, i64 from_step, i64 count, int bytes) {
  for (; count > 0; --count, to += to_step, from += from_step) __builtin_memcpy(to, from, Bytes ? Bytes : bytes);
}

KS_PLAIN static void copy_strided(char* to, i64 to_step, const char* from, i64 from_step, i64 count, int bytes) {
  switch (bytes) {
    case 1: return copy_steps<1>(to, to_step, from, from_step, count, bytes);
    case 2: return copy_steps<2>(to, to_step, from, from_step, count, bytes);
    case 4: return copy_steps<4>(to, to_step, from, from_step, count, bytes);
    case 8: return copy_steps<8>(to, to_step, from, from_step, count, bytes);
    default: return copy_steps<0>(to, to_step, from, from_step, count, bytes);
  }
}

// Positions `first .. first + count` of an operand.
struct Stretch {
  Dims dims;
  const abi::Strides& strides;
  char* data;
  i64 first;
  int count, bytes;

  KS_FN bool is_one_row() const { return dims.to - dims.from == 1 && strides.step[dims.from] == bytes; }

  // Its address if it is contiguous. Otherwise `buffer`, which gets a copy of it.
  KS_PLAIN char* gather(char* buffer) const {
    i64 covered = 1;
    for (int d = dims.from; d < dims.to && first % covered + count > covered; covered *= dims.extent(d++)) {
      if (strides.step[d] != covered * bytes) {
        copy(buffer, false);
        return buffer;
      }
    }
    return data + dims.offset(strides, first);
  }

  KS_PLAIN void copy(char* buffer, bool outward) const {
    const i64 row = dims.row_length(), step = strides.step[dims.from];
    for (i64 done = 0, column = first % row; done < count; column = 0) {
      const i64 length = least(count - done, row - column);
      char* const there = data + dims.decompose(strides, first + done);
      if (outward) {
        copy_strided(there, step, buffer + done * bytes, bytes, length, bytes);
      } else {
        copy_strided(buffer + done * bytes, bytes, there, step, length, bytes);
      }
      done += length;
    }
  }
};

// Up to `N` elements of an operand, in place or copied.
template <class T, int N>
struct Window {
  T* elements;
  alignas(64) char buffer[N * sizeof(T)];

  KS_FN bool copied() const { return elements == reinterpret_cast<const T*>(buffer); }

  KS_FN void open(const Stretch& stretch) {
    char* const first = stretch.is_one_row() ? stretch.data + stretch.first * sizeof(T) : stretch.gather(buffer);
    elements = reinterpret_cast<T*>(first);
  }

  KS_FN void fill(const T& value, int count) {
    copy_strided(buffer, sizeof(T), reinterpret_cast<const char*>(&value), 0, count, sizeof(T));
    elements = reinterpret_cast<T*>(buffer);
  }
};

// How many elements of each operand to take at once, so that all fit the first-level cache.
KS_CONSTEXPR int window_elements(int bytes_per_position) {
  return least(1024, 32768 / greatest(bytes_per_position, 1));
}

// Windows on every input of a kernel.
template <class K, int N>
struct InputWindows {
  typename K::Inputs::template Each<Window, N> windows;

  // Inputs passed by value are spread once, over `most` elements.
  KS_FN InputWindows(const typename K::Args& args, i64 most) {
    K::Inputs::for_each([&](auto input) KS_INLINE {
      if (args.data[input] == nullptr) windows[input].fill(K::value(args, input), int(least(most, i64(N))));
    });
  }

  // `origin(input)` is each input's offset along the other dimensions.
  template <class Origin>
  KS_FN void open(const typename K::Args& args, const Dims& dims, const abi::Strides* strides, Origin origin,
                  i64 first, int count) {
    K::Inputs::for_each([&](auto input) KS_INLINE {
      if (args.data[input] == nullptr) return;
      windows[input].open({dims, strides[input], args.data[input] + origin(input), first, count, input.bytes});
    });
  }

  template <class T, int>
  using Pointer = const T*;

  // The windows' addresses, in a value that stores through other pointers cannot change.
  struct View {
    typename K::Inputs::template Each<Pointer, 0> first;

    KS_FN typename K::Inputs::Values operator[](i64 k) const {
      typename K::Inputs::Values values;
      K::Inputs::for_each([&](auto input) KS_INLINE { values[input] = first[input][k]; });
      return values;
    }
  };

  KS_FN View view() const {
    View view;
    K::Inputs::for_each([&](auto input) KS_INLINE { view.first[input] = windows[input].elements; });
    return view;
  }
};

}  // namespace ks::host
