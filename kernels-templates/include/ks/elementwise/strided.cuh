// Any layout and any body. Neighbouring threads take neighbouring elements. Each finds its first one
// in the nest, and takes a few more at equal steps along one dimension.
#pragma once
#include "ks/abi/plan/steps.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/coordinates.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/hardware.cuh"
#include "ks/space.cuh"

namespace ks::elementwise {

// With `Narrow`, the loop has fewer than 2^31 elements, and the body's arithmetic on `i` can be of 32 bits.
// No operand then spans more, and the plan's strides count elements, so that an offset takes one register.
template <class K, bool IsDense, bool Narrow>
struct Steps {
  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int counter = operand_count<K>;
  // `plan::steps` has the twin.
  static constexpr bool is_lean = IsDense && (K::cheap || !Narrow) && K::Inputs::total_bytes + K::Outputs::total_bytes <= abi::MAX_LEAN_STEP_BYTES;
  static constexpr int U = K::heavy ? 1 : is_lean ? abi::LEAN_STEPS : K::has_raw && !IsDense ? abi::BRANCHING_STEPS : abi::STEPS;
  // Whether the plan may give a thread more than `U`. A loop for them costs registers.
  static constexpr bool has_batches = K::has_raw && !Narrow;

  using Index = If<Narrow, u32, i64>;
  using Plan = abi::StepsPlan<Nest<counter + 1, !Narrow>>;

  const typename K::Args& args;
  const Plan& plan;
  // Those of the thread's next element.
  Index offsets[counter + 1] = {};
  Coordinates<Index> coordinates;
  // Its first one's coordinate along the dimension of the steps.
  Index first = 0;

  KS_FN Steps(const typename K::Args& args, const Plan& plan, i64 thread) : args(args), plan(plan), coordinates{plan.nest.space.rank} {
    const i64 threads[] = {thread};
    decompose<!Narrow>(plan.nest.space, 0, plan.nest.space.rank, threads, [&](int, int d, auto coordinate) KS_INLINE {
      KS_UNROLL for (int j = 0; j <= counter; ++j) offsets[j] += Index(coordinate) * index(plan.nest.strides[j].step[d]);
      const Index own = d == plan.steps.dim ? first = Index(coordinate) * index(plan.steps.spread) : Index(coordinate);
      if constexpr (K::reads_coordinates) coordinates.set(d, own);
    });
  }

  template <class Body>
  KS_FN void take(Body& body) {
    const Index pace = index(plan.steps.pace);
    Index left = least(index(plan.steps.extent) - first, plan.steps.count * pace);
    if constexpr (U > 1) {
      KS_ROLLED for (; (U - 1) * pace < left; left -= U * pace, advance(U)) {
        compute<U>(body);
        if (!has_batches || left <= U * pace) return;
      }
    }
    KS_ROLLED for (Index taken = 0; taken < left; taken += pace, advance(1)) compute<1>(body);
  }

 private:
  // Were a word read whole and cut, the compiler would widen all that follows.
  template <class Word>
  static KS_FN Index index(const Word& word) {
    if constexpr (Narrow) return from_bytes<u32>(&word);
    else return Index(word);
  }

  KS_FN Index offset(int operand, u32 step) const { return offsets[operand] + step * index(plan.paces[operand]); }

  KS_FN void advance(u32 steps) {
    KS_UNROLL for (int j = 0; j <= counter; ++j) offsets[j] = offset(j, steps);
    if constexpr (K::reads_coordinates) coordinates.advance(plan.steps.dim, steps * index(plan.steps.pace));
  }

  template <class Tag>
  KS_FN TypeOf<Tag>& place(Tag operand, u32 step) const {
    const Index own = offset(operand, step);
    return *operand.at(args, Narrow ? i64(i32(own)) * operand.bytes : i64(own));
  }

  // Stores come last, since the compiler cannot know that they leave the raw arrays alone.
  template <int Count, class Body>
  KS_FN void compute(Body& body) const {
    Element<K> element[Count];
    K::Inputs::for_each([&](auto input) KS_INLINE {
      KS_UNROLL for (int u = 0; u < Count; ++u) element[u].inputs[input] = given_value<K>(args, input);
    });
    // Values mostly follow the arrays. After the second input, and each four more, a branch skips the rest.
    K::Inputs::for_each_while([&](auto input) KS_INLINE {
      if (plan.steps.arrays >> input & 1) {
        const auto* from = &place(input, 0);
        KS_UNROLL for (int u = 0; u < Count; ++u) {
          element[u].inputs[input] = has_batches ? *from : place(input, u);
          // The compiler would keep each multiple of the pace in registers.
          if constexpr (has_batches) from = computed_once(reinterpret_cast<decltype(from)>(reinterpret_cast<const char*>(from) + plan.paces[input]));
        }
      }
      return input % 4 != 1 || plan.steps.arrays >> input > 1;
    });
    K::Outputs::for_each([&](auto output) KS_INLINE {
      KS_UNROLL for (int u = 0; u < Count; ++u) {
        element[u].outputs[output] = is_fresh(args, output) ? zeroed<TypeOf<decltype(output)>>() : place(output, u);
      }
    });
    KS_UNROLL for (int u = 0; u < Count; ++u) {
      i64 along[abi::MAX_RANK];
      Site site = Narrow ? i64(offset(counter, u) & 0x7fffffff) : i64(offset(counter, u));
      if constexpr (K::reads_coordinates) site.coordinates = coordinates.moved(plan.steps.dim, u, index(plan.steps.pace), along);
      body(site, element[u].inputs, element[u].outputs);
    }
    K::Outputs::for_each([&](auto output) KS_INLINE {
      KS_UNROLL for (int u = 0; u < Count; ++u) place(output, u) = element[u].outputs[output];
    });
  }
};

// With `IsDense`, a subscript of a raw array is an addition with no branch, and the loads of several
// elements' bodies can be in flight together.
template <class K, bool IsDense = false>
struct Strided : Steps<K, IsDense, IsDense> {
  using Base = Steps<K, IsDense, IsDense>;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    K::template run<IsDense>(args, [&](auto body) KS_INLINE {
      const typename Base::Index thread = typename Base::Index(blockIdx.x) * Base::threads + threadIdx.x;
      if (thread < typename Base::Index(plan.steps.threads)) Base(args, plan, thread).take(body);
    });
  }
};

template <class K>
using Dense = Strided<K, true>;

// Few blocks take all the elements, so that each fills and empties its tables once: see `rust::Gathering`.
template <class K>
struct Gathered : Steps<K, true, false> {
  using Base = Steps<K, true, false>;
  // A count of small elements is bound by instructions, and wants all the blocks that its tables have room for.
  static constexpr int resident_blocks = !K::heavy && K::Inputs::total_bytes + K::Outputs::total_bytes <= 4 ? abi::RESIDENT_GATHERING_BLOCKS : 0;

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    K::template run<true>(args, [&](auto body) KS_INLINE {
      KS_ROLLED for (i64 thread = blockIdx.x * Base::threads + threadIdx.x; thread < plan.steps.threads; thread += gridDim.x * Base::threads) {
        Base(args, plan, thread).take(body);
      }
    });
  }
};

}  // namespace ks::elementwise
