// Reductions on the host. A task is one split of `share.run` consecutive results.
#pragma once
#include "ks/host/contract.cuh"
#include "ks/host/reduction.cuh"

namespace ks::host {

template <class K>
struct Task : Reduction<K> {
  using Acc = typename Fold<K>::Acc;
  using Reduction<K>::fold, Reduction<K>::share, Reduction<K>::strides, Reduction<K>::reduced, Reduction<K>::kept;
  static constexpr int N = window_elements(K::Inputs::total_bytes + sizeof(Acc));
  // Independent accumulators let the compiler vectorise, and shorten each serial sum.
  static constexpr int lanes = K::ordered || !K::cheap || sizeof(Acc) > 8 ? 1 : 16;

  i64 split, first_result, end_result, first_step, end_step;

  KS_FN Task(const Reduction<K>& reduction, i64 number) : Reduction<K>(reduction) {
    const i64 blocks = divide_up(share.results, share.run);
    split = number / blocks;
    first_result = number % blocks * share.run;
    end_result = least(first_result + share.run, share.results);
    first_step = split * share.steps_per_split;
    end_step = least(first_step + share.steps_per_split, share.steps);
  }

  KS_FN void rows() const {
    InputWindows<K, N> windows(fold.args, end_step - first_step);
    for (i64 result = first_result; result < end_result; ++result) {
      const auto origin = [&](int input) KS_INLINE { return kept.offset(strides[input], result); };
      Acc total = fold.identity();
      for (i64 step = first_step; step < end_step;) {
        const int count = reduced.stretch(step, end_step, N);
        windows.open(fold.args, reduced, strides, origin, step, count);
        const auto inputs = windows.view();
        const auto element = [&](i64 k) KS_INLINE { return fold.map(inputs[k], {step + k, result, share.count}); };

        Acc sum = fold.identity();
        i64 k = 0;  // a narrower one may wrap, and then loads are not known to be contiguous
        if (lanes > 1 && count >= 2 * lanes) {
          Acc acc[lanes];
          for (Acc& lane : acc) lane = fold.identity();
          for (; k + lanes <= count; k += lanes) {
            // Vectorised first and unrolled afterwards, which leaves the lanes in registers.
            _Pragma("GCC unroll 4") for (int lane = 0; lane < lanes; ++lane) {
              acc[lane] = fold.reduce(acc[lane], element(k + lane));
            }
          }
          KS_ROLLED for (const Acc& lane : acc) sum = fold.reduce(sum, lane);
        }
        KS_ROLLED for (; k < count; ++k) sum = fold.reduce(sum, element(k));
        total = fold.reduce(total, sum);
        step += count;
      }
      this->finish(total, result, split);
    }
  }

  KS_FN void columns() const {
    InputWindows<K, N> windows(fold.args, end_result - first_result);
    for (i64 result = first_result; result < end_result;) {
      const int count = kept.stretch(result, end_result, N);
      Acc acc[N];
      for (int k = 0; k < count; ++k) acc[k] = fold.identity();
      for (i64 step = first_step; step < end_step; ++step) {
        const auto origin = [&](int input) KS_INLINE { return reduced.offset(strides[input], step); };
        windows.open(fold.args, kept, strides, origin, result, count);
        const auto inputs = windows.view();
        for (int k = 0; k < count; ++k) {
          acc[k] = fold.reduce(acc[k], fold.map(inputs[k], {step, result + k, share.count}));
        }
      }
      for (int k = 0; k < count; ++k) this->finish(acc[k], result + k, split);
      result += count;
    }
  }

  // Combines partials in pairs, which keeps their order and bounds the rounding error.
  KS_FN void combine() const {
    const i64 splits = this->splits();
    for (i64 result = first_result; result < end_result; ++result) {
      Acc* const partials = this->partials(result);
      for (i64 distance = 1; distance < splits; distance *= 2) {
        KS_ROLLED for (i64 k = 0; k + distance < splits; k += 2 * distance) {
          partials[k] = fold.reduce(partials[k], partials[k + distance]);
        }
      }
      this->write(partials[0], result);
    }
  }
};

template <class K>
KS_FN void reduce(u32 schedule, const typename K::Args& args, const void* plan, i64 begin, i64 end) {
  const Reduction<K> reduction(args, *static_cast<const typename Reduction<K>::Plan*>(plan));
  for (i64 number = begin; number < end; ++number) {
    switch (schedule) {
      case abi::HOST_ROWS: Task<K>(reduction, number).rows(); break;
      case abi::HOST_COLUMNS: Task<K>(reduction, number).columns(); break;
      case abi::HOST_COMBINE: Task<K>(reduction, number).combine(); break;
      default: contract(schedule, reduction, number);
    }
  }
}

}  // namespace ks::host
