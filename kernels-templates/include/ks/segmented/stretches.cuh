// The segmented reduction, in one launch and at a speed that does not depend on the lengths.
//
// A block walks its stretch of the path a tile of elements at a time. It maps them into shared
// memory, marks where segments start, and scans from each mark. Each segment that ends in the tile
// then finds its total in the slot of its last element.
//
// Short segments leave only a few dozen instructions for each element, so within a stretch positions
// are 32-bit, and whatever is unusual about a segment sends it down a slower path.
#pragma once
#include "ks/abi/plan/segmented.cuh"
#include "ks/abi/tuning/segmented.cuh"
#include "ks/scan/transfer.cuh"
#include "ks/segmented/seams.cuh"
#include "ks/staging.cuh"

namespace ks::segmented {

template <class K>
struct Stretches {
  using Acc = typename K::Accumulator;
  using Inputs = typename K::Inputs;
  using Offsets = typename Nest<operand_count<K>>::Offsets;

  using Plan = abi::StretchesPlan<Nest<operand_count<K>>>;

  static constexpr int threads = scan::block_threads(sizeof(Acc));
  static constexpr int resident_blocks = scan::residency<K>(abi::SEGMENTED_RESIDENT_BLOCKS);
  static constexpr int offset_loads = K::heavy ? 1 : abi::SEGMENTED_OFFSET_LOADS;
  static constexpr int offsets_ahead = abi::SEGMENTED_OFFSETS_AHEAD;

  struct Shared {
    Point bounds[2];
    u64 faulty;                               // one more than a segment without a result, or zero
    i64 owners[K::placed ? threads + 1 : 1];  // the segment at the start of each thread's run
    u32 heads[threads];                       // a bit for each element of each thread's run
    u32 ends;                                 // the segments that end in the tile
  };

  static KS_FN void run(const typename K::Args& args, const Plan& plan) {
    __shared__ Shared shared;
    const Path<K> path{args, plan.path};
    KS_ROLLED for (int k = threadIdx.x / warp_threads; k < 2; k += threads / warp_threads) {
      const Point point = find_start(path, blockIdx.x + k);
      if (threadIdx.x % warp_threads == 0) shared.bounds[k] = point;
    }
    shared.heads[threadIdx.x] = 0;
    if (threadIdx.x == 0) shared.ends = 0, shared.faulty = path.lone_offset_is_bad();
    __syncthreads();

    Stretches{{args}, path, plan.nest, shared}.walk(shared.bounds[0], shared.bounds[1]);
    if (threadIdx.x == 0 && shared.faulty != 0) path.report(shared.faulty - 1);
    if (gridDim.x > 1 && arrive_last(reinterpret_cast<u32*>(plan.path.counter), gridDim.x)) {
      join_seams(path, plan.nest.strides);
    }
  }

  Semigroup<K> op;
  Path<K> path;
  const Nest<operand_count<K>>& nest;
  Shared& shared;

  // The tile's slots `low..high` hold the elements from `origin + low`. Of the segments that end in
  // the stretch, `pending` remain, from `segment` on.
  i64 origin = 0, segment = 0;
  int low = 0, high = 0, pending = 0;

  static KS_FN Acc* slots() { return reinterpret_cast<Acc*>(dynamic_shared); }
  KS_FN Seam<Acc>& seam() const { return reinterpret_cast<Seam<Acc>*>(path.plan.seams)[blockIdx.x]; }

