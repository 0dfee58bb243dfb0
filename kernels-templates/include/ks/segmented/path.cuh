// The path of a segmented reduction, for the GPU and the host. `abi::segmented` explains it.
//
// Offsets are checked as they are used, so nothing here may trust them. Whatever they hold, the
// stretches stay within the data, and together they visit every segment.
#pragma once
#include "ks/abi/segmented.cuh"
#include "ks/abi/space.cuh"
#include "ks/faults.cuh"
#include "ks/scan/semigroup.cuh"
#include "ks/words.cuh"

namespace ks::segmented {

// A point on the path: the segments that have ended, and the next element.
struct Point {
  i64 segment, element;
};

template <class Acc>
struct Seam : abi::SeamHead {
  Words<Acc> first, last;
};

template <class K>
struct Path {
  const typename K::Args& args;
  const abi::SegmentedPlan& plan;

  KS_FN i64 elements() const { return args.head.size; }
  KS_FN i64 segments() const { return args.head.results; }

  KS_FN const void* address(i64 k) const {
    return reinterpret_cast<const char*>(plan.offsets.data) + k * plan.offsets.step;
  }

  KS_FN i64 offset(i64 k) const {
    return plan.offsets.bytes == 8 ? *static_cast<const i64*>(address(k)) : *static_cast<const i32*>(address(k));
  }

  KS_FN i64 clamped_offset(i64 k) const { return least(greatest(offset(k), 0ll), elements()); }

  // Whether `segment` has ended by the start of `stretch`.
  KS_FN bool ended(i64 segment, i64 stretch) const {
    return clamped_offset(segment + 1) + (segment + 1) * plan.end_weight <= stretch * plan.stretch;
  }

  // The start of `stretch`, given the segments that have ended by then. A segment's last element
  // stays with its end, so that whoever finishes a segment has a part of it.
  KS_FN Point start(i64 stretch, i64 segment) const {
    const i64 begin = clamped_offset(segment), end = clamped_offset(least(segment + 1, segments()));
    return {segment, greatest(begin, least(stretch * plan.stretch - segment * plan.end_weight, end - 1))};
  }

  // The segment in `first..=last` that holds `element`.
  KS_FN i64 segment_of(i64 element, i64 first, i64 last) const {
    while (first < last) {
      const i64 middle = (first + last) / 2;
      if (offset(middle + 1) <= element) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  }

  KS_FN bool in_order(i64 begin, i64 end) const { return u64(begin) <= u64(end) && u64(end) <= u64(elements()); }

  KS_FN bool has_result(i64 begin, i64 end) const { return in_order(begin, end) && (K::has_identity || begin < end); }

  // Says why `segment`, which may be the one past the last, has no result.
  KS_FN void report(i64 segment) const {
    const i64 begin = offset(segment), end = offset(least(segment + 1, segments()));
    if (in_order(begin, end)) return ks::report(K::faults(args), abi::FAULT_EMPTY_SEGMENT, 0, segment);
    ks::report(K::faults(args), abi::FAULT_OFFSETS, 0, segment + in_order(begin, begin));
  }

  // Without segments, nothing else would look at the one offset.
  KS_FN bool lone_offset_is_bad() const { return segments() == 0 && !in_order(0, offset(0)); }

  // Stands in for a result that bad offsets may withhold, so that new outputs are never left unset.
  KS_FN void clear(const abi::Strides* strides, i64 segment) const {
    if (!args.head.fresh) return;
    K::Outputs::for_each([&](auto output) KS_INLINE {
      *output.at(args, segment * strides[output].step[0]) = zeroed<TypeOf<decltype(output)>>();
    });
  }

  KS_FN void write(const abi::Strides* strides, i64 segment, i64 length, const typename K::Accumulator& total) const {
    i64 offsets[operand_count<K>];
    K::Outputs::for_each([&](auto output) KS_INLINE { offsets[output] = segment * strides[output].step[0]; });
    Semigroup<K>{args}.write(total, {0, segment, length}, offsets);
  }
};

}  // namespace ks::segmented
