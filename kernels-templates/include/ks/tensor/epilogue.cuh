// What follows either main loop: a warp joins its sums with those of the other splits, and runs
// `post` on them. They pass through shared memory a patch at a time, so that stores are contiguous
// and `post` is compiled only a few times.
#pragma once
#include "ks/access.cuh"
#include "ks/tensor/hardware.cuh"
#include "ks/tensor/tile.cuh"

namespace ks::tensor {

// With `Unrolls`, a lane's part of a patch is straight code. That is faster, and slower to compile.
template <class K, class Acc, bool Unrolls>
struct Epilogue {
  static_assert(sizeof(typename K::Accumulator) == sizeof(Acc));
  using Outputs = typename K::Outputs;
  using PerResult = typename K::PerResult;
  using Offsets = typename ProductNest<K>::Offsets;

  static constexpr int counter = operand_count<K> + PerResult::count;
  static constexpr int patch_rows = abi::PATCH_ROWS, row_bytes = abi::PATCH_BYTES / patch_rows;
  static constexpr int patch_columns = row_bytes / sizeof(Acc);
  static constexpr int per_lane = patch_rows * patch_columns / warp_threads, per_chunk = 16 / sizeof(Acc);

  const typename K::Args& args;
  const abi::Share& share;
  const abi::TensorPlan& plan;
  const ProductNest<K>& nest;
  const u64* const addresses;
  const Tile& tile;
  char* const patch;  // this warp's own
  const int lane = threadIdx.x % warp_threads;

  // The chunks of a row are shuffled, so that no access has two lanes in one bank.
  KS_FN char* at(int row, int column) const {
    const int byte = column * sizeof(Acc);
    return patch + row * row_bytes + (byte ^ (row & 1) << 6 ^ (row & 2) << 4 ^ (byte & 128) >> 3);
  }

  // `sums` holds a lane's part of each 8 columns in turn, as the tensor cores leave it.
  KS_FN void deposit(const Acc* sums) const {
    const int own = at(lane / 4, lane % 4 * 2) - patch;
    KS_UNROLL for (int k = 0; k < per_lane; k += 2) {
      Pack<Acc, 2> pair;
      pair.put(0, sums[k]), pair.put(1, sums[k + 1]);
      // Split so that a lane has few addresses, and the rest is an immediate.
      const int byte = k / 4 * 8 * sizeof(Acc), shuffled = byte % 128 ^ (byte & 128) >> 3;
      pair.store(patch + (own ^ shuffled) + (byte & 128) + k % 4 * 4 * row_bytes);
    }
  }

  // Climbs the tree of the splits of patch `number`: each warp publishes its sums, and the last of
  // each group to arrive adds the group's, in order. Returns true in the one that reaches the root.
  KS_FN bool join_splits(u32 number, int rows) const {
    constexpr int chunks = abi::PATCH_BYTES / 16, each = chunks / warp_threads;
    using Chunk = Pack<Acc, per_chunk>;
    uint4* const mine = reinterpret_cast<uint4*>(patch) + lane;
    uint4* level = reinterpret_cast<uint4*>(share.partials) + u64(number) * plan.tree_nodes * chunks + lane;
    u32* counters = reinterpret_cast<u32*>(share.counters) + u64(number) * plan.tree_nodes;
    const auto exists = [&](int k) KS_INLINE { return k * patch_rows / each < rows; };

    KS_ROLLED for (u32 node = tile.split, nodes = plan.splits.extent; nodes > 1;) {
      KS_UNROLL for (int k = 0; k < each; ++k) {
        if (exists(k)) level[node * chunks + k * warp_threads] = mine[k * warp_threads];
      }
      const u32 first = node - node % abi::SPLIT_FAN_IN, members = least(u32(abi::SPLIT_FAN_IN), nodes - first);
      __syncwarp();
      const bool last = lane == 0 && increment_in_order(counters + first, members - 1) == members - 1;
      if (!__any_sync(all_lanes, last)) return false;
      __syncwarp();

      Acc sums[per_lane] = {};
      KS_ROLLED for (u32 other = first; other < first + members; ++other) {
        Chunk theirs[each] = {};
        KS_UNROLL for (int k = 0; k < each; ++k) {
          if (!exists(k)) continue;
          const uint4 words = __ldcg(level + other * chunks + k * warp_threads);
          theirs[k] = {{words.x, words.y, words.z, words.w}};
        }
        KS_UNROLL for (int v = 0; v < per_lane; ++v) sums[v] += theirs[v / per_chunk].get(v % per_chunk);
      }
      KS_UNROLL for (int k = 0; k < each; ++k) {
        Chunk chunk;
        KS_UNROLL for (int v = 0; v < per_chunk; ++v) chunk.put(v, sums[k * per_chunk + v]);
        chunk.store(mine + k * warp_threads);
      }
      level += nodes * chunks, counters += nodes;
      node /= abi::SPLIT_FAN_IN, nodes = divide_up(nodes, u32(abi::SPLIT_FAN_IN));
    }
    __syncwarp();
    return true;
  }