  KS_FN void walk(Point from, Point to) {
    const bool keeps_seam = threadIdx.x == 0 && gridDim.x > 1;
    if (keeps_seam) {
      const bool has_elements = to.element > from.element;
      const bool passes = has_elements && to.segment == from.segment && path.offset(from.segment) < from.element;
      static_cast<abi::SeamHead&>(seam()) = {from.segment, 0, has_elements, passes};
    }

    // Only bad offsets make a stretch longer than planned. The segments left over get no result.
    const auto bounded = [&](i64 count) KS_INLINE { return int(least(greatest(count, 0ll), 2 * path.plan.stretch)); };
    low = (from.element + path.plan.phase) % abi::TILE_ALIGNMENT;
    origin = from.element - low, segment = from.segment, pending = bounded(to.segment - from.segment);
    const int capacity = threads * path.plan.items.extent;
    Acc carry = op.nothing();  // thread 0's: the last slot of the tile before
    bool carried = false;
    prefetch_offset(threadIdx.x * offsets_ahead);

    KS_ROLLED for (int left = low + bounded(to.element - from.element);; left -= capacity) {
      high = least(left, capacity);
      map_elements();
      mark_heads();
      __syncthreads();
      const int ends = left > capacity ? shared.ends : pending;
      if (threadIdx.x == threads - 1 && left > capacity) prefetch_elements(least(left - capacity, capacity));
      if (carried) slots()[0] = op.reduce(carry, slots()[0]);
      scan_runs();
      if (threadIdx.x == 0) shared.ends = 0;
      __syncthreads();
      post_segments(ends);
      segment += ends, pending -= ends;
      if (threadIdx.x == 0 && high > low) {
        carry = slots()[high - 1];
        carried = path.offset(segment) < origin + high;
      }
      if (left <= capacity) break;
      origin += capacity, low = 0;
      __syncthreads();
    }
    if (keeps_seam) seam().last = Words<Acc>::of(carry);
    KS_ROLLED for (i64 k = segment + threadIdx.x; k < shared.bounds[1].segment; k += threads) {
      withhold(k, path.has_result(path.offset(k), path.offset(k + 1)));
    }
    __syncthreads();
  }

  // Asks the second-level cache for the pending offset `ahead`.
  KS_FN void prefetch_offset(int ahead) const {
    if (ahead < pending) prefetch_line(path.address(segment + ahead));
  }

  // The same for the start of the `count` elements after the tile.
  KS_FN void prefetch_elements(int count) const {
    count = least(count, abi::SEGMENTED_PREFETCH_BYTES / Inputs::total_bytes);
    Inputs::for_each([&](auto input) KS_INLINE {
      if (nest.space.rank != 1 || nest.strides[input].step[0] != input.bytes) return;
      prefetch_range(op.args.data[input] + (origin + high) * input.bytes, count * input.bytes);
    });
  }

