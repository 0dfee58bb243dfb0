// Reductions whose inputs broadcast like a matrix product, for any map and operator: a block
// computes a square tile of results from panels in shared memory, each thread a few quads by a few.
#pragma once
#include "ks/abi/tuning/contract.cuh"
#include "ks/reduce/combine.cuh"
#include "ks/reduce/panel.cuh"

namespace ks::reduce {

// Inputs `First .. First + Count` come through panels; the others have one value for a whole tile.
// Of two, the first follows the rows and the second the columns. Of more, the plan says.
template <class K, int Side, int Threads, int First, int Count, int MaxBytes>
struct Contract {
  using Inputs = typename K::Inputs;
  using PerResult = typename K::PerResult;
  using Acc = typename Fold<K>::Acc;
  using Offsets = typename ReductionNest<K>::Offsets;

  static constexpr int threads = Threads;
  static constexpr int resident_blocks = sizeof(Acc) <= 4 && K::cheap ? abi::CONTRACT_RESIDENT_THREADS / threads : 1;
  static constexpr int Depth = abi::TILE_DEPTH;
  static constexpr int counter = operand_count<K>;
  // Threads lie 16 down by the rest across. Each takes M by N results, in quads this far apart.
  static constexpr int row_pace = 4 * 16, column_pace = 4 * threads / 16;
  static constexpr int M = 4 * Side / row_pace, N = 4 * Side / column_pace;
  static constexpr int quadrant = 64, Q = Side / quadrant;
  // Small tiles take the products with few rows or columns, and spend no time on those that are absent.
  static constexpr bool may_be_thin = Side == quadrant;
  static constexpr int band = 16;  // the rows of a warp, or its columns where it is turned
  static constexpr int depth_dim = 0, row_dim = 1, column_dim = 2;

  using Plan = abi::PanelsPlan<ReductionNest<K>>;

  template <class T, int>
  using PanelOf = Panel<T, Side, Depth, threads>;
  template <class T, int>
  using Fragment = Pack<T, 4>[N / 4];

  template <class F>
  static KS_FN void for_each_panel(F f) {
    int shared = 0;
    Inputs::for_each([&](auto input) KS_INLINE {
      if constexpr (decltype(input)::value >= First && decltype(input)::value < First + Count) {
        f(input, shared);
        shared += PanelOf<TypeOf<decltype(input)>, 0>::bytes;
      }
    });
  }

  static KS_FN int stage_bytes() {
    int bytes = 0;
    for_each_panel([&](auto input, int) KS_INLINE { bytes += PanelOf<TypeOf<decltype(input)>, 0>::bytes; });
    return bytes;
  }

  const Fold<K> fold;
  const Plan& plan;
  Offsets origin;     // of the tile's first result
  int rows, columns;  // that exist in this tile
  int row, column;    // of this thread's first result
  int column_step = column_pace;
  bool works = true;  // whether any of its warp's results exist
  typename Inputs::Values constants;

  KS_FN Contract(const typename K::Args& args, const Plan& plan) : fold{args}, plan(plan) {
    const u32 line = blockIdx.x / plan.contract.column_tiles, batch = line / plan.contract.row_tiles;
    const i64 first_row = i64(line - batch * plan.contract.row_tiles) * Side;
    const i64 first_column = i64(blockIdx.x - line * plan.contract.column_tiles) * Side;
    origin = plan.nest.locate(plan.share.reduced_rank, plan.nest.space.rank, batch);
    plan.nest.advance(origin, row_dim, first_row);
    plan.nest.advance(origin, column_dim, first_column);
    origin[counter] += plan.share.first_result;
    rows = int(least(i64(Side), extent(row_dim) - first_row));
    columns = int(least(i64(Side), extent(column_dim) - first_column));

    place_thread();
    constants = fold.read(origin);
  }

  KS_FN void place_thread() {
    // A warp covers 4 by 8 quads, so that its reads of either panel are one transaction.
    const int warp = threadIdx.x / warp_threads, lane = threadIdx.x % warp_threads;
    constexpr int warps_across = column_pace / 32;
    row = 4 * (warp / warps_across * 4 + lane / 2 % 4);
    column = 4 * (warp % warps_across * 8 + lane / 8 * 2 + lane % 2);
    if constexpr (may_be_thin) {
      if (divide_up(columns, band) < divide_up(rows, band)) {
        constexpr int lanes_across = band / N;
        row = 4 * (warp % warps_across * 8 + lane / lanes_across);
        column = warp / warps_across * band + 4 * (lane % lanes_across);
        column_step = 4 * lanes_across;
      }
      works = __any_sync(all_lanes, row < rows && column < columns);
    }
    row = pinned(row), column = pinned(column);
  }

  KS_FN i64 extent(int d) const { return plan.nest.space.dims[d].extent; }
  KS_FN i64 stride(int operand, int d) const { return plan.nest.strides[operand].step[d]; }

  KS_FN bool follows_columns(int input) const {
    return Count == 2 ? input != First : plan.contract.column_inputs >> input & 1;
  }

