// The warp and block collectives that the sorts need.
#pragma once
#include "ks/base.cuh"

namespace ks::sort {

constexpr int WARP = 32;
constexpr u32 ALL_LANES = ~0u;

template <class T>
KS_FN T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KS_FN T greater(T a, T b) {
  return b < a ? a : b;
}

// Has a global address computed once, here. The compiler would redo the sum for each access.
template <class T>
KS_FN T* computed_once(T* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

// A value that the lanes share anyway, shown to be so: branches on it then need no reconverging.
KS_FN int uniform(int x) { return __shfl_sync(ALL_LANES, x, 0); }

// The sum of `x` over this thread and those before it, among the first `Warps` warps. The whole
// block calls it, and passes a barrier before it uses `warp_sums` again.
template <int Warps, class T>
KS_FN T inclusive_sum(T x, T (&warp_sums)[Warps]) {
  const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
  KS_UNROLL
  for (int step = 1; step < WARP; step *= 2) {
    const T before = __shfl_up_sync(ALL_LANES, x, step);
    if (lane >= step) x += before;
  }
  if (lane == WARP - 1 && warp < Warps) warp_sums[warp] = x;
  __syncthreads();
  KS_UNROLL
  for (int w = 0; w < Warps - 1; ++w) x += w < warp ? warp_sums[w] : 0;
  return x;
}

// The lanes whose `byte` equals this lane's. The match instruction takes a step for each distinct
// value, so eight votes are faster. `ones` is ~0, from where the compiler cannot see it: the
// complements then go to the multipliers, and leave the busy integer units to the votes.
KS_FN u32 lanes_with_same(u32 byte, u32 ones) {
#ifdef __CUDA_ARCH__
  u32 agree[8];
  KS_UNROLL
  for (int bit = 0; bit < 8; ++bit) {
    asm volatile(
        "{ .reg .pred set; .reg .b32 masked;\n"
        "  and.b32 masked, %1, %2;\n"
        "  setp.ne.u32 set, masked, 0;\n"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
        "  @!set mad.lo.s32 %0, %0, %3, %3; }"
        : "=&r"(agree[bit])
        : "r"(byte), "r"(1u << bit), "r"(ones));
  }
  u32 same = agree[0];
  KS_UNROLL
  for (int bit = 1; bit < 7; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(same) : "r"(agree[bit]), "r"(agree[bit + 1]));
  }
  return same & agree[7];
#else
  return __match_any_sync(ALL_LANES, byte) & ones;
#endif
}

// The first index in [0, end) at which `reached` holds, or `end`. A whole warp calls it. It ends,
// within the range, even if `reached` is not monotonic.
template <class Reached>
KS_FN i64 warp_search(i64 end, Reached reached) {
  const int lane = threadIdx.x % WARP;
  i64 begin = 0;
  while (begin < end) {
    const i64 step = (end - begin + WARP - 1) / WARP, probe = begin + (lane + 1) * step - 1;
    const u32 votes = __ballot_sync(ALL_LANES, probe >= end || reached(probe));
    if (votes == 0) return end;
    begin += (__ffs(votes) - 1) * step;
    end = lesser(end, begin + step - 1);
  }
  return end;
}

}  // namespace ks::sort
