// The segmented reduction, in one launch and at a speed that does not depend on the lengths.
//
// A block walks its stretch of the path a tile of elements at a time. It maps them into shared
// memory, marks where segments start, and scans from each mark. Each segment that ends in the tile
// then finds its total in the slot of its last element.
#pragma once
#include "ks/scan/transfer.cuh"
#include "ks/segmented/seams.cuh"
#include "ks/staging.cuh"

namespace ks::segmented {

template <class K>
struct Stretches {
  using Acc = typename K::Accumulator;
  using Inputs = typename K::Inputs;
  using Offsets = typename Nest<operand_count<K>>::Offsets;

  struct Plan {
    abi::SegmentedPlan path;
    Nest<operand_count<K>> nest;
  };

  static constexpr int threads = abi::SCAN_THREADS;
  static constexpr int resident_blocks = scan::residency<K>(abi::SEGMENTED_RESIDENT_BLOCKS);
  static constexpr int offset_loads = abi::SEGMENTED_OFFSET_LOADS;

  struct Shared {
    Point bounds[2];
    u64 faulty;                                 // one more than a segment without a result, or zero
    i64 segments[K::placed ? threads + 1 : 1];  // the segment at the start of each thread's run
    u32 heads[threads];                         // a bit for each element of each thread's run
    u32 ends;                                   // the segments that end in the tile
  };

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    __shared__ Shared shared;
    const Path<K> path{args, plan.path};
    KS_ROLLED for (int k = threadIdx.x / warp_threads; k < 2; k += blockDim.x / warp_threads) {
      const Point point = find_start(path, blockIdx.x + k);
      if (threadIdx.x % warp_threads == 0) shared.bounds[k] = point;
    }
    shared.heads[threadIdx.x] = 0;
    if (threadIdx.x == 0) shared.ends = 0, shared.faulty = path.lone_offset_is_bad();
    __syncthreads();

    Stretches{{args}, path, plan.nest, shared, shared.bounds[0], shared.bounds[1]}.walk();
    if (gridDim.x > 1 && arrive_last(reinterpret_cast<u32*>(plan.path.counter), gridDim.x)) {
      join_seams(path, plan.nest.strides);
    }
  }

  Semigroup<K> op;
  Path<K> path;
  const Nest<operand_count<K>>& nest;
  Shared& shared;
  const Point &from, &to;

  // The tile: slots `low..high` hold the elements from `origin + low`, and `segment` is the first
  // that has not ended.
  i64 origin = 0, segment = 0;
  int low = 0, high = 0;

  static KS_FN Acc* slots() { return reinterpret_cast<Acc*>(dynamic_shared); }
  KS_FN Seam<Acc>& seam() const { return reinterpret_cast<Seam<Acc>*>(path.plan.seams)[blockIdx.x]; }

  KS_FN void walk() {
    const bool keeps_seam = threadIdx.x == 0 && gridDim.x > 1;
    if (keeps_seam) {
      const bool has_elements = to.element > from.element;
      const bool passes = has_elements && to.segment == from.segment && path.offset(from.segment) < from.element;
      static_cast<abi::Seam&>(seam()) = {from.segment, 0, has_elements, passes};
    }

    const int capacity = blockDim.x * path.plan.items.extent;
    low = (from.element + path.plan.phase) % abi::TILE_ALIGNMENT;
    origin = from.element - low, segment = from.segment;
    Acc carry = op.nothing();  // thread 0's: the last slot of the tile before
    KS_ROLLED for (bool first = true;; first = false, origin += capacity, low = 0) {
      const bool last = to.element - origin <= capacity;
      high = last ? int(greatest(to.element, from.element) - origin) : capacity;
      const bool carried = threadIdx.x == 0 && !first && path.offset(segment) < origin;
      prefetch();
      map_elements();
      mark_heads();
      __syncthreads();
      const i64 next = last ? to.segment : segment + shared.ends;
      if (carried) slots()[0] = op.reduce(carry, slots()[0]);
      scan_runs();
      if (threadIdx.x == 0) shared.ends = 0;
      __syncthreads();
      post_segments(next);
      if (threadIdx.x == 0 && high > low) carry = slots()[high - 1];
      __syncthreads();
      if (last) break;
      segment = next;
    }
    if (keeps_seam) seam().set_last(carry);
    if (threadIdx.x == 0 && shared.faulty != 0) path.report(shared.faulty - 1);
  }

  // Starts on the tile's offsets, which would otherwise wait for its elements.
  KS_FN void prefetch() const {
#ifdef __CUDA_ARCH__
    const i64 k = segment + threadIdx.x * 16;
    if (k < to.segment) asm volatile("prefetch.global.L2 [%0];" : : "l"(path.address(k)));
#endif
  }