  KS_FN PanelSource source(int input, i64 offset) const {
    const bool across = follows_columns(input);
    return {fold.args.data[input] + offset, stride(input, across ? column_dim : row_dim),
            stride(input, depth_dim), across ? columns : rows,
            bool(plan.contract.depth_major >> input & 1), bool(plan.contract.packed >> input & 1)};
  }

  // Folds in layer `depth` of the panels at `stage`.
  KS_FN void take_layer(const char* stage, int depth, i64 index, Acc (&acc)[M * N]) const {
    typename Inputs::template Each<Fragment, 0> fragments;
    for_each_panel([&](auto input, int shared) KS_INLINE {
      using T = TypeOf<decltype(input)>;
      const T* first = reinterpret_cast<const T*>(stage + shared) + depth * PanelOf<T, 0>::pitch +
                       (follows_columns(input) ? column : row);
      KS_UNROLL for (int q = 0; q < N / 4; ++q) {
        if (follows_columns(input)) {
          fragments[input][q].load(first + q * column_step);
        } else if (q < M / 4) {
          fragments[input][q].load(first + q * row_pace);
        }
      }
    });
    KS_UNROLL for (int m = 0; m < M; ++m) {
      KS_UNROLL for (int turn = 0; turn < N; ++turn) {
        // To and fro, so that each step shares an operand with the last and reads one register fewer.
        const int n = m % 2 ? N - 1 - turn : turn;
        typename Inputs::Values values = constants;
        for_each_panel([&](auto input, int) KS_INLINE {
          values[input] = follows_columns(input) ? fragments[input][n / 4].get(n % 4)
                                                 : fragments[input][m / 4].get(m % 4);
        });
        const i64 result = origin[counter] +
                           least(row + m / 4 * row_pace + m % 4, rows - 1) * stride(counter, row_dim) +
                           least(column + n / 4 * column_step + n % 4, columns - 1) * stride(counter, column_dim);
        acc[m * N + n] = fold.reduce(acc[m * N + n], fold.map(values, {index, result, plan.share.count}));
      }
    }
  }

  // Folds in depths `begin..end` at one position of the other reduced dimensions.
  KS_FN void take_depths(const Offsets& offsets, i64 begin, i64 end, Acc (&acc)[M * N]) const {
    typename Inputs::template Each<PanelOf, 0> panels;
    for_each_panel([&](auto input, int) KS_INLINE { panels[input].start(source(input, offsets[input]), begin); });
    const auto index = [&](i64 depth) KS_INLINE { return offsets[counter] + depth * stride(counter, depth_dim); };

    // Each turn loads a stage while it folds in the one before.
    const int stages = int((end - begin) / Depth);
    int stage = 0;
    char* const memory = shared_place<char>(pinned(shared_word(dynamic_shared)));
    KS_ROLLED for (int turn = 0; turn <= stages; ++turn) {
      if (turn < stages) {
        for_each_panel([&](auto input, int) KS_INLINE {
          if (Count > 2 && fold.args.data[input] == nullptr) return panels[input].fill(constants[input]);
          panels[input].load(source(input, 0));
        });
      }
      if (turn > 0 && works) {
        const i64 depth = begin + i64(turn - 1) * Depth;
        // Wide or run-time-sided layers gain too little from unrolling to pay for the build time.
        constexpr int run = !K::cheap ? 1 : Count == 2 && sizeof(Acc) <= 4 ? Depth : 4;
        KS_ROLLED for (int first = 0; first < Depth; first += run) {
          KS_UNROLL for (int k = 0; k < run; ++k) take_layer(memory + stage, first + k, index(depth + first + k), acc);
        }
      }
      stage = stage_bytes() - stage;
      if (turn < stages) {
        for_each_panel([&](auto input, int shared) KS_INLINE {
          panels[input].store(plan.contract.depth_major >> input & 1, memory + stage + shared);
        });
      }
      __syncthreads();
    }

    const int layers = int(u64(end - begin) % Depth);
    if (layers == 0) return;
    for_each_panel([&](auto input, int shared) KS_INLINE {
      PanelOf<TypeOf<decltype(input)>, 0>::copy(
          source(input, 0), end - layers, layers, dynamic_shared + shared,
          [&](i64 offset) KS_INLINE { return read_input<K>(fold.args, input, offsets[input] + offset); });
    });
    __syncthreads();
    KS_ROLLED for (int k = 0; works && k < layers; ++k) take_layer(dynamic_shared, k, index(end - layers + k), acc);
    __syncthreads();
  }

  // Steps through an argument that `post` reads for each result. The planner merges no dimensions
  // across which that would be uneven.
  template <class T, int>
  struct Walk {
    const char* next;
    i64 step;
    bool is_value;

    template <class Tag>
    KS_FN void start(const typename K::Args& args, Tag argument, i64 result, i64 pace) {
      next = K::address(args, argument, result);
      step = K::address(args, argument, result + pace) - next;
      is_value = next == nullptr;
    }

    template <class Tag>
    KS_FN T take(const typename K::Args& args, Tag argument) {
      const T element = is_value ? K::value(args, argument) : *reinterpret_cast<const T*>(computed_once(next));
      next += step;
      return element;
    }
  };

