// A user's fold, for schedules that know from positions alone which values exist.
//
// They never pad, so an operator without an identity costs nothing more, and a running sum of
// negative zeros keeps its sign.
#pragma once
#include "ks/fold.cuh"

namespace ks {

template <class K>
struct Semigroup {
  using Acc = typename K::Accumulator;
  static_assert(sizeof(Acc) <= abi::MAX_ELEMENT_BYTES, "reduce_type may take at most 256 bytes");

  const typename K::Args& args;

  // Stands where there is no value. It never reaches `reduce`.
  static KS_FN Acc nothing() { return zeroed<Acc>(); }

  // The fold of no elements. Callers rule that out where there is no identity.
  KS_FN Acc empty() const {
    if constexpr (K::has_identity) {
      return K::identity(args);
    } else {
      return nothing();
    }
  }

  template <class Offsets>
  KS_FN typename K::Inputs::Values read(const Offsets& offsets) const {
    typename K::Inputs::Values inputs;
    K::Inputs::for_each(
        [&](auto input) KS_INLINE { inputs[input] = read_input<K>(args, input, offsets[input]); });
    return inputs;
  }

  KS_FN Acc map(const typename K::Inputs::Values& inputs, Place place) const {
    return K::map(args, place, inputs);
  }

  // `a` comes before `b`.
  KS_FN Acc reduce(const Acc& a, const Acc& b) const { return K::reduce(args, a, b); }

  // Runs `post` on the outputs' elements at `offsets[output]`.
  template <class Offsets>
  KS_FN void write(const Acc& total, Place place, const Offsets& offsets) const {
    typename K::Outputs::Values outputs;
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { outputs[output] = read_output(args, output, offsets[output]); });
    K::post(args, place, total, outputs);
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { *output.at(args, offsets[output]) = outputs[output]; });
  }
};

}  // namespace ks
