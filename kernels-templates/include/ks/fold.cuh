// A user's map, operator and final step, as reductions, scans and segmented reductions see them.
#pragma once
#include "ks/args.cuh"
#include "ks/coordinates.cuh"
#include "ks/words.cuh"

namespace ks {

// What `map` and `post` may ask about their place.
struct Place {
  i64 index;   // `_index`: among the elements that are folded together, in C order
  i64 result;  // `_i`: among the results, in C order
  i64 count;   // `_count`
  KnownCoordinates known = {};
};

// `_in_ind` and `_out_ind`.
struct Extent {
  i64 elements;

  KS_FN i64 size() const { return elements; }
};

// A flag that leaves no padding after a `T`, which the compiler would carry along byte by byte.
template <class T>
using FlagAfter = If<(alignof(T) < 4), bool, If<alignof(T) == 4, u32, u64>>;

// A `T` or nothing. This gives an operator without an identity one, and an accumulator without a
// default constructor one.
template <class T, bool = __is_constructible(T)>
struct Optional {
  T value;
  FlagAfter<T> present;

  static KS_FN Optional of(const T& value) { return {value, true}; }
  KS_FN const T& get() const { return value; }
};

template <class T>
struct Optional<T, false> {
  alignas(T) Words<T> words;
  FlagAfter<T> present;

  static KS_FN Optional of(const T& value) { return {Words<T>::of(value), true}; }
  KS_FN T get() const { return words.get(); }
};

// A monoid over `Acc`, so that schedules may pad with `identity()` freely.
template <class K>
struct Fold {
  using User = typename K::Accumulator;
  static constexpr bool plain = K::has_identity && __is_constructible(User);
  using Acc = If<plain, User, Optional<User>>;
  static_assert(sizeof(Acc) <= abi::MAX_ELEMENT_BYTES,
                "reduce_type may take at most 256 bytes, less its alignment if it has no identity or "
                "default constructor");

  const typename K::Args& args;

  KS_FN Acc identity() const {
    if constexpr (plain) {
      return K::identity(args);
    } else if constexpr (K::has_identity) {
      return Acc::of(K::identity(args));
    } else {
      return Acc{};
    }
  }

  KS_FN Acc map(const typename K::Inputs::Values& inputs, Place place) const {
    if constexpr (plain) {
      return K::map(args, place, inputs);
    } else {
      return Acc::of(K::map(args, place, inputs));
    }
  }

  // `a` comes before `b`.
  KS_FN Acc reduce(const Acc& a, const Acc& b) const {
    if constexpr (plain) {
      return K::reduce(args, a, b);
    } else {
      if (!a.present) return b;
      if (!b.present) return a;
      return Acc::of(K::reduce(args, a.get(), b.get()));
    }
  }

  // False for the fold of no elements by an operator without an identity, which has no `post`.
  static KS_FN bool has_value(const Acc& total) {
    if constexpr (plain) {
      return true;
    } else {
      return total.present;
    }
  }

  // `outputs` holds their values before the call. A schedule that has read the arguments for this
  // result passes them too.
  template <class... Given>
  KS_FN void post(const Acc& total, Place place, typename K::Outputs::Values& outputs, const Given&... given) const {
    if constexpr (plain) {
      K::post(args, place, total, outputs, given...);
    } else {
      K::post(args, place, total.get(), outputs, given...);
    }
  }

  // The inputs' elements at `offsets[input]`.
  template <class Offsets>
  KS_FN typename K::Inputs::Values read(const Offsets& offsets) const {
    typename K::Inputs::Values inputs;
    K::Inputs::for_each(
        [&](auto input) KS_INLINE { inputs[input] = read_input<K>(args, input, offsets[input]); });
    return inputs;
  }

  // Runs `post` on the outputs' elements at `offsets[output]`.
  template <class Offsets, class... Given>
  KS_FN void write(const Acc& total, Place place, const Offsets& offsets, const Given&... given) const {
    typename K::Outputs::Values outputs;
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { outputs[output] = read_output(args, output, offsets[output]); });
    post(total, place, outputs, given...);
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { *output.at(args, offsets[output]) = outputs[output]; });
  }
};

}  // namespace ks
