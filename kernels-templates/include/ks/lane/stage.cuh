// Moves a tile between global memory, in any layout, and rows in shared memory.
#pragma once
#include "ks/abi/lane.cuh"
#include "ks/abi/space.cuh"
#include "ks/block.cuh"

namespace ks::lane {

// The same value, but what follows from it cannot be computed ahead of the loop that this stands in.
// The set-up of every copy would otherwise be, and crowd the body out of its registers.
KS_FN int afresh(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// One direction of a copy: the thread's first index and its step, and the strides on either side.
struct Direction {
  int index, step, count;
  i64 global;
  int shared;
};

template <int Bytes> struct Unit;
template <> struct Unit<1> { u8 word; };
template <> struct Unit<2> { u16 word; };
template <> struct Unit<4> { u32 word; };
template <> struct Unit<8> { u64 word; };
template <> struct Unit<16> { uint4 word; };

// `copy_async` of 4 or 8 bytes.
template <int Bytes>
KS_FN void copy_small_async(char* shared, const char* global) {
#ifdef __CUDA_ARCH__
#define KS_COPY(bytes, bits)                                                                                   \
  asm volatile(KS_PTX_SINCE(80, "cp.async.ca.shared.global [%0], [%1], " bytes ";",                            \
                            "{ .reg .b" bits " a; ld.global.b" bits " a, [%1]; st.shared.b" bits " [%0], a; }") \
               : : "r"(u32(__cvta_generic_to_shared(shared))), "l"(__cvta_generic_to_global(global)) : "memory")
  if constexpr (Bytes == 4) KS_COPY("4", "32");
  else KS_COPY("8", "64");
#undef KS_COPY
#else
  *reinterpret_cast<Unit<Bytes>*>(shared) = *reinterpret_cast<const Unit<Bytes>*>(global);
#endif
}

template <bool In, int Bytes>
KS_FN void move_units(char* global, int shared, const Direction& outer, const Direction& inner) {
  constexpr int U = In && Bytes < 4 ? 16 : 4;
  const i64 global_step = inner.step * inner.global;
  const int shared_step = inner.step * inner.shared;
  KS_ROLLED for (int o = outer.index; o < outer.count; o += outer.step) {
    char* far = computed_once(global + o * outer.global + inner.index * inner.global);
    char* near = dynamic_shared + (shared + o * outer.shared + inner.index * inner.shared);
    KS_ROLLED for (int left = inner.count - inner.index; left > 0; left -= U * inner.step) {
      [[maybe_unused]] Unit<Bytes> units[U];
      KS_UNROLL for (int u = 0; u < U; ++u) {
        if (u * inner.step >= left) continue;
        if constexpr (In && Bytes == 16) copy_async(near + u * shared_step, far + u * global_step);
        else if constexpr (In && Bytes >= 4) copy_small_async<Bytes>(near + u * shared_step, far + u * global_step);
        else units[u] = *reinterpret_cast<const Unit<Bytes>*>(In ? far + u * global_step : near + u * shared_step);
      }
      if constexpr (!In || Bytes < 4) {
        KS_UNROLL for (int u = 0; u < U; ++u) {
          if (u * inner.step < left) *reinterpret_cast<Unit<Bytes>*>(In ? near + u * shared_step : far + u * global_step) = units[u];
        }
      }
      far += U * global_step, near += U * shared_step;
    }
  }
}

// A team's copy of its own contiguous row, which starts as far into a chunk of shared memory as it
// does into one of global memory.
template <int Bytes, bool StartsAnywhere>
KS_FN void fetch_row(const char* global, int shared, int count, int rank, int threads) {
  constexpr int chunk = abi::WIDE_BYTES, U = 4;
  count = afresh(count), rank = afresh(rank), threads = afresh(threads);
  const int phase = StartsAnywhere ? u64(global) % chunk : 0, bytes = count * Bytes, pitch = threads * chunk;
  const int head = least(-phase & (chunk - 1), bytes), tail = (bytes - head) % chunk, end = bytes - tail;
  char* const row = dynamic_shared + (shared + phase);
  KS_ROLLED for (int at = head + rank * chunk; at < end; at += U * pitch) {
    KS_UNROLL for (int u = 0; u < U; ++u) {
      if (at + u * pitch < end) copy_async(row + (at + u * pitch), global + u32(at + u * pitch));
    }
  }
  KS_ROLLED for (int edge = rank * Bytes; edge < head + tail; edge += threads * Bytes) {
    const int at = edge < head ? edge : edge - head + end;
    *reinterpret_cast<Unit<Bytes>*>(row + at) = *reinterpret_cast<const Unit<Bytes>*>(global + at);
  }
}

// Copies `count` elements of each of `lanes` lanes, in the widest units that their addresses allow,
// with neighbouring threads on whichever of lanes and elements are closer in global memory. The
// whole block calls it; `await_copies` completes a copy inwards.
template <bool In, int Bytes>
KS_FN void move_tile(char* global, const abi::LaneOperand& operand, int lanes, int count) {
  count = afresh(count);
  const int thread = afresh(threadIdx.x);
  Direction along{0, 0, count, operand.step, Bytes}, across{0, 0, operand.pitch ? lanes : 1, operand.lane_step, operand.pitch};
  int unit = Bytes;
  if (operand.step == Bytes) {
    if (across.global == count * Bytes && across.shared == count * Bytes) along.count *= across.count, across.count = 1;
    const u32 bits = u32(u64(global)) | along.count * Bytes | (across.count > 1 ? u32(across.global) | across.shared : 0) | 16;
    unit = bits & -bits;
    along = {0, 0, along.count * Bytes >> (31 - __clz(unit)), unit, unit};
  }
  const auto size = [](i64 stride) KS_INLINE { return stride < 0 ? -stride : stride; };
  const bool transposes = across.count > 1 && size(across.global) < size(along.global);
  Direction fast = transposes ? across : along, slow = transposes ? along : across;

  // A warp spans the fast direction, unless that is short. More warps do where the slow one is.
  const int threads_log = 31 - __clz(blockDim.x);
  const int width_log = least(32 - __clz(greatest(fast.count, 1) - 1), greatest(5, threads_log - (__ffs(slow.count) - 1)));
  const int fast_log = least(width_log, threads_log);
  fast.index = thread & ((1 << fast_log) - 1), fast.step = 1 << fast_log;
  slow.index = thread >> fast_log, slow.step = blockDim.x >> fast_log;
  const bool fast_is_longer = fast.count >> fast_log >= slow.count >> (threads_log - fast_log);
  const Direction outer = fast_is_longer ? slow : fast, inner = fast_is_longer ? fast : slow;

  if (unit == 16) return move_units<In, 16>(global, operand.offset, outer, inner);
  if constexpr (Bytes <= 8) if (unit == 8) return move_units<In, 8>(global, operand.offset, outer, inner);
  if constexpr (Bytes <= 4) if (unit == 4) return move_units<In, 4>(global, operand.offset, outer, inner);
  if constexpr (Bytes <= 2) if (unit == 2) return move_units<In, 2>(global, operand.offset, outer, inner);
  if constexpr (Bytes == 1) move_units<In, 1>(global, operand.offset, outer, inner);
}

}  // namespace ks::lane
