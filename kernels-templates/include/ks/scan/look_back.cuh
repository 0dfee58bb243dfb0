// Gives each tile the fold of the tiles before it, in one pass and with the same bits on every run.
//
// The tiles of a line form a Fenwick tree with a fan-in of `radix`. Write a tile's number in that
// base. A digit `d` at level `l` stands for `d` earlier subtrees of `radix^l` tiles, and the last
// tile of each sends its total. A total depends on elements alone, never on a prefix, so no chain of
// waits grows with the line, and which values are combined never depends on timing.
//
// A block waits only for blocks with lower indices, which the hardware starts first.
#pragma once
#include "ks/abi/scan.cuh"
#include "ks/scan/block_scan.cuh"

namespace ks::scan {

// A value in flight between blocks. Each word travels with its own flag, in one atomic access, so
// that neither side needs a fence.
template <class T>
struct Message {
  static constexpr int count = Words<T>::count;

  u64 flagged[count];

  KS_FN void send(const T& value) {
    const Words<T> words = Words<T>::of(value);
    KS_UNROLL for (int w = 0; w < count; ++w) store_relaxed(flagged + w, 1ull << 32 | words.word[w]);
  }

  KS_FN T receive() const {
    Words<T> words;
    while (true) {
      u32 arrived = 1;
      KS_UNROLL for (int w = 0; w < count; ++w) {
        const u64 both = load_relaxed(flagged + w);
        words.word[w] = u32(both), arrived &= u32(both >> 32);
      }
      if (arrived) return words.get();
      __nanosleep(abi::SCAN_POLL_NANOSECONDS);
    }
  }
};

// Replaces each column's total in `totals` by the fold of that column in the earlier tiles, if there
// are any. `radix` neighbouring lanes serve a column.
template <class K, class Acc>
KS_FN void look_back(const Semigroup<K>& op, const abi::ScanPlan& plan, u32 tile, int columns, Acc* totals) {
  const int radix = 1 << plan.radix_log2;
  if (int(threadIdx.x / warp_threads * warp_threads) >= columns * radix) return;
  const int column = threadIdx.x >> plan.radix_log2, sibling = threadIdx.x & (radix - 1);
  const bool active = column < columns, leads = active && sibling == 0;
  const auto message = [&](u32 tiles_back) KS_INLINE -> Message<Acc>& {
    const u64 block = blockIdx.x - tiles_back * plan.axis_blocks;
    return reinterpret_cast<Message<Acc>*>(plan.messages)[block * plan.sides[abi::COLUMNS].extent.extent + column];
  };

  Acc carry = op.nothing();
  bool carried = false, sent = false;
  KS_ROLLED for (int shift = 0; !sent || u64(tile) >> shift != 0; shift += plan.radix_log2) {
    const int digit = u64(tile) >> shift & (radix - 1);
    if (!sent && digit != radix - 1) {
      if (leads) message(0).send(carried ? op.reduce(carry, totals[column]) : totals[column]);
      sent = true;
    }
    if (digit == 0) continue;

    Acc subtrees = op.nothing();
    const u32 within = tile & ((1u << shift) - 1);
    if (active && sibling < digit) subtrees = message(within + ((digit - 1 - sibling) << shift) + 1).receive();
    KS_ROLLED for (int distance = 1; distance < digit; distance *= 2) {
      const Acc later = shuffle_down(subtrees, distance);
      if (active && sibling + distance < digit) subtrees = op.reduce(subtrees, later);
    }
    if (leads) carry = carried ? op.reduce(subtrees, carry) : subtrees;
    carried = true;
  }
  if (leads) totals[column] = carry;
}

// The last block to finish leaves the messages as it found them, which saves small calls a launch.
template <class Acc>
KS_FN void clear_messages(const abi::ScanPlan& plan) {
  if (!arrive_last(reinterpret_cast<u32*>(plan.counter), gridDim.x)) return;
  const u32 words = gridDim.x * plan.sides[abi::COLUMNS].extent.extent * Message<Acc>::count;
  KS_ROLLED for (u32 w = threadIdx.x; w < words; w += blockDim.x) reinterpret_cast<u64*>(plan.messages)[w] = 0;
}

}  // namespace ks::scan
