// What the kernels of one sort share.
#pragma once
#include <type_traits>

#include "ks/abi/sort.cuh"
#include "ks/abi/tuning/sort.cuh"
#include "ks/faults.cuh"

namespace ks::sort {

using abi::Control, abi::LongSegment, abi::RADIX;

// Maps the bits of a key, one to one, to an unsigned code that rises in the order asked for.
// src/sorts/key.rs describes its fields.
struct Coding {
  u64 negative_flip, flip, rotation, first_nan, minus_zero, plus_zero;
};

// Its fields are described in src/sorts/gpu/job.rs, and the build checks that the two agree.
struct Job {
  Coding coding;
  FaultSlot faults;
  i64 length, segments, row_length, work_per_block;
  const void *offsets, *keys, *values;
  void *sorted_keys, *sorted_values;
  u8 offset_bytes, value_bytes, positions_in_segment, pass;
  u32 tile_keys;
  u64 most_long_segments;
  Control* control;
  LongSegment* long_segments;
  u64* histograms;
  u32* tile_segments;
  u64* tile_states;
  void* key_buffers[2];
  void* value_buffers[2];
};

KS_FN i64 offset_of(const Job& job, i64 segment) {
  if (job.offset_bytes == 4) return __ldg(static_cast<const i32*>(job.offsets) + segment);
  if (job.offset_bytes == 8) return __ldg(static_cast<const i64*>(job.offsets) + segment);
  return segment * job.row_length;
}

KS_FN bool is_valid(const Job& job, i64 begin, i64 end) {
  return u64(begin) <= u64(end) && u64(end) <= u64(job.length);
}

// Reports whichever of an invalid segment's two offsets is wrong.
KS_FN void report_segment(const Job& job, i64 segment, i64 begin) {
  report(job.faults.sink(), abi::FAULT_OFFSETS, 0, segment + is_valid(job, begin, begin));
}

template <class T>
KS_FN void copy(void* target, i64 to, const void* source, i64 from) {
  static_cast<T*>(target)[to] = __ldg(static_cast<const T*>(source) + from);
}

// Writes the outputs' elements at `to`, for the key at `from`.
template <class Key>
KS_FN void move(const Job& job, i64 to, i64 from, i64 position) {
  if (job.sorted_keys) copy<Key>(job.sorted_keys, to, job.keys, from);
  if (!job.sorted_values) return;
  if (!job.values) {
    static_cast<i64*>(job.sorted_values)[to] = position;
  } else if (job.value_bytes == 4) {
    copy<u32>(job.sorted_values, to, job.values, from);
  } else {
    copy<u64>(job.sorted_values, to, job.values, from);
  }
}

// Stands in for the result after bad offsets, so that new outputs are never left unset. The calling
// thread is number `thread` of `threads`.
template <class Key>
KS_COLD void copy_unsorted(const Job& job, i64 thread, i64 threads) {
  KS_ROLLED
  for (i64 at = thread; at < job.length; at += threads) move<Key>(job, at, at, job.positions_in_segment ? 0 : at);
}

// Keys narrower than a register are widened as they are loaded.
template <class Key>
using Word = std::conditional_t<sizeof(Key) == 8, u64, u32>;

template <class Key>
KS_FN Word<Key> flip_if_negative(Key bits, const Coding& coding) {
  const Key negative = std::make_signed_t<Key>(bits) >> (8 * sizeof(Key) - 1);
  return bits ^ (negative & Key(coding.negative_flip));
}

template <class Key>
KS_FN Word<Key> encode(Key bits, const Coding& coding) {
  return Key((flip_if_negative(bits, coding) ^ Key(coding.flip)) - Key(coding.rotation));
}

template <class Key>
KS_FN Key decode(Word<Key> code, const Coding& coding) {
  return flip_if_negative(Key((code + Key(coding.rotation)) ^ Key(coding.flip)), coding);
}

// The one code that stands for all that tie with `code`.
template <class W>
KS_FN W canonical(W code, const Coding& coding) {
  const W number = code == W(coding.minus_zero) ? W(coding.plus_zero) : code;
  return code < W(coding.first_nan) ? number : ~W(0);
}

// Whether the code is a NaN's or minus zero's.
template <class W>
KS_FN bool may_tie(W code, const Coding& coding) {
  const bool is_float = W(coding.rotation) != 0;
  return is_float & ((code == W(coding.minus_zero)) | (code >= W(coding.first_nan)));
}

template <class W>
KS_FN u32 digit_of(W code, int digit) {
  if constexpr (sizeof(W) == 4) {
    return __byte_perm(code, 0, 0x4440 + digit);
  } else {
    return __byte_perm(u32(code), u32(code >> 32), digit) & (RADIX - 1);
  }
}

}  // namespace ks::sort