  // Offsets `segment + first + u * threads`, for `u * threads < count`, as distances from the tile's
  // first element. Those before it, or too far after, come out larger than any slot.
  KS_FN void load_distances(int first, int count, u32 (&distances)[offset_loads]) const {
    const char* at = static_cast<const char*>(path.address(segment + first));
    const i64 pace = threads * path.plan.offsets.step, start = origin + low;
    if (path.plan.offsets.bytes == 4) {
      KS_UNROLL for (int u = 0; u < offset_loads; ++u, at += pace) {
        distances[u] = u * threads < count ? *reinterpret_cast<const u32*>(at) : 0;
      }
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) distances[u] -= u32(start);
    } else {
      u64 offsets[offset_loads];
      KS_UNROLL for (int u = 0; u < offset_loads; ++u, at += pace) {
        offsets[u] = u * threads < count ? *reinterpret_cast<const u64*>(at) : 0;
      }
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) distances[u] = u32(least(offsets[u] - start, u64(~0u)));
    }
  }

  KS_FN Place place(int slot) const {
    if constexpr (K::placed) {
      u32 run = slot;
      take(run, path.plan.items);
      const i64 owner = path.segment_of(origin + slot, shared.owners[run], shared.owners[run + 1]);
      return {greatest(origin + slot - path.clamped_offset(owner), 0ll), owner, 0};
    } else {
      return {};
    }
  }

  KS_FN void map_elements() const {
    if constexpr (K::placed) {
      KS_ROLLED for (int run = threadIdx.x; run <= threads; run += threads) {
        shared.owners[run] = path.segment_of(origin + run * path.plan.items.extent, segment, segment + pending);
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
    const auto around_packs = [&](int k) KS_INLINE { return k < before ? low + k : packs_end + k - before; };
    map_slots<1>(before + high - packs_end, around_packs);
  }

  // Maps `count` elements, `V` at a time; number `k` belongs in `slot(k)`.
  template <int V, class Slot>
  KS_FN void map_slots(int count, Slot slot) const {
    // A place in a nest takes more registers than its element does.
    constexpr int fitting = V > 1 ? abi::SEGMENTED_BATCH_BYTES / (V * Inputs::total_bytes)
                                  : abi::SEGMENTED_SINGLE_LOADS / Inputs::count;
    constexpr int U = greatest(least(scan::batch_size<K, Inputs, V>(), fitting), 1), pace = threads * V;
    KS_ROLLED for (int k = threadIdx.x * V; k < count; k += U * pace) {
      const auto live = [&](int u) KS_INLINE { return u == 0 || k + u * pace < count; };
      const auto at = [&](int u) KS_INLINE { return slot(k + u * pace); };
      Offsets offsets[U] = {};
      if constexpr (V == 1) {
        // One at a time, since finding them together spills the registers.
        KS_UNROLL for (int u = 0; u < U; ++u) offsets[u] = nest.locate(0, nest.space.rank, origin + at(u));
      } else {
        // The inputs that do not repeat are contiguous.
        Inputs::for_each([&](auto input) KS_INLINE {
          KS_UNROLL for (int u = 0; u < U; ++u) offsets[u][input] = (origin + at(0) + u * pace) * input.bytes;
        });
      }
      scan::map_batch<V>(op, path.plan.repeated, offsets, [](int, auto) KS_INLINE { return 0; }, slots(), live, at,
                         [&](int s) KS_INLINE { return place(s); });
    }
  }

  // Counts the segments that end in the tile, and marks the element after each.
  KS_FN void mark_heads() const {
    const u32 length = high - low;
    u32 ends = 0;
    KS_ROLLED for (int k = threadIdx.x; k < pending; k += offset_loads * threads) {
      u32 distances[offset_loads];
      load_distances(k + 1, pending - k, distances);
      prefetch_offset(k + threadIdx.x * (offset_loads - 1) + threads * offsets_ahead);
      bool within = true;
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) {
        within = k + u * threads < pending && distances[u] <= length;
        if (!within) break;
        ++ends;
        u32 run = low + distances[u];
        const int bit = take(run, path.plan.items);
        if (distances[u] < length) atomicOr(&shared.heads[run], 1u << bit);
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

    Acc running = count > 0 ? slots()[begin] : op.nothing();
    u32 rest = heads;
    scan::sweep<K, true, abi::SEGMENTED_SWEEP_WORDS>(slots() + begin + 1, 1, count - 1, [&](Acc& value) KS_INLINE {
      rest >>= 1;
      if (!(rest & 1)) value = op.reduce(running, value);
      running = value;
    });

    const bool continues = !(heads & 1);
    const Acc earlier = scan::fold_earlier(op, running, heads != 0, continues);
    if (!continues) return;
    Acc& total = slots()[begin + (heads != 0 ? __ffs(heads) - 1 : count) - 1];
    total = op.reduce(earlier, total);
  }

  // Posts the next `count` segments. Those that lie wholly in the tile need no other check.
  KS_FN void post_segments(int count) const {
    KS_ROLLED for (int k = threadIdx.x; k < count; k += offset_loads * threads) {
      u32 begins[offset_loads], ends[offset_loads], unusual = 0;
      load_distances(k, count - k, begins);
      load_distances(k + 1, count - k, ends);
      KS_UNROLL for (int u = 0; u < offset_loads; ++u) {
        if (u > 0 && k + u * threads >= count) break;
        if (begins[u] + !K::has_identity > ends[u] || greatest(begins[u], ends[u]) > u32(high - low)) {
          unusual |= 1 << u;
          continue;
        }
        const Acc total = begins[u] < ends[u] ? slots()[low + ends[u] - 1] : op.empty();
        path.write(nest.strides, segment + k + u * threads, ends[u] - begins[u], total);
      }
      KS_ROLLED for (; unusual != 0; unusual &= unusual - 1) post_unusual(segment + k + (__ffs(unusual) - 1) * threads);
    }
  }

  // A segment that began before the tile, or has no result.
  KS_FN void post_unusual(i64 number) const {
    const i64 begin = path.offset(number), end = path.offset(number + 1);
    const bool valid = path.has_result(begin, end);
    // A valid segment that ends outside the tile means that others are out of order.
    if (!valid || begin == end || u64(end - 1 - origin - low) >= u64(high - low)) return withhold(number, valid);

    const Acc total = slots()[int(end - 1 - origin)];
    const Point& from = shared.bounds[0];
    if (number != from.segment || begin >= from.element) return path.write(nest.strides, number, end - begin, total);
    path.clear(nest.strides, number);
    seam().finished_length = end - begin;
    seam().first = Words<Acc>::of(total);
  }

  KS_FN void withhold(i64 number, bool valid) const {
    path.clear(nest.strides, number);
    if (!valid) atomicExch(&shared.faulty, u64(number + 1));
  }
};

}  // namespace ks::segmented
