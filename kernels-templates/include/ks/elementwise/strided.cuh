// Any layout and any body. Neighbouring threads take neighbouring elements. Each finds its first one
// in the nest, and takes a few more at equal steps along one dimension.
#pragma once
#include "ks/abi/plan/steps.cuh"
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/coordinates.cuh"
#include "ks/elementwise/element.cuh"
#include "ks/space.cuh"

namespace ks::elementwise {

// With `Narrow`, the loop has fewer than 2^31 elements, and the body's arithmetic on `i` can be of 32 bits.
template <class K, bool IsDense, bool Narrow>
struct Steps {
  static constexpr int threads = abi::ELEMENTWISE_THREADS;
  static constexpr int resident_blocks = 0;
  static constexpr int counter = operand_count<K>;
  // `plan::steps` has the twin.
  static constexpr bool is_lean = IsDense && (K::cheap || !Narrow) && K::Inputs::total_bytes + K::Outputs::total_bytes <= abi::MAX_LEAN_STEP_BYTES;
  static constexpr int U = K::heavy ? 1 : is_lean ? abi::LEAN_STEPS : abi::STEPS;

  using Index = If<Narrow, u32, i64>;
  using Loops = Nest<counter + 1, !Narrow>;
  using Plan = abi::StepsPlan<Loops>;

  const typename K::Args& args;
  const Plan& plan;
  typename Loops::Offsets offsets = {};
  Coordinates<Index> coordinates;
  // The thread's first coordinate along the dimension of its steps.
  Index first = 0;
  // With `Narrow`, the counter again: made of 32-bit words, it stays one in the body's arithmetic.
  u32 position = 0;

  KS_FN Steps(const typename K::Args& args, const Plan& plan, i64 thread) : args(args), plan(plan), coordinates{plan.nest.space.rank} {
    const i64 threads[] = {thread};
    decompose<!Narrow>(plan.nest.space, 0, plan.nest.space.rank, threads, [&](int, int d, auto coordinate) KS_INLINE {
      plan.nest.advance(offsets, d, coordinate);
      if constexpr (Narrow) position += coordinate * from_bytes<u32>(&plan.nest.strides[counter].step[d]);
      const Index own = d == plan.steps.dim ? first = Index(coordinate) * Index(plan.steps.spread) : Index(coordinate);
      if constexpr (K::reads_coordinates) coordinates.set(d, own);
    });
  }

  template <class Body>
  KS_FN void take(Body& body) {
    const Index left = Index(plan.steps.extent) - first, pace = Index(plan.steps.pace);
    if constexpr (U > 1) {
      if ((U - 1) * pace < left) return compute<U>(0, body);
    }
    int step = 0;
    KS_ROLLED for (Index taken = 0; step < plan.steps.count && taken < left; ++step, taken += pace) {
      compute<1>(step, body);
      KS_UNROLL for (int j = 0; j <= counter; ++j) offsets[j] = offset(j, 1);
      position = narrow_position(1);
    }
  }

 private:
  KS_FN i64 offset(int operand, int step) const { return offsets[operand] + u32(step) * i64(plan.paces[operand]); }
  KS_FN u32 narrow_position(int step) const { return position + step * from_bytes<u32>(&plan.paces[counter]); }

  // `offsets` stand at step `from`. Stores come last, since the compiler cannot know that they leave
  // the raw arrays alone.
  template <int Count, class Body>
  KS_FN void compute(int from, Body& body) const {
    Element<K> element[Count];
    K::Inputs::for_each([&](auto input) KS_INLINE {
      if (args.data[input] == nullptr) {
        KS_UNROLL for (int u = 0; u < Count; ++u) element[u].inputs[input] = read_input<K>(args, input, 0);
      } else {
        KS_UNROLL for (int u = 0; u < Count; ++u) element[u].inputs[input] = *input.at(args, offset(input, u));
      }
    });
    K::Outputs::for_each([&](auto output) KS_INLINE {
      KS_UNROLL for (int u = 0; u < Count; ++u) element[u].outputs[output] = read_output(args, output, offset(output, u));
    });
    KS_UNROLL for (int u = 0; u < Count; ++u) {
      i64 along[abi::MAX_RANK];
      Site site = Narrow ? i64(narrow_position(u) & 0x7fffffff) : offset(counter, u);
      if constexpr (K::reads_coordinates) site.coordinates = coordinates.moved(plan.steps.dim, from + u, Index(plan.steps.pace), along);
      body(site, element[u].inputs, element[u].outputs);
    }
    K::Outputs::for_each([&](auto output) KS_INLINE {
      KS_UNROLL for (int u = 0; u < Count; ++u) *output.at(args, offset(output, u)) = element[u].outputs[output];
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

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    K::template run<true>(args, [&](auto body) KS_INLINE {
      KS_ROLLED for (i64 thread = blockIdx.x * Base::threads + threadIdx.x; thread < plan.steps.threads; thread += gridDim.x * Base::threads) {
        Base(args, plan, thread).take(body);
      }
    });
  }
};

}  // namespace ks::elementwise
