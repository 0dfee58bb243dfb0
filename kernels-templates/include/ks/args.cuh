// A call's argument block, and the operands that schedules loop over.
//
// A kernel `K` gives schedules its `Args`, its `Inputs` and `Outputs` (an `OperandList` each), and
// `K::value(args, Int<j>)`, the value of an input that was not passed as an array.
#pragma once
#include "ks/abi/call.cuh"
#include "ks/meta.cuh"

namespace ks {

template <class T>
struct ValueSlot {
  u64 words[(sizeof(T) + 7) / 8];

  KS_FN T get() const { return from_bytes<T>(words); }
};

// Operand number `J`. It converts to that number, and subscripts tuples.
template <int J, class T>
struct Operand : Int<J> {
  using Type = T;
  static constexpr int bytes = sizeof(T);

  template <class Args>
  static KS_FN T* at(const Args& args, i64 offset_bytes) {
    return reinterpret_cast<T*>(args.data[J] + offset_bytes);
  }
};

template <class Tag>
using TypeOf = typename Tag::Type;

template <int First, class List, class Numbers = Indices<List::count>>
struct OperandList;
template <int First, class... T, int... I>
struct OperandList<First, Types<T...>, Sequence<I...>> {
  static constexpr int count = sizeof...(T);
  static constexpr int total_bytes = (0 + ... + int(sizeof(T)));

  static KS_CONSTEXPR int smallest_bytes() {
    int bytes = abi::MAX_ELEMENT_BYTES;
    ((bytes = least(bytes, int(sizeof(T)))), ...);
    return bytes;
  }

  static KS_CONSTEXPR int largest_bytes() {
    int bytes = 1;
    ((bytes = greatest(bytes, int(sizeof(T)))), ...);
    return bytes;
  }

  static constexpr bool powers_of_two = (true && ... && ((sizeof(T) & (sizeof(T) - 1)) == 0));

  // One element of each operand.
  using Values = Tuple<First, Sequence<I...>, T...>;

  // One `Of<element, N>` for each operand.
  template <template <class, int> class Of, int N>
  using Each = Tuple<First, Sequence<I...>, Of<T, N>...>;

  template <class F>
  static KS_FN void for_each(F&& f) {
    (f(Operand<First + I, T>{}), ...);
  }

  // Stops once `f` returns false.
  template <class F>
  static KS_FN void for_each_while(F&& f) {
    (void)(f(Operand<First + I, T>{}) && ...);
  }
};

template <class K>
constexpr int operand_count = K::Inputs::count + K::Outputs::count;

// The value of an input that was not passed as an array.
template <class K, class Tag>
KS_FN TypeOf<Tag> given_value(const typename K::Args& args, Tag input) {
  return K::value(args, input);
}

// An input's element, wherever the caller put it.
template <class K, class Tag>
KS_FN TypeOf<Tag> read_input(const typename K::Args& args, Tag input, i64 offset_bytes) {
  if (args.data[input] == nullptr) return K::value(args, input);
  return *input.at(args, offset_bytes);
}

// Whether an output was just allocated, and counts as zero.
template <class Args, int J, class T>
KS_FN bool is_fresh(const Args& args, Operand<J, T>) {
  return args.head.fresh >> J & 1;
}

// An output's element before the call. Where the code simply assigns, the compiler drops the load.
template <class Args, class Tag>
KS_FN TypeOf<Tag> read_output(const Args& args, Tag output, i64 offset_bytes) {
  if (is_fresh(args, output)) return zeroed<TypeOf<Tag>>();
  return *output.at(args, offset_bytes);
}

}  // namespace ks
