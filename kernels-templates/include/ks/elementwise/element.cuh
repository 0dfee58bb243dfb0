// One element of every operand.
//
// `K::run(args, loop)` runs `loop_prep` and calls `loop(body)`, where `body(site, inputs, outputs)` is
// the user's code. Schedules load before they store, which is all that `InPlace` needs.
#pragma once
#include "ks/args.cuh"

namespace ks::elementwise {

template <class K>
struct Element {
  typename K::Inputs::Values inputs;
  typename K::Outputs::Values outputs;

  template <class Offsets>
  KS_FN void load(const typename K::Args& args, const Offsets& offsets) {
    K::Inputs::for_each(
        [&](auto input) KS_INLINE { inputs[input] = read_input<K>(args, input, offsets[input]); });
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { outputs[output] = read_output(args, output, offsets[output]); });
  }

  template <class Offsets>
  KS_FN void store(const typename K::Args& args, const Offsets& offsets) const {
    K::Outputs::for_each(
        [&](auto output) KS_INLINE { *output.at(args, offsets[output]) = outputs[output]; });
  }
};

}  // namespace ks::elementwise
