// Folds over all pairs, such as forces, kernel sums and nearest neighbours. A thread has one result,
// and keeps its own inputs in registers. The others are swept: a block's threads all fold the same
// elements of them, which pass through shared memory.
#pragma once
#include "ks/abi/tuning/pairs.cuh"
#include "ks/reduce/combine.cuh"

namespace ks::reduce {

// `count`, halved until so many items of `bytes` fit in `room`, or one is left.
KS_CONSTEXPR int halved_to_fit(int count, int bytes, int room) {
  while (count > 1 && count * bytes > room) count /= 2;
  return count;
}

// `N` consecutive elements of any size, in registers.
template <class T, int N>
struct Run {
  static constexpr int bytes = N * sizeof(T);
  // The widest access to which every run of a 16-byte aligned array is aligned.
  using Unit = If<bytes % 16 == 0, uint4, If<bytes % 8 == 0, uint2, If<bytes % 4 == 0, u32, u8>>>;

  Unit units[bytes / sizeof(Unit)];

  KS_FN void load(const T* from) {
    KS_UNROLL for (u32 k = 0; k < bytes / sizeof(Unit); ++k) units[k] = reinterpret_cast<const Unit*>(from)[k];
  }

  KS_FN void fill(const T& value) {
    KS_UNROLL for (int k = 0; k < N; ++k) __builtin_memcpy(reinterpret_cast<char*>(units) + k * sizeof(T), &value, sizeof(T));
  }

  KS_FN T get(int k) const { return from_bytes<T>(reinterpret_cast<const char*>(units) + k * sizeof(T)); }
};

// Room for `N` elements in shared memory.
template <class T, int N>
struct alignas(abi::WIDE_BYTES) Shelf {
  char bytes[N * sizeof(T)];

  KS_FN T* at(int k) { return reinterpret_cast<T*>(bytes) + k; }
};

template <class K>
struct Pairs {
  using Inputs = typename K::Inputs;
  using Acc = typename Fold<K>::Acc;
  using Offsets = typename ReductionNest<K>::Offsets;
  using Plan = abi::PairsPlan<ReductionNest<K>>;

  static constexpr int threads = abi::PAIRS_THREADS, resident_blocks = 0;
  static constexpr int counter = operand_count<K>;

  // The steps in shared memory at a time. Every input has room there, so that its place is a constant.
  static constexpr int stage_steps = halved_to_fit(abi::PAIRS_STAGE, Inputs::total_bytes, abi::PAIRS_STAGE_BYTES);
  using Stage = typename Inputs::template Each<Shelf, stage_steps>;

  static KS_CONSTEXPR bool may_be_swept(int input) { return !(K::invariant_inputs >> input & 1); }

  // The steps that a thread loads at a time.
  template <class... T, int... I>
  static KS_CONSTEXPR int run_steps(OperandList<0, Types<T...>, Sequence<I...>>) {
    const int most = least(stage_steps, int(K::heavy ? abi::PAIRS_HEAVY_RUN : abi::PAIRS_RUN));
    return halved_to_fit(most, (0 + ... + (may_be_swept(I) ? int(sizeof(T)) : 0)), abi::PAIRS_RUN_BYTES);
  }

  const Fold<K> fold;
  const Plan& plan;
  bool active;     // false past the last result, which such a thread then stands in for
  Offsets origin;  // of the result's first element
  i64 result;      // the result's position in C order
  typename Inputs::Values own;

  KS_FN Pairs(const typename K::Args& args, const Plan& plan) : fold{args}, plan(plan) {
    const u32 batch = blockIdx.x / plan.sweep.tiles, results = plan.sweep.results;
    const u32 position = (blockIdx.x - batch * plan.sweep.tiles) * blockDim.x + threadIdx.x;
    active = position < results;
    origin = plan.nest.locate(plan.share.reduced_rank, plan.nest.space.rank, batch * results + least(position, results - 1));
    result = plan.share.first_result + origin[counter];
    own = fold.read(origin);
  }

  // The planner sees to it that `_index` moves evenly from step to step.
  KS_FN u32 index(u32 step) const { return u32(plan.share.first_index) + step * u32(plan.nest.strides[counter].step[0]); }

  template <class F>
  KS_FN void for_each_swept(F f) const {
    Inputs::for_each([&](auto input) KS_INLINE {
      if (may_be_swept(input) && plan.sweep.swept >> input & 1) f(input);
    });
  }

  KS_FN void fill(Stage& stage, u32 first, int steps) const {
    KS_ROLLED for (int step = threadIdx.x; step < steps; step += blockDim.x) {
      const Offsets offsets = plan.nest.locate(0, plan.share.reduced_rank, first + step, origin);
      for_each_swept([&](auto input) KS_INLINE { *stage[input].at(step) = *input.at(fold.args, offsets[input]); });
    }
  }

  // Folds in as many runs of `N` staged steps as lie in `step..steps`, and moves `step` past them.
  // Every run starts as the thread's own element, so that one code serves any choice of swept inputs.
  template <int N>
  KS_FN void take_runs(Stage& stage, u32 first, int& step, int steps, Acc& acc) const {
    typename Inputs::template Each<Run, N> runs;
    Inputs::for_each([&](auto input) KS_INLINE { runs[input].fill(own[input]); });
    KS_ROLLED for (; step <= steps - N; step += N) {
      for_each_swept([&](auto input) KS_INLINE { runs[input].load(stage[input].at(step)); });
      KS_UNROLL for (int k = 0; k < N; ++k) {
        typename Inputs::Values values = own;
        Inputs::for_each([&](auto input) KS_INLINE {
          if (may_be_swept(input)) values[input] = runs[input].get(k);
        });
        acc = fold.reduce(acc, fold.map(values, {index(first + step + k), result, plan.share.count}));
      }
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    __shared__ Stage stage;
    const Pairs self(args, plan);
    const auto split = Steps<u32>::of(plan.share);
    Acc acc[] = {self.fold.identity()};

    KS_ROLLED for (u32 first = split.begin; first < split.end; first += stage_steps) {
      const int steps = least(u32(stage_steps), split.end - first);
      self.fill(stage, first, steps);
      __syncthreads();
      if (self.active) {
        constexpr int length = run_steps(Inputs{});
        int step = 0;
        self.template take_runs<length>(stage, first, step, steps, acc[0]);
        if constexpr (length > 1) self.template take_runs<1>(stage, first, step, steps, acc[0]);
      }
      __syncthreads();
    }

    const Team alone{1, int(blockDim.x), 0, int(blockDim.x), int(threadIdx.x)};
    if (combine_splits(self.fold, plan.share, alone, acc, []() KS_INLINE {}) && self.active) {
      self.fold.write(acc[0], {0, self.result, plan.share.count}, self.origin);
    }
  }
};

}  // namespace ks::reduce