  // The axis of the results that dimension `dim` walks, forwards and whole; or -1.
  KS_FN int axis_of([[maybe_unused]] int dim) const {
    if constexpr (K::reads_coordinates) {
      const abi::LoopShape& results = args._ks_shape;
      i64 step = 1;
      KS_ROLLED for (int axis = results.rank - 1; axis >= 0; step *= results.shape[axis--]) {
        if (step == nest.strides[counter].step[dim] && u64(results.shape[axis]) == nest.space.dims[dim].extent) return axis;
      }
    }
    return -1;
  }

  // One result: where each operand has it, and its row and column in the whole product.
  struct Cursor {
    Offsets offsets;
    KnownCoordinates known;
  };

  KS_FN Cursor moved(Cursor cursor, int rows, int columns) const {
    nest.advance(cursor.offsets, row_dim, rows);
    nest.advance(cursor.offsets, column_dim, columns);
    cursor.known.along[0] += rows, cursor.known.along[1] += columns;
    return cursor;
  }

  KS_FN Place place(const Cursor& cursor) const {
    return {0, share.first_result + cursor.offsets[counter], share.count, cursor.known};
  }

  template <class Tag>
  KS_FN const TypeOf<Tag>* address(Tag argument, const Cursor& cursor) const {
    return computed_once(reinterpret_cast<const TypeOf<Tag>*>(addresses[argument] + cursor.offsets[argument]));
  }

  template <class Tag>
  KS_FN TypeOf<Tag> read(Tag argument, const Cursor& cursor) const {
    return addresses[argument] == 0 ? K::value(args, argument) : *address(argument, cursor);
  }

  static constexpr int V = abi::RESULT_PACK_BYTES / sizeof(Acc), packs_across = patch_columns / V;
  static constexpr int pack_pace = warp_threads / packs_across;

  // Reads a lane's next packs of each argument. Past the `rows` that are left, it repeats the first.
  template <class Given, int N>
  KS_FN void read_packs(const Cursor& cursor, int rows, Given (&given)[N]) const {
    const auto nth = [&](int k) KS_INLINE { return moved(cursor, k * pack_pace < rows ? k * pack_pace : 0, 0); };
    PerResult::for_each([&](auto argument) KS_INLINE {
      if (nest.strides[argument].step[column_dim] == 0) {
        KS_UNROLL for (int k = 0; k < N; ++k) given[k][argument].fill(read(argument, nth(k)));
      } else if (N > 1 && nest.strides[argument].step[row_dim] == 0) {
        given[0][argument].load(address(argument, cursor));
        KS_UNROLL for (int k = 1; k < N; ++k) given[k][argument] = given[0][argument];
      } else {
        KS_UNROLL for (int k = 0; k < N; ++k) given[k][argument].load(address(argument, nth(k)));
      }
    });
  }

  struct PackOfSums {
    Pack<Acc, per_chunk> chunks[V / per_chunk];
  };

  KS_FN PackOfSums sums_at(int row, int column) const {
    PackOfSums sums;
    KS_UNROLL for (int k = 0; k < V / per_chunk; ++k) sums.chunks[k].load(at(row, column + k * per_chunk));
    return sums;
  }

  template <class Given>
  KS_FN void write_pack(const Cursor& cursor, const PackOfSums& sums, const Given& given) const {
    Packs<Outputs, V> before, after;
    load_outputs<K, V>(args, cursor.offsets, before);
    KS_UNROLL for (int v = 0; v < V; ++v) {
      auto values = unpack<Outputs, V>(before, v);
      K::post(args, place(moved(cursor, 0, v)), sums.chunks[v / per_chunk].get(v % per_chunk), values,
              unpack<PerResult, V>(given, v));
      Outputs::for_each([&](auto output) KS_INLINE { after[output].put(v, values[output]); });
    }
    Outputs::for_each([&](auto output) KS_INLINE { after[output].store(output.at(args, cursor.offsets[output])); });
  }

  // Writes the whole packs of each row, and returns the columns that they cover. A warp has few others
  // to hide its waits behind, so where registers allow, a lane asks for all that it needs at once.
  KS_FN int write_packs(const Cursor& corner, int rows, int columns) const {
    constexpr int turns = patch_rows / pack_pace;
    constexpr int ahead = PerResult::total_bytes * V <= abi::MAX_QUEUED_PACK_BYTES ? turns : 1;
    constexpr bool is_unrolled = Unrolls && ahead > 1 && !K::reads_coordinates;
    if (is_unrolled && rows < patch_rows) return 0;
    const int column = lane % packs_across * V, covered = columns & -V;
    int row = lane / packs_across;
    if (row >= rows || column >= covered) return covered;
    Cursor cursor = moved(corner, row, column);
    Packs<PerResult, V> given[ahead];
    if constexpr (ahead > 1) read_packs(cursor, is_unrolled ? patch_rows : rows - row, given);

    if constexpr (is_unrolled) {
      PackOfSums sums[turns];
      KS_UNROLL for (int k = 0; k < turns; ++k) sums[k] = sums_at(row + k * pack_pace, column);
      KS_UNROLL for (int k = 0; k < turns; ++k, cursor = moved(cursor, pack_pace, 0)) write_pack(cursor, sums[k], given[k]);
    } else {
      KS_ROLLED for (; row < rows; row += pack_pace, cursor = moved(cursor, pack_pace, 0)) {
        if constexpr (ahead == 1) read_packs(cursor, 1, given);
        write_pack(cursor, sums_at(row, column), given[0]);
        KS_UNROLL for (int k = 1; k < ahead; ++k) given[k - 1] = given[k];
      }
    }
    return covered;
  }