  // Results leave through shared memory a quadrant at a time, so that stores are contiguous
  // whichever way the outputs lie, and `post` is not compiled for each result.
  KS_FN void write(const Acc (&acc)[M * N]) const {
    constexpr int pitch = quadrant + 1;
    Words<Acc>* const exchange = reinterpret_cast<Words<Acc>*>(dynamic_shared);
    const bool transposed = plan.contract.transposed_outputs;
    const int along = threadIdx.x % quadrant, first_line = threadIdx.x / quadrant;
    constexpr int pace = threads / quadrant;

    KS_ROLLED for (int part = 0; part < Q * Q; ++part) {
      KS_UNROLL for (int m = 0; m < M; ++m) {
        KS_UNROLL for (int n = 0; n < N; ++n) {
          if (m / 4 * Q + n / 4 * column_pace / quadrant != part) continue;
          const int across = may_be_thin ? n / 4 * column_step : n / 4 * column_pace % quadrant;
          exchange[(row + m % 4) * pitch + column + across + n % 4] = Words<Acc>::of(acc[m * N + n]);
        }
      }
      __syncthreads();
      const int m = transposed ? along : first_line, n = transposed ? first_line : along;
      const int tile_row = part / Q * quadrant + m, tile_column = part % Q * quadrant + n;
      Offsets offsets = origin;
      plan.nest.advance(offsets, row_dim, u32(tile_row));
      plan.nest.advance(offsets, column_dim, u32(tile_column));
      const int room = transposed ? columns - tile_column : rows - tile_row;
      const int lines = tile_row < rows && tile_column < columns ? least(room, quadrant - first_line) : 0;
      const Words<Acc>* from = exchange + m * pitch + n;
      Offsets step = {};
      plan.nest.advance(step, transposed ? column_dim : row_dim, u32(pace));
      typename PerResult::template Each<Walk, 0> walks;
      PerResult::for_each([&](auto argument) KS_INLINE { walks[argument].start(fold.args, argument, offsets[counter], step[counter]); });
      int line = 0;
      const auto write_lines = [&](auto count) KS_INLINE {
        KS_ROLLED for (; line + (count - 1) * pace < lines; line += count * pace) {
          Words<Acc> totals[decltype(count)::value];
          KS_UNROLL for (int u = 0; u < count; ++u, from += transposed ? pace : pace * pitch) totals[u] = *from;
          // No load can move above a store, so all come first.
          typename PerResult::Values given[decltype(count)::value];
          PerResult::for_each([&](auto argument) KS_INLINE {
            KS_UNROLL for (int u = 0; u < count; ++u) given[u][argument] = walks[argument].take(fold.args, argument);
          });
          KS_UNROLL for (int u = 0; u < count; ++u) {
            fold.write(totals[u].get(), {0, offsets[counter], plan.share.count}, offsets, given[u]);
            KS_UNROLL for (int j = 0; j <= counter; ++j) offsets[j] += step[j];
          }
        }
      };
      // Each turn waits for what it loads, so a bias and a residual get more lines at a time.
      constexpr bool loads_little = PerResult::count > 0 && PerResult::total_bytes <= 8;
      if constexpr (K::cheap) write_lines(Int<(loads_little ? 8 : 4)>{});
      write_lines(Int<1>{});
      __syncthreads();
    }
  }

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    if constexpr (packable<Inputs> && greatest(Inputs::largest_bytes(), int(sizeof(Acc))) <= MaxBytes) {
      const Contract self(args, plan);
      Acc acc[M * N];
      KS_UNROLL for (int v = 0; v < M * N; ++v) acc[v] = self.fold.identity();

      // A step is one stage's depth, at one position of the other reduced dimensions.
      const auto steps = Steps<i64>::of(plan.share);
      const i64 tiles = plan.contract.depth_tiles;
      KS_ROLLED for (u32 outer = u32(steps.begin) / u32(tiles); outer * tiles < steps.end; ++outer) {
        Offsets offsets = self.origin;
        offsets[counter] = plan.share.first_index;
        self.take_depths(plan.nest.locate(column_dim + 1, plan.share.reduced_rank, outer, offsets),
                         greatest(steps.begin - outer * tiles, 0ll) * Depth,
                         least((steps.end - outer * tiles) * Depth, self.extent(depth_dim)), acc);
      }
      const Team alone{1, threads, 0, threads, int(threadIdx.x)};
      if (combine_splits(self.fold, plan.share, alone, acc, []() KS_INLINE {})) self.write(acc);
    } else {
      refuse_plan();
    }
  }
};

template <class K>
using ContractSmall =
    Contract<K, abi::SMALL_TILE_SIDE, K::cheap ? abi::CHEAP_SMALL_TILE_THREADS : abi::CONTRACT_THREADS,
             0, K::Inputs::count, abi::MAX_SMALL_TILE_BYTES>;

template <class K, int First = 0>
using ContractLarge = Contract<K, abi::LARGE_TILE_SIDE, abi::CONTRACT_THREADS, First, 2, abi::MAX_LARGE_TILE_BYTES>;

template <class K>
using ContractLast = ContractLarge<K, K::Inputs::count - 2>;

}  // namespace ks::reduce
