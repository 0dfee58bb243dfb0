// The threads that share a lane, and how they agree on a value.
#pragma once
#include "ks/block.cuh"
#include "ks/lane/body.cuh"

namespace ks::lane {

// A team is a power of two of neighbouring threads within a warp, or else the whole block. Teams
// never wait for one another unless they share a lane, so each may take its own branches.
template <int MessageWords>
struct Crew {
  int team_log;
  int part = 0, parts = 1, group = 1;
  // Of the crew's first team. The launch is cooperative, so every team is running.
  u64* messages = nullptr;
  // Count the exchanges in the block and in the crew. Each alternates between two buffers: no one
  // can be two exchanges ahead of another.
  u32 turn = 0, epoch = 0;

  KS_FN int threads() const { return 1 << team_log; }
  KS_FN int rank() const { return threadIdx.x & (threads() - 1); }

  KS_FN u32 warp_mask() const {
    if (threads() >= warp_threads) return all_lanes;
    return ((1u << threads()) - 1) << (threadIdx.x % warp_threads - rank());
  }

  // Gives every thread `op` over all their values, in the order of parts and ranks, and the same fault.
  template <class A, class Op, class Fault>
  KS_FN A all_reduce(A value, const A& identity, Op op, Fault& fault) {
    static_assert(Words<A>::count < MessageWords, "an accumulator is missing from `ks_accumulators`");
    KS_ROLLED for (int round = 0, apart = 1;; ++round) {
      value = team_reduce(value, op, fault);
      if (apart >= parts) return value;
      epoch += round == 0;
      const u32 beside = threads_in_step();
      const int members = round == 0 ? group : parts / group;
      const int first = round == 0 ? part - part % group : part % group;
      if (rank() == 0) post(message(part, round), value, fault);

      const int each = (members + threads() - 1) >> team_log;
      value = identity;
      KS_ROLLED for (int m = rank() * each; m < least(members, (rank() + 1) * each); ++m) {
        const A other = receive<A>(message(first + m * apart, round), fault);
        if (!fault) value = op(value, other);
      }
      __syncwarp(beside);
      apart = round == 0 ? group : parts;
    }
  }

  // A barrier, after which each thread sees what the others wrote, and has the same fault.
  template <class Fault>
  KS_FN void meet(Fault& fault) {
    if (parts == 1 && sizeof(Fault) < sizeof(int)) return threads() > warp_threads ? __syncthreads() : __syncwarp(warp_mask());
    if (parts > 1) __threadfence();
    __syncwarp(warp_mask());
    all_reduce(u8(0), u8(0), [](u8, u8) KS_INLINE { return u8(0); }, fault);
    __syncwarp(warp_mask());
    if (parts > 1) __threadfence();
  }

 private:
  template <class Fault>
  static constexpr bool can_fault = sizeof(Fault) == sizeof(int);

  // Both threads of each pair combine the same operands in the same order, so all get the same bits.
  template <class A, class Op, class Fault>
  static KS_FN A butterfly(A value, Op op, Fault& fault, u32 mask, int width) {
    KS_ROLLED for (int bit = 1; bit < width; bit *= 2) {
      const A other = map_words(value, [&](u32 word) KS_INLINE { return __shfl_xor_sync(mask, word, bit); });
      if constexpr (can_fault<Fault>) fault = greatest<int>(fault, __shfl_xor_sync(mask, fault, bit));
      const bool upper = threadIdx.x & bit;
      if (!fault) value = op(upper ? other : value, upper ? value : other);
    }
    return value;
  }

  // The threads that can rejoin after an exchange. Teams that have slept would otherwise each run
  // on alone. As none waits for one that is at another exchange, no waits form a cycle.
  KS_FN u32 threads_in_step() const {
#ifdef __CUDA_ARCH__
    return __match_any_sync(__activemask(), epoch);
#else
    return warp_mask();
#endif
  }

  // A shuffle whose mask is not a constant takes several times as long.
  KS_FN bool warp_is_together() const {
#ifdef __CUDA_ARCH__
    if (__activemask() == all_lanes) return true;
#endif
    return threads() >= warp_threads;
  }

  template <class A, class Op, class Fault>
  KS_FN A team_reduce(A value, Op op, Fault& fault) {
    if (team_log == 0) return value;
    if (!warp_is_together()) return butterfly(value, op, fault, warp_mask(), threads());
    value = butterfly(value, op, fault, all_lanes, least(threads(), warp_threads));
    if (threads() <= warp_threads) return value;

    u32* const buffer = reinterpret_cast<u32*>(dynamic_shared) + turn++ % 2 * (MessageWords * warp_threads);
    Words<A> words = Words<A>::of(value);
    if (threadIdx.x % warp_threads == 0) {
      u32* const own = buffer + threadIdx.x / warp_threads;
      KS_UNROLL for (int w = 0; w < words.count; ++w) own[w * warp_threads] = words.word[w];
      if constexpr (can_fault<Fault>) own[words.count * warp_threads] = fault;
    }
    __syncthreads();
    const int warps = u32(threads()) / warp_threads;
    const u32* const theirs = buffer + (threadIdx.x & (warps - 1));
    KS_UNROLL for (int w = 0; w < words.count; ++w) words.word[w] = theirs[w * warp_threads];
    if constexpr (can_fault<Fault>) fault = theirs[words.count * warp_threads];
    return butterfly(words.get(), op, fault, all_lanes, warps);
  }

  KS_FN u64* message(int of_part, int round) const {
    return messages + (of_part * abi::MESSAGES_PER_TEAM + round * 2 + epoch % 2) * MessageWords;
  }

  // Each word carries the epoch, so none needs a fence.
  template <class A, class Fault>
  KS_FN void post(u64* to, const A& value, Fault& fault) const {
    const Words<A> words = Words<A>::of(value);
    KS_UNROLL for (int w = 0; w < words.count; ++w) store_relaxed(to + w, u64(epoch) << 32 | words.word[w]);
    if constexpr (can_fault<Fault>) store_relaxed(to + words.count, u64(epoch) << 32 | u32(fault));
  }

  KS_FN u32 await(const u64* from) const {
    u64 word;
    while ((word = load_relaxed(from)) >> 32 != epoch) __nanosleep(20);
    return u32(word);
  }

  template <class A, class Fault>
  KS_FN A receive(const u64* from, Fault& fault) const {
    Words<A> words;
    KS_UNROLL for (int w = 0; w < words.count; ++w) words.word[w] = await(from + w);
    if constexpr (can_fault<Fault>) fault = greatest<int>(fault, await(from + words.count));
    return words.get();
  }
};

}  // namespace ks::lane