  // Offsets `first + u * blockDim.x`. Those after `most` repeat that one, so that loads need no branch.
  KS_FN void load_offsets(i64 first, i64 most, i64 (&offsets)[offset_loads]) const {
    const auto load = [&](auto zero) KS_INLINE {
      const int reach = int(least(most - first, i64(offset_loads * threads)));
      const char* const base = static_cast<const char*>(path.address(first));
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) {
        const u32 ahead = least(int(u * blockDim.x), reach);
        offsets[u] = *reinterpret_cast<const decltype(zero)*>(base + ahead * path.plan.offsets.step);
      }
    };
    path.plan.offsets.bytes == 8 ? load(i64()) : load(i32());
  }

  KS_FN Place place(int slot) const {
    if constexpr (K::placed) {
      u32 run = slot;
      take(run, path.plan.items);
      const i64 owner = path.segment_of(origin + slot, shared.segments[run], shared.segments[run + 1]);
      return {origin + slot - path.offset(owner), owner, 0};
    } else {
      return {};
    }
  }

  KS_FN void map_elements() const {
    if constexpr (K::placed) {
      KS_ROLLED for (int run = threadIdx.x; run <= int(blockDim.x); run += blockDim.x) {
        shared.segments[run] = path.segment_of(origin + run * path.plan.items.extent, segment, to.segment);
      }
      __syncthreads();
    }
    constexpr int V = scan::transfer_lanes<K, Inputs>;
    int packs_begin = high, packs_end = high;
    if constexpr (V > 1) {
      if (path.plan.packed) {
        packs_begin = least((low + V - 1) & -V, high), packs_end = greatest(high & -V, packs_begin);
        map_slots<V>(packs_end - packs_begin, [&](int k) KS_INLINE { return packs_begin + k; });
      }
    }
    const int before = packs_begin - low;
    map_slots<1>(before + high - packs_end, [&](int k) KS_INLINE { return k < before ? low + k : packs_end + k - before; });
  }

  // Maps `count` elements, `V` at a time; number `k` belongs in `slot(k)`.
  template <int V, class Slot>
  KS_FN void map_slots(int count, Slot slot) const {
    constexpr int U = V > 1 ? scan::batch_size<K, Inputs, V>() : least(scan::batch_size<K, Inputs, 1>(), 4);
    const int pace = blockDim.x * V;
    KS_ROLLED for (int k = threadIdx.x * V; k < count; k += U * pace) {
      const auto live = [&](int u) KS_INLINE { return u == 0 || k + u * pace < count; };
      const auto at = [&](int u) KS_INLINE { return slot(k + u * pace); };
      i64 position[U];
      Offsets offsets[U] = {};
      KS_UNROLL for (int u = 0; u < U; ++u) position[u] = origin + (live(u) ? at(u) : at(0));
      if constexpr (V == 1) {
        nest.locate(0, nest.space.rank, position, offsets);
      } else {
        KS_UNROLL for (int u = 0; u < U; ++u) nest.advance(offsets[u], 0, position[u]);
      }
      scan::map_batch<V>(op, path.plan.repeated, offsets, slots(), live, at, [&](int s) KS_INLINE { return place(s); });
    }
  }

  // Counts the segments that end in the tile, and marks the element after each.
  KS_FN void mark_heads() const {
    u32 ends = 0;
    KS_ROLLED for (i64 k = segment + 1 + threadIdx.x; k <= to.segment; k += offset_loads * blockDim.x) {
      i64 offsets[offset_loads];
      load_offsets(k, to.segment, offsets);
      const int left = int(least(to.segment - k, i64(offset_loads * threads)));
      bool within = true;
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) {
        const u64 slot = u64(offsets[u]) - u64(origin);
        within &= int(u * blockDim.x) <= left && slot <= u64(high);
        ends += within;
        u32 run = u32(slot);
        const int bit = take(run, path.plan.items);
        if (within && u32(slot) < u32(high)) atomicOr(&shared.heads[run], 1u << bit);
      }
      if (!within) break;
    }
    if (ends > 0) atomicAdd(&shared.ends, ends);
  }

  // Each thread scans its run. Then only the slot before its first head lacks the earlier runs.
  KS_FN void scan_runs() const {
    const int start = threadIdx.x * path.plan.items.extent, begin = greatest(start, low);
    const int count = least(start + int(path.plan.items.extent), high) - begin;
    const u32 heads = count > 0 ? shared.heads[threadIdx.x] >> (begin - start) | (begin == low) : 1;
    shared.heads[threadIdx.x] = 0;

    Acc running = op.nothing();
    u32 rest = heads | 1;
    scan::sweep<K, true>(slots() + begin, 1, count, [&](Acc& value) KS_INLINE {
      if (!(rest & 1)) value = op.reduce(running, value);
      running = value, rest >>= 1;
    });

    const bool continues = !(heads & 1);
    const Acc earlier = scan::fold_earlier(op, running, heads != 0, continues);
    if (!continues) return;
    Acc& total = slots()[begin + (heads != 0 ? __ffs(heads) - 1 : count) - 1];
    total = op.reduce(earlier, total);
  }

  // Posts the segments up to `next`, but for one that began in an earlier stretch.
  KS_FN void post_segments(i64 next) const {
    KS_ROLLED for (i64 first = segment + threadIdx.x; first < next; first += offset_loads * blockDim.x) {
      i64 begins[offset_loads], ends[offset_loads];
      load_offsets(first, next - 1, begins);
      load_offsets(first + 1, next, ends);
      const auto post = [&](int u) KS_INLINE {
        if (first + u * blockDim.x < next) post_segment(first + u * blockDim.x, begins[u], ends[u]);
      };
      if constexpr (K::cheap) {
        KS_UNROLL for (int u = 0; u < offset_loads; ++u) post(u);
      } else {
        KS_ROLLED for (int u = 0; u < offset_loads; ++u) post(u);
      }
    }
  }

  KS_FN void post_segment(i64 number, i64 begin, i64 end) const {
    // An end outside the tile means that other offsets are out of order, and are reported.
    const bool valid = path.has_result(begin, end);
    const bool inside = valid && begin < end && u64(end - 1 - origin - low) < u64(high - low);
    const bool shares = inside && begin < from.element && number == from.segment;
    const Acc total = inside ? slots()[int(end - 1 - origin)] : op.empty();
    if (inside ? !shares : valid && begin == end) return path.write(nest.strides, number, end - begin, total);

    path.clear(nest.strides, number);
    if (!valid) atomicExch(&shared.faulty, u64(number + 1));
    if (shares) seam().finished_length = end - begin, seam().set_first(total);
  }
};

}  // namespace ks::segmented
