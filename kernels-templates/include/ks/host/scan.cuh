// The scan on the host. Long lines are split: tasks fold the splits, one task for each block of lines
// scans those totals, and tasks then scan the splits. Splits do not depend on the number of threads.
#pragma once
#include "ks/abi/plan/scan.cuh"
#include "ks/host/gather.cuh"
#include "ks/scan/semigroup.cuh"

namespace ks::host {

template <class K>
struct Scan {
  using Acc = typename K::Accumulator;

  static constexpr int counter = operand_count<K>;
  static constexpr int most_lines = abi::HOST_SCAN_BLOCK_BYTES / sizeof(Acc);
  // Each run is folded from its own start and then added to a carry. A running float sum would
  // otherwise stop growing once the elements fall below its last bit.
  static constexpr i64 run_length = 512;

  using Plan = abi::SweepsPlan<Loops<counter + 1>>;

  // An accumulator for each of `N` lines, whether or not it has a default constructor.
  template <int N>
  union Lines {
    Acc of[N];

    KS_FN Lines() {}
    KS_FN Acc& operator[](int line) { return of[line]; }
  };

  Semigroup<K> op;
  const Plan& plan;

  KS_FN i64 extent(int d) const { return d < plan.nest.space.rank ? i64(plan.nest.space.dims[d].extent) : 1; }
  KS_FN i64 splits() const { return divide_up(extent(0), plan.scan.split_length); }

  KS_FN Acc* totals(i64 block, i64 split) const {
    return reinterpret_cast<Acc*>(plan.scan.totals) + (block * splits() + split) * plan.scan.width;
  }

  KS_FN i64 blocks_across() const { return divide_up(extent(1), i64(plan.scan.width)); }
  KS_FN i64 first_line(i64 block) const { return block % blocks_across() * plan.scan.width; }
  KS_FN int lines(i64 block) const { return int(least(extent(1) - first_line(block), i64(plan.scan.width))); }

  // Takes up to `N` lines in step. Where `Writes` is false it only leaves their totals.
  template <int N, bool Writes>
  __attribute__((noinline)) void sweep(i64 block, i64 split) const {
    // Copies, which the compiler knows that stores to the outputs cannot change.
    const typename K::Args args = this->op.args;
    const Semigroup<K> op{args};
    const bool exclusive = plan.scan.exclusive;
    i64 origin[counter + 1], along[counter + 1], across[counter + 1];
    for (int j = 0; j <= counter; ++j) {
      const abi::Strides& strides = plan.nest.strides[j];
      along[j] = strides.step[0], across[j] = strides.step[1];
      origin[j] = first_line(block) * across[j] +
                  Dims{plan.nest.space, 2, plan.nest.space.rank}.offset(strides, block / blocks_across());
    }

    const int count = N == 1 ? 1 : lines(block);
    Lines<N> carries, runs;
    bool carried = Writes && split > 0;
    for (int line = 0; carried && line < count; ++line) carries[line] = totals(block, split - 1)[line];

    const auto prefix = [&](int line) KS_INLINE { return carried ? op.reduce(carries[line], runs[line]) : runs[line]; };
    const auto take_row = [&](i64 row, bool starts_run) KS_INLINE {
      for (int line = 0; line < count; ++line) {
        i64 offsets[counter + 1];
        KS_UNROLL for (int j = 0; j <= counter; ++j) offsets[j] = origin[j] + row * along[j] + line * across[j];
        const Place place{row, plan.scan.first_result + offsets[counter], row + !exclusive};
        const Acc mapped = op.map(op.read(offsets), place);
        Acc result = op.nothing();
        if (Writes && exclusive) result = !starts_run ? prefix(line) : carried ? carries[line] : op.empty();
        runs[line] = starts_run ? mapped : op.reduce(runs[line], mapped);
        if (Writes) op.write(exclusive ? result : prefix(line), place, offsets);
      }
    };
    const i64 begin = split * plan.scan.split_length, end = least(begin + plan.scan.split_length, extent(0));
    for (i64 first = begin; first < end; first += run_length, carried = true) {
      take_row(first, true);
      for (i64 row = first + 1, stop = least(first + run_length, end); row < stop; ++row) take_row(row, false);
      for (int line = 0; line < count; ++line) carries[line] = prefix(line);
    }
    for (int line = 0; !Writes && line < count; ++line) totals(block, split)[line] = carries[line];
  }

  void scan_totals(i64 block) const {
    for (i64 split = 1; split + 1 < splits(); ++split) {
      Acc *earlier = totals(block, split - 1), *own = totals(block, split);
      for (int line = 0; line < lines(block); ++line) own[line] = op.reduce(earlier[line], own[line]);
    }
  }

  template <bool Writes>
  KS_FN void sweep_task(i64 task) const {
    const i64 block = task / splits(), split = task % splits();
    if (!Writes && split + 1 == splits()) return;
    plan.scan.width == 1 ? sweep<1, Writes>(block, split) : sweep<most_lines, Writes>(block, split);
  }
};

template <class K>
void scan(u32 schedule, const typename K::Args& args, const void* plan, i64 begin, i64 end) {
  const Scan<K> call{{args}, *static_cast<const typename Scan<K>::Plan*>(plan)};
  for (i64 task = begin; task < end; ++task) {
    if (schedule == abi::HOST_SCAN_TOTALS) call.template sweep_task<false>(task);
    if (schedule == abi::HOST_SCAN_CARRIES) call.scan_totals(task);
    if (schedule == abi::HOST_SCAN_LINES) call.template sweep_task<true>(task);
  }
}

}  // namespace ks::host