  // Each lane goes down a column, a few rows at a time.
  KS_FN void write_elements(const Cursor& corner, int rows, int first_column, int columns) const {
    constexpr int batch = K::heavy ? 1 : K::costly_epilogue ? 4 : 8;
    KS_ROLLED for (int column = first_column + lane; column < columns; column += warp_threads) {
      Cursor cursor = moved(corner, 0, column);
      KS_ROLLED for (int row = 0; row < rows; row += batch) {
        Acc sums[batch];
        typename PerResult::Values given[batch];
        KS_UNROLL for (int b = 0; b < batch; ++b) {
          sums[b] = *reinterpret_cast<const Acc*>(batch % 4 == 0 ? at(b, column) + row * row_bytes : at(row + b, column));
          const Cursor existing = moved(cursor, row + b < rows ? b : 0, 0);
          PerResult::for_each([&](auto argument) KS_INLINE { given[b][argument] = read(argument, existing); });
        }
        KS_UNROLL for (int b = 0; b < batch; ++b, cursor = moved(cursor, 1, 0)) {
          if (row + b >= rows) continue;
          typename Outputs::Values values;
          Outputs::for_each([&](auto output) KS_INLINE { values[output] = read_output(args, output, cursor.offsets[output]); });
          K::post(args, place(cursor), sums[b], values, given[b]);
          Outputs::for_each([&](auto output) KS_INLINE { *output.at(args, cursor.offsets[output]) = values[output]; });
        }
      }
    }
  }

  // The tile's first result.
  KS_FN Cursor origin() const {
    Cursor cursor{tile.origin(share, nest), {nullptr, {axis_of(row_dim), axis_of(column_dim)}, {tile.first_row, tile.first_column}}};
    Outputs::for_each([&](auto output) KS_INLINE { compute_now(cursor.offsets[output]); });
    PerResult::for_each([&](auto argument) KS_INLINE { compute_now(cursor.offsets[argument]); });
    return cursor;
  }

  // Asks the caches for the arguments' contiguous rows, from `row` of the tile on and each `row_pitch`.
  KS_FN void prefetch(const Cursor& origin, int row, int row_pitch) const {
    PerResult::for_each([&](auto argument) KS_INLINE {
      constexpr int bytes = decltype(argument)::bytes, in_line = greatest(128 / bytes, 1);
      const abi::Strides& strides = nest.strides[argument];
      if (strides.step[column_dim] != bytes) return;
      if (strides.step[row_dim] == 0) {
        if (lane * in_line < tile.columns) prefetch_near(address(argument, moved(origin, 0, lane * in_line)));
        return;
      }
      KS_ROLLED for (int own = row + lane % patch_rows; own < tile.rows; own += row_pitch) {
        KS_ROLLED for (int column = lane / patch_rows * in_line; column < tile.columns; column += 2 * in_line) {
          prefetch_line(address(argument, moved(origin, own, column)));
        }
      }
    });
  }

  // Finishes a warp's patches. They start at `row` and `first_column` of the tile, and run across
  // `width` columns before they go on `row_pitch` further down.
  template <int N>
  KS_FN void finish(const Acc (&sums)[N], const Cursor& origin, int row, int first_column, int width, int row_pitch) const {
    const int end = least(first_column + width, tile.columns), across = width / patch_columns;
    if (first_column >= end) return;
    KS_ROLLED for (int first = 0; first < N / per_lane && row < tile.rows; first += across, row += row_pitch) {
      const int rows = least(patch_rows, tile.rows - row);
      Cursor corner = moved(origin, row, first_column);
      KS_ROLLED for (int k = first, column = first_column; column < end;
                     ++k, column += patch_columns, corner = moved(corner, 0, patch_columns)) {
        __syncwarp();
        // Registers have no addresses.
        KS_UNROLL for (int known = 0; known < N / per_lane; ++known) {
          if (known == k) deposit(sums + known * per_lane);
        }
        __syncwarp();
        if (u32(plan.splits.extent) > 1) {
          const u32 strip = tile.number * (abi::TENSOR_ROWS / patch_rows) + row / patch_rows;
          if (!join_splits(strip * (plan.width / patch_columns) + column / patch_columns, rows)) continue;
        }
        const int columns = least(patch_columns, end - column);
        int written = 0;
        if constexpr (packable<Outputs> && packable<PerResult> && !K::heavy) {
          if (share.packed_outputs) written = write_packs(corner, rows, columns);
        }
        if (written < columns) write_elements(corner, rows, written, columns);
      }
    }
  }
};

}  // namespace ks::tensor
