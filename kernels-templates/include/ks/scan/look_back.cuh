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
    KS_UNROLL for (int w = 0; w < count; ++w) store(flagged + w, 1ull << 32 | words.word[w]);
  }

  // Starts copying `from`, unless this copy of it is already whole.
  KS_FN void poll(const Message* from) {
    if (arrived()) return;
    KS_UNROLL for (int w = 0; w < count; ++w) flagged[w] = load(from->flagged + w);
  }

  KS_FN bool arrived() const {
    u32 all = 1;
    KS_UNROLL for (int w = 0; w < count; ++w) all &= u32(flagged[w] >> 32);
    return all;
  }

  KS_FN T get() const {
    Words<T> words;
    KS_UNROLL for (int w = 0; w < count; ++w) words.word[w] = u32(flagged[w]);
    return words.get();
  }

 private:
  static KS_FN void store(u64* to, u64 word) {
#ifdef __CUDA_ARCH__
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(to), "l"(word) : "memory");
#else
    __atomic_store_n(to, word, __ATOMIC_RELAXED);
#endif
  }

  static KS_FN u64 load(const u64* from) {
#ifdef __CUDA_ARCH__
    u64 word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    return word;
#else
    return __atomic_load_n(from, __ATOMIC_RELAXED);
#endif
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
  const u64 row = plan.sides[abi::COLUMNS].extent.extent;
  Message<Acc>* const own = reinterpret_cast<Message<Acc>*>(plan.messages) + blockIdx.x * row + column;
  // Under load a trip to memory takes microseconds, so several levels are polled at once.
  constexpr int together = K::cheap && sizeof(Acc) <= 8 ? abi::SCAN_POLLED_LEVELS : 1;

  Acc carry = op.nothing();
  bool carried = false, sent = false;
  KS_ROLLED for (int base = 0; !sent || u64(tile) >> base != 0; base += together * plan.radix_log2) {
    int digits[together];
    const Message<Acc>* sources[together];
    Message<Acc> copies[together] = {};
    KS_UNROLL for (int level = 0; level < together; ++level) {
      const int shift = base + level * plan.radix_log2;
      digits[level] = u64(tile) >> shift & (radix - 1);
      const u32 last_of_subtree = (((u64(tile) >> shift) - digits[level] + sibling + 1) << shift) - 1;
      const bool wanted = active && sibling < digits[level];
      sources[level] = wanted ? own - (tile - last_of_subtree) * plan.axis_blocks * row : nullptr;
    }
    const auto poll_from = [&](int first) KS_INLINE {
      KS_UNROLL for (int level = first; level < together; ++level) {
        if (sources[level] != nullptr) copies[level].poll(sources[level]);
      }
    };

    KS_UNROLL for (int level = 0; level < together; ++level) {
      const int digit = digits[level];
      if (!sent && digit != radix - 1) {
        if (leads) own->send(carried ? op.reduce(carry, totals[column]) : totals[column]);
        sent = true;
      }
      if (digit == 0) continue;
      for (poll_from(level); __any_sync(~0u, sources[level] && !copies[level].arrived()); poll_from(level)) {
        __nanosleep(abi::SCAN_POLL_NANOSECONDS);
      }

      Acc subtrees = copies[level].get();
      KS_ROLLED for (int distance = 1; distance < digit; distance *= 2) {
        const Acc later = shuffle_down(subtrees, distance);
        if (active && sibling + distance < digit) subtrees = op.reduce(subtrees, later);
      }
      if (leads) carry = carried ? op.reduce(subtrees, carry) : subtrees;
      carried = true;
    }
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
