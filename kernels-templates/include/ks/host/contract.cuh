// Contractions of two inputs on the host. The first two kept dimensions are the columns, which the
// second input follows, and the rows, which the first does. A task is a square block of results.
#pragma once
#include "ks/host/reduction.cuh"

namespace ks::host {

template <class K>
struct ContractBlock {
  using Acc = typename Fold<K>::Acc;
  static constexpr int side = abi::HOST_CONTRACT_SIDE, depth = 128;
  // The results that stay in registers: four rows of two 32-byte vectors.
  static constexpr int strip_rows = 4, strip_columns = sizeof(Acc) <= 4 ? 16 : 8;

  template <class T, int>
  using Panel = T[depth][side];

  typename K::Inputs::template Each<Panel, 0> panels;
  Acc totals[side][side];

  KS_FN void take_strips(const Fold<K>& fold, int rows, int columns, int layers, Place place) {
    for (int row = 0; row < rows; row += strip_rows) {
      for (int column = 0; column < columns; column += strip_columns) {
        Acc acc[strip_rows][strip_columns];
        for (auto& line : acc) {
          for (Acc& one : line) one = fold.identity();
        }
        for (int k = 0; k < layers; ++k) {
          KS_UNROLL for (int m = 0; m < strip_rows; ++m) {
            typename K::Inputs::Values values;
            values[Int<0>{}] = panels[Int<0>{}][k][row + m];
            _Pragma("GCC unroll 4") for (int n = 0; n < strip_columns; ++n) {
              values[Int<1>{}] = panels[Int<1>{}][k][column + n];
              acc[m][n] = fold.reduce(acc[m][n], fold.map(values, {place.index + k, 0, place.count}));
            }
          }
        }
        for (int m = 0; m < strip_rows; ++m) {
          KS_ROLLED for (int n = 0; n < strip_columns; ++n) {
            totals[row + m][column + n] = fold.reduce(totals[row + m][column + n], acc[m][n]);
          }
        }
      }
    }
  }

#ifdef __x86_64__
  __attribute__((target("avx2,fma"), noinline)) void take_strips_avx2(const Fold<K>& fold, int rows, int columns,
                                                                      int layers, Place place) {
    take_strips(fold, rows, columns, layers, place);
  }
#endif

  KS_FN void run(u32 schedule, const Reduction<K>& reduction, i64 number) {
    const auto& [fold, share, strides, reduced, kept] = reduction;
    const i64 width = kept.extent(kept.from), height = kept.extent(kept.from + 1);
    const i64 across = divide_up(width, i64(side)), down = divide_up(height, i64(side));
    const i64 first_column = number % across * side, first_row = number / across % down * side;
    const i64 first_result = (number / across / down * height + first_row) * width + first_column;
    const int columns = int(least(width - first_column, i64(side)));
    const int rows = int(least(height - first_row, i64(side)));

    for (auto& line : totals) {
      KS_ROLLED for (Acc& total : line) total = fold.identity();
    }
    for (i64 step = 0; step < share.steps; step += depth) {
      const int layers = int(least(share.steps - step, i64(depth)));
      K::Inputs::for_each([&, &fold = fold, &strides = strides, &reduced = reduced,
                           &kept = kept](auto input) KS_INLINE {
        const int extent = input == 0 ? rows : columns;
        const i64 pace = strides[input].step[kept.from + (input == 0)];
        const char* const first = fold.args.data[input] + kept.offset(strides[input], first_result);
        for (int k = 0; k < layers; ++k) {
          // Past the edge the last element repeats, so that the user's code sees only real data.
          char* const layer = reinterpret_cast<char*>(panels[input][k]);
          copy_strided(layer, input.bytes, first + reduced.offset(strides[input], step + k), pace, extent, input.bytes);
          char* const edge = layer + extent * input.bytes;
          copy_strided(edge, input.bytes, edge - input.bytes, 0, side - extent, input.bytes);
        }
      });
#ifdef __x86_64__
      if (schedule == abi::HOST_CONTRACT_AVX2) {
        take_strips_avx2(fold, rows, columns, layers, {step, 0, share.count});
        continue;
      }
#endif
      take_strips(fold, rows, columns, layers, {step, 0, share.count});
    }
    for (int m = 0; m < rows; ++m) {
      for (int n = 0; n < columns; ++n) reduction.write(totals[m][n], first_result + m * width + n);
    }
  }
};

template <class K>
KS_FN void contract(u32 schedule, const Reduction<K>& reduction, i64 number) {
  if constexpr (K::Inputs::count == 2 && K::cheap &&
                greatest(K::Inputs::largest_bytes(), int(sizeof(typename Fold<K>::Acc))) <=
                    abi::MAX_HOST_CONTRACT_BYTES) {
    ContractBlock<K> block;
    block.run(schedule, reduction, number);
  } else {
    refuse_plan();
  }
}

}  // namespace ks::host
