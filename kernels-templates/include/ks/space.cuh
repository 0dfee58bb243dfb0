// Turns positions in a loop nest into coordinates and offsets, without dividing.
#pragma once
#include "ks/abi/call.cuh"
#include "ks/plan.cuh"

namespace ks {

KS_FN u32 quotient(u32 n, const abi::Divisor& by) {
  return (__umulhi(n, u32(by.magic)) + n) >> u32(by.shift);
}

KS_FN u64 quotient(u64 n, const abi::Divisor& by) {
  return (__umul64hi(n, by.magic) + n) >> u32(by.shift);
}

template <class Index, int U, class Visit>
KS_FN void decompose_as(const abi::Space& space, int from, int to, const i64 (&position)[U],
                        Visit visit) {
  Index rest[U];
  KS_UNROLL for (int u = 0; u < U; ++u) rest[u] = Index(position[u]);
  KS_ROLLED for (int d = from; d < to - 1; ++d) {
    KS_UNROLL for (int u = 0; u < U; ++u) {
      const Index outer = quotient(rest[u], space.dims[d]);
      visit(u, d, Index(rest[u] - outer * Index(space.dims[d].extent)));
      rest[u] = outer;
    }
  }
  if (from < to) {
    KS_UNROLL for (int u = 0; u < U; ++u) visit(u, to - 1, rest[u]);
  }
}

// Calls `visit(u, d, coordinate)` for each of `U` positions and each dimension in `from..to`.
template <bool MayBeWide = true, int U, class Visit>
KS_FN void decompose(const abi::Space& space, int from, int to, const i64 (&position)[U],
                     Visit visit) {
  if constexpr (MayBeWide) {
    if (space.wide) return decompose_as<u64>(space, from, to, position, visit);
  }
  decompose_as<u32>(space, from, to, position, visit);
}

// Finds positions in the loops of `N` operands. Schedules that count packs or tiles leave out the
// code for 64-bit positions, and the planner gives them none.
template <int N, bool MayBeWide = true>
struct Nest : Loops<N> {
  using Loops<N>::space, Loops<N>::strides, Loops<N>::width;

  // Where each operand stands, in bytes from its address.
  struct Offsets {
    i64 of[width];

    KS_FN i64& operator[](int j) { return of[j]; }
    KS_FN i64 operator[](int j) const { return of[j]; }
  };

  template <class Index>
  KS_FN void advance(Offsets& offsets, int d, Index coordinate) const {
    KS_UNROLL for (int j = 0; j < N; ++j) offsets[j] += i64(coordinate) * strides[j].step[d];
  }

  // Moves each of `offsets` to its position in dimensions `from..to`.
  template <int U>
  KS_FN void locate(int from, int to, const i64 (&position)[U], Offsets (&offsets)[U]) const {
    decompose<MayBeWide>(space, from, to, position,
              [&](int u, int d, auto coordinate) KS_INLINE { advance(offsets[u], d, coordinate); });
  }

  KS_FN Offsets locate(int from, int to, i64 position, Offsets origin = {}) const {
    const i64 positions[] = {position};
    Offsets offsets[] = {origin};
    locate(from, to, positions, offsets);
    return offsets[0];
  }
};

}  // namespace ks
