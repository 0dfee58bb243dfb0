// The segmented reduction on the host. Stretches do not depend on the number of threads.
#pragma once
#include "ks/abi/plan/segmented.cuh"
#include "ks/host/cascade.cuh"
#include "ks/host/gather.cuh"
#include "ks/segmented/path.cuh"

namespace ks::host {

template <class K>
struct Segmented {
  using Acc = typename K::Accumulator;
  using Point = ks::segmented::Point;
  using Seam = ks::segmented::Seam<Acc>;

  using Plan = abi::StretchesPlan<Loops<operand_count<K>>>;

  static constexpr int window = window_elements(K::Inputs::total_bytes);

  Semigroup<K> op;
  ks::segmented::Path<K> path;
  const Loops<operand_count<K>>& nest;

  KS_FN Seam* seams() const { return reinterpret_cast<Seam*>(path.plan.seams); }

  __attribute__((noinline)) Point find_start(i64 stretch) const {
    i64 low = 0, high = path.segments();
    while (low < high) {
      const i64 middle = (low + high) / 2;
      if (path.ended(middle, stretch)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return path.start(stretch, low);
  }

  void reduce_stretch(i64 stretch) const {
    const Point from = find_start(stretch), to = find_start(stretch + 1);
    const Dims dims{nest.space, 0, nest.space.rank};
    InputWindows<K, window> windows(op.args, path.elements());
    i64 window_begin = 0, window_end = 0;
    Cascade<K> parts(op);
    Seam seam = {};
    seam.segment = from.segment;
    bool faulty = false;
    if (stretch == 0 && path.lone_offset_is_bad()) path.report(0);

    for (i64 segment = from.segment; segment <= to.segment && segment < path.segments(); ++segment) {
      const i64 begin = path.offset(segment), end = path.offset(segment + 1);
      if (!path.has_result(begin, end)) {
        if (!faulty) path.report(segment);
        faulty = true;
        if (segment < to.segment) path.clear(nest.strides, segment);
        continue;
      }

      // Elements never go backwards, which bounds the work even where the offsets do.
      i64 at = greatest(greatest(begin, from.element), window_begin);
      const i64 stop = least(end, to.element);
      const bool has_elements = at < stop;
      Acc total = op.empty();
      for (parts.clear(); at < stop;) {
        if (at >= window_end) {
          const int count = dims.stretch(at, to.element, window);
          windows.open(op.args, dims, nest.strides, [](auto) { return 0; }, at, count);
          window_begin = at, window_end = at + count;
        }
        const auto inputs = windows.view();
        const auto mapped = [&](i64 k) KS_INLINE {
          return op.map(inputs[int(k - window_begin)], {k - begin, segment, 0});
        };
        const i64 part_end = least(stop, window_end);
        for (total = mapped(at++); at < part_end; ++at) total = op.reduce(total, mapped(at));
        if (at < stop) parts.push(total);
      }
      total = parts.then(total);

      if (segment == to.segment) {
        seam.has_elements = has_elements, seam.passes_through = has_elements && begin < from.element;
        seam.last = Words<Acc>::of(total);
      } else if (has_elements ? begin >= from.element : begin == end) {
        path.write(nest.strides, segment, end - begin, total);
      } else {
        path.clear(nest.strides, segment);
        if (has_elements) seam.finished_length = end - begin, seam.first = Words<Acc>::of(total);
      }
    }
    if (seams() != nullptr) seams()[stretch] = seam;
  }

  void join_seams() const {
    Cascade<K> open(op);
    for (const Seam* seam = seams(); seam < seams() + path.plan.stretches; ++seam) {
      if (seam->finished_length > 0) {
        path.write(nest.strides, seam->segment, seam->finished_length, open.then(seam->first.get()));
      }
      if (!seam->passes_through) open.clear();
      if (seam->has_elements) open.push(seam->last.get());
    }
  }
};

template <class K>
void segmented(u32 schedule, const typename K::Args& args, const void* bytes, i64 begin, i64 end) {
  const auto& plan = *static_cast<const typename Segmented<K>::Plan*>(bytes);
  const Segmented<K> call{{args}, {args, plan.path}, plan.nest};
  if (schedule == abi::HOST_SEGMENTED_SEAMS) return call.join_seams();
  for (i64 stretch = begin; stretch < end; ++stretch) call.reduce_stretch(stretch);
}

}  // namespace ks::host
