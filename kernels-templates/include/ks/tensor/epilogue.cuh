// What follows either main loop: a warp joins its sums with those of the other splits, and runs
// `post` on them. They pass through shared memory a patch at a time, so that stores are contiguous
// and `post` is compiled only a few times.
#pragma once
#include "ks/access.cuh"
#include "ks/block.cuh"
#include "ks/tensor/tile.cuh"

namespace ks::tensor {

template <class K, class Acc>
struct Epilogue {
  static_assert(sizeof(typename K::Accumulator) == sizeof(Acc));
  using Outputs = typename K::Outputs;
  using Offsets = typename ProductNest<K>::Offsets;

  static constexpr int counter = operand_count<K>;
  static constexpr int patch_rows = abi::PATCH_ROWS, row_bytes = abi::PATCH_BYTES / patch_rows;
  static constexpr int patch_columns = row_bytes / sizeof(Acc);
  static constexpr int per_lane = patch_rows * patch_columns / warp_threads, per_chunk = 16 / sizeof(Acc);

  const typename K::Args& args;
  const abi::Share& share;
  const abi::TensorPlan& plan;
  const ProductNest<K>& nest;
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
    KS_UNROLL for (int k = 0; k < per_lane; k += 2) {
      Pack<Acc, 2> pair;
      pair.put(0, sums[k]), pair.put(1, sums[k + 1]);
      pair.store(at(lane / 4 + k % 4 * 4, k / 4 * 8 + lane % 4 * 2));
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

    KS_ROLLED for (u32 node = tile.split, nodes = plan.splits; nodes > 1;) {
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

  KS_FN Place place(i64 result) const { return {0, share.first_result + result, share.count}; }

  // Writes the whole packs of each row, and returns the columns that they cover.
  KS_FN int write_packs(Offsets offsets, int rows, int columns) const {
    constexpr int V = abi::RESULT_PACK_BYTES / sizeof(Acc), across = patch_columns / V;
    constexpr int pace = warp_threads / across;
    const int column = lane % across * V;
    nest.advance(offsets, row_dim, lane / across);
    nest.advance(offsets, column_dim, column);
    if (column + V > columns) rows = 0;
    KS_ROLLED for (int row = lane / across; row < rows; row += pace, nest.advance(offsets, row_dim, pace)) {
      Pack<Acc, per_chunk> sums[V / per_chunk];
      KS_UNROLL for (int k = 0; k < V / per_chunk; ++k) sums[k].load(at(row, column + k * per_chunk));
      Packs<Outputs, V> before, after;
      load_outputs<K, V>(args, offsets, before);
      KS_UNROLL for (int v = 0; v < V; ++v) {
        auto values = unpack<Outputs, V>(before, v);
        K::post(args, place(offsets[counter] + v * nest.strides[counter].step[column_dim]),
                sums[v / per_chunk].get(v % per_chunk), values);
        Outputs::for_each([&](auto output) KS_INLINE { after[output].put(v, values[output]); });
      }
      Outputs::for_each([&](auto output) KS_INLINE { after[output].store(output.at(args, offsets[output])); });
    }
    return columns - columns % V;
  }

  KS_FN void write_elements(const Offsets& corner, int rows, int first_column, int columns) const {
    constexpr int batch = K::cheap ? 4 : 1;
    // Where columns are few, a warp takes several rows at once.
    const int across = columns - first_column <= 8 ? 8 : warp_threads, pace = warp_threads / across;
    const int first_row = across == 8 ? lane / 8 : 0;
    KS_ROLLED for (int column = first_column + (lane & (across - 1)); column < columns; column += across) {
      Offsets offsets = corner;
      nest.advance(offsets, row_dim, first_row);
      nest.advance(offsets, column_dim, column);
      KS_ROLLED for (int row = first_row; row < rows; row += batch * pace) {
        Acc sums[batch];
        KS_UNROLL for (int b = 0; b < batch; ++b) sums[b] = *reinterpret_cast<const Acc*>(at(row + b * pace, column));
        KS_UNROLL for (int b = 0; b < batch; ++b, nest.advance(offsets, row_dim, pace)) {
          if (row + b * pace >= rows) continue;
          typename Outputs::Values values;
          Outputs::for_each([&](auto output) KS_INLINE { values[output] = read_output(args, output, offsets[output]); });
          K::post(args, place(offsets[counter]), sums[b], values);
          Outputs::for_each([&](auto output) KS_INLINE { *output.at(args, offsets[output]) = values[output]; });
        }
      }
    }
  }

  // Finishes a warp's patches, which start at `row` and `column` of the tile and lie side by side
  // if `Across`, and else one below another.
  template <bool Across, int N>
  KS_FN void finish(const Acc (&sums)[N], int row, int column) const {
    const Offsets origin = tile.origin(share, nest);
    KS_ROLLED for (int k = 0; k < N / per_lane && row < tile.rows && column < tile.columns;
                   ++k, Across ? column += patch_columns : row += patch_rows) {
      __syncwarp();
      // Registers have no addresses.
      KS_UNROLL for (int known = 0; known < N / per_lane; ++known) {
        if (known == k) deposit(sums + known * per_lane);
      }
      __syncwarp();
      const int rows = least(patch_rows, tile.rows - row), columns = least(patch_columns, tile.columns - column);
      if (plan.splits > 1) {
        const u32 strip = tile.number * (abi::TENSOR_ROWS / patch_rows) + row / patch_rows;
        if (!join_splits(strip * (plan.width / patch_columns) + column / patch_columns, rows)) continue;
      }
      Offsets corner = origin;
      nest.advance(corner, row_dim, row);
      nest.advance(corner, column_dim, column);
      int written = 0;
      if constexpr (packable<Outputs> && !K::heavy) {
        if (share.packed_outputs) written = write_packs(corner, rows, columns);
      }
      write_elements(corner, rows, written, columns);
    }
  }
};

}  // namespace ks::tensor
