// The scan of any layout, in one pass.
//
// A block maps its tile into shared memory in the order that suits the inputs, scans it there, and
// posts it in the order that suits the outputs. Only accumulators in shared memory wait for the
// look-back, so the tiles of other blocks keep the memory system busy meanwhile.
#pragma once
#include "ks/scan/look_back.cuh"
#include "ks/scan/tile.cuh"

namespace ks::scan {

// The rows of one column that a thread takes.
struct Chunk {
  int column, number, begin, end;

  template <class K>
  KS_FN Chunk(const Tile<K>& tile, int column, int number)
      : column(column),
        number(number),
        begin(number * tile.plan.scan.items),
        end(column < tile.extent[abi::COLUMNS] ? least(begin + tile.plan.scan.items, tile.rows()) : 0) {}

  KS_FN bool exists() const { return begin < end; }
};

template <class K>
struct Tiled {
  using Acc = typename K::Accumulator;
  using Plan = scan::Plan<K>;

  static constexpr int threads = abi::SCAN_THREADS;
  static constexpr int resident_blocks = residency<K>(abi::SCAN_RESIDENT_BLOCKS);
  static constexpr int ahead = abi::SCAN_SWEEP_WORDS;

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    const Tiled block{{args}, plan.scan, Tile<K>(plan)};
    block.tile.read(block.op);
    __syncthreads();
    if (plan.scan.chunks.extent > 1 || plan.scan.axis_tiles > 1) {
      block.fold_chunk();
      __syncthreads();
      block.scan_chunk_totals();
      __syncthreads();
    }
    if (plan.scan.axis_tiles > 1) {
      look_back(block.op, plan.scan, block.tile.number, block.tile.extent[abi::COLUMNS], block.column_values());
      __syncthreads();
    }
    block.scan_chunks();
    __syncthreads();
    block.tile.write(block.op);
    if (plan.scan.counter != 0) clear_messages<Acc>(plan.scan);
  }

  Semigroup<K> op;
  const abi::ScanPlan& plan;
  Tile<K> tile;

  // For each chunk: its total, and later the fold of the chunks before it.
  KS_FN Acc* chunk_values() const { return reinterpret_cast<Acc*>(dynamic_shared + plan.exchange); }
  KS_FN Acc& value_of(const Chunk& chunk) const {
    return chunk_values()[chunk.column * plan.chunks.extent + chunk.number];
  }

  // For each column: its total, and later the fold of the tiles before this one.
  KS_FN Acc* column_values() const { return chunk_values() + blockDim.x; }

  KS_FN Acc* slot(const Chunk& chunk, int row) const { return tile.slots() + row * plan.pitch.extent + chunk.column; }

  // How many rows of its panel come before `row`.
  KS_FN int depth(u32 row) const { return take(row, plan.sides[abi::ROWS].extent); }

  // Neighbours take neighbouring columns, and chunks are an odd number of rows: no bank conflicts.
  KS_FN Chunk interleaved(u32 number) const {
    const int column = take(number, plan.sides[abi::COLUMNS].extent);
    return Chunk(tile, column, number);
  }

  // Folds the part of the chunk that belongs to its last line.
  KS_FN void fold_chunk() const {
    const Chunk chunk = interleaved(threadIdx.x);
    if (!chunk.exists()) return;
    const int later = least(depth(chunk.end - 1), chunk.end - 1 - chunk.begin);
    Acc total = *slot(chunk, chunk.end - 1 - later);
    sweep<K, false, ahead>(slot(chunk, chunk.end - later), plan.pitch.extent, later,
                           [&](const Acc& value) KS_INLINE { total = op.reduce(total, value); });
    value_of(chunk) = total;
  }

  KS_FN void scan_chunk_totals() const {
    u32 column = threadIdx.x;
    const int number = take(column, plan.chunks);
    const Chunk chunk(tile, column, number);
    const bool exists = chunk.exists(), follows = exists && number > 0;
    const bool head = !exists || depth(chunk.end - 1) < chunk.end - chunk.begin;
    const Acc total = exists ? value_of(chunk) : op.nothing();
    const Acc earlier = fold_earlier(op, total, head, follows);
    if (follows) value_of(chunk) = earlier;
    if (plan.axis_tiles > 1 && exists && chunk.end == tile.rows()) {
      column_values()[column] = follows ? op.reduce(earlier, total) : total;
    }
  }

  // Lines that fit a chunk can outnumber the threads.
  KS_FN void scan_chunks() const {
    const int count = plan.chunks.extent * plan.sides[abi::COLUMNS].extent.extent;
    KS_ROLLED for (int number = threadIdx.x; number < count; number += blockDim.x) {
      const Chunk chunk = interleaved(number);
      if (chunk.exists()) scan_chunk(chunk);
    }
  }

  KS_FN void scan_chunk(const Chunk& chunk) const {
    const int length = plan.sides[abi::ROWS].extent.extent, done = depth(chunk.begin);
    Acc running = done > 0 ? value_of(chunk) : op.empty();
    if (tile.number > 0) {
      const Acc& carry = column_values()[chunk.column];
      running = done > 0 ? op.reduce(carry, running) : carry;
    }
    const auto advance = [&](Acc& value, bool head) KS_INLINE {
      const Acc before = head ? op.empty() : running;
      running = head ? value : op.reduce(running, value);
      value = plan.exclusive ? before : running;
    };
    advance(*slot(chunk, chunk.begin), done == 0 && tile.number == 0);

    Acc* const rest = slot(chunk, chunk.begin + 1);
    const int count = chunk.end - chunk.begin - 1;
    if (K::cheap && tile.extent[abi::PANELS] == 1) {
      return sweep<K, true, ahead>(rest, plan.pitch.extent, count,
                                   [&](Acc& value) KS_INLINE { advance(value, false); });
    }
    int until_head = length - done - 1;
    sweep<K, true, ahead / 2>(rest, plan.pitch.extent, count, [&](Acc& value) KS_INLINE {
      advance(value, until_head == 0);
      until_head = (until_head == 0 ? length : until_head) - 1;
    });
  }
};

}  // namespace ks::scan
