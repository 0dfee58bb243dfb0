// What the body of a lane kernel sees, on either device.
//
// `K::run(args, team, position, inputs, outputs)` is the body. Every thread of a team runs it, and
// so takes the same branches. A team has:
//
//   len()                                    the lane's length
//   at(k)                                    a `Cursor`
//   fold(identity, map, op)                  `op` over `map(cursor)`, in a fixed order
//   fold_ordered(identity, map, op)          the same, in the lane's order
//   scan<A, Slot>(map, op)                   the inclusive prefixes, until `Slot` is scanned again
//   store(write)                             `write(cursor, outputs)` for each element; it comes last
//   leads()                                  true on one thread
//
// Where a lambda can panic, these take the `int` that it then sets. What it returns goes no further,
// and after a fold or scan the whole team has the fault.
#pragma once
#include "ks/abi/plan/lane.cuh"
#include "ks/args.cuh"
#include "ks/lane/extremes.cuh"
#include "ks/plan.cuh"

namespace ks::lane {

// The fault of lambdas that cannot panic.
struct NoFault {
  KS_FN operator int() const { return 0; }
  KS_FN void operator=(int) {}
};

// One element of every lane input.
template <class K>
struct Cursor {
  u64 index;
  typename K::Inputs::Values values;

  template <int J, class T>
  KS_FN T operator[](Operand<J, T> input) const { return values[input]; }
};

template <class K, class Operands, bool Lanes, class F>
KS_FN void for_each_where(F f) {
  Operands::for_each([&](auto operand) KS_INLINE {
    if constexpr (bool(K::lane_operands >> decltype(operand)::value & 1) == Lanes) f(operand);
  });
}

template <class K, class F> KS_FN void for_lane_inputs(F f) { for_each_where<K, typename K::Inputs, true>(f); }
template <class K, class F> KS_FN void for_lane_outputs(F f) { for_each_where<K, typename K::Outputs, true>(f); }
template <class K, class F> KS_FN void for_lanes(F f) { for_lane_inputs<K>(f), for_lane_outputs<K>(f); }

KS_CONSTEXPR int bit_count(u64 mask) { return mask ? 1 + bit_count(mask & (mask - 1)) : 0; }
KS_CONSTEXPR int highest_bit(u64 mask) { return mask > 1 ? 1 + highest_bit(mask >> 1) : 0; }

// Numbers of operands that are lanes. The first is an input.
template <class K> constexpr int first_lane = highest_bit(K::lane_operands & (0 - K::lane_operands));
template <class K> constexpr int last_lane_input = highest_bit(K::lane_operands & ~(~0ull << K::Inputs::count));
template <class K> constexpr int last_lane = highest_bit(K::lane_operands);

// Room for any of a kernel's accumulators, also as an element of an array.
template <class K, class = typename K::Accumulators>
struct Widest;
template <class K, class... A>
struct Widest<K, Types<A...>> {
  static KS_CONSTEXPR int measure() {
    int bytes = 1, alignment = 1;
    ((bytes = greatest(bytes, int(sizeof(A))), alignment = greatest(alignment, int(alignof(A)))), ...);
    return divide_up(bytes, alignment) * alignment;
  }

  static constexpr int bytes = measure();
  // Twin of `abi::lane::message_words`.
  static constexpr int message_words = divide_up(bytes, 4) + 1;
  using Acc = char[bytes];
};

// Runs the body between the loads and stores of its plain operands. The last of `offsets` is the
// lane's position.
template <class K, class Team, class Offsets>
KS_FN void run_body(const typename K::Args& args, Team& team, const Offsets& offsets) {
  typename K::Inputs::Values inputs;
  typename K::Outputs::Values outputs;
  for_each_where<K, typename K::Inputs, false>(
      [&](auto input) KS_INLINE { inputs[input] = read_input<K>(args, input, offsets[input]); });
  for_each_where<K, typename K::Outputs, false>(
      [&](auto output) KS_INLINE { outputs[output] = read_output(args, output, offsets[output]); });
  if constexpr (K::updates_outputs) team.meet();
  K::run(args, team, offsets[operand_count<K>], inputs, outputs);
  if (!team.leads()) return;
  for_each_where<K, typename K::Outputs, false>(
      [&](auto output) KS_INLINE { *output.at(args, offsets[output]) = outputs[output]; });
}

KS_FN i64 read_offset(const abi::OffsetsSlot& offsets, i64 k) {
  const u64 address = offsets.data + k * offsets.step;
  return offsets.bytes == 4 ? *reinterpret_cast<const i32*>(address) : *reinterpret_cast<const i64*>(address);
}

// Whether offset `k` lies within the data, and not before the one ahead of it.
KS_FN bool offset_is_valid(const abi::TeamPlan& plan, i64 k) {
  const i64 offset = read_offset(plan.offsets, k);
  return (u64(offset) <= u64(plan.len)) & (read_offset(plan.offsets, k - (k > 0)) <= offset);
}

// Clears every `step`th element of the returned lanes that no segment holds, from number `first`.
template <class K, class Plan>
KS_FN void clear_outside(const typename K::Args& args, const Plan& plan, i64 begin, i64 end, i64 first, i64 step) {
  for_lane_outputs<K>([&](auto output) KS_INLINE {
    KS_ROLLED for (i64 k = first; k < plan.teams.len - (end - begin); k += step) {
      *output.at(args, (k < begin ? k : k + (end - begin)) * plan.operands[output].step) = zeroed<TypeOf<decltype(output)>>();
    }
  });
}

}  // namespace ks::lane
