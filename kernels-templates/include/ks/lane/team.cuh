// Folds, scans and stores of one lane on a GPU. `ks/lane/body.cuh` says what each does.
#pragma once
#include "ks/abi/tuning/lane.cuh"
#include "ks/lane/crew.cuh"

namespace ks::lane {

template <class K>
using CrewOf = Crew<Widest<K>::message_words>;

// The elements that a sweep takes in packs: so many packs, from number `head` on.
template <class Index>
struct Packing {
  Index head, packs;
};

// `Rows` reaches the team's part of the lane: `count` elements from number `first`. A pack has `V`
// of them, and a thread has `U` packs in flight, or `store_loads` in a store. With `has_short_tail`,
// the packs start at the first element and leave fewer than `V`. A store goes through `for_store()`.
template <class K, class Rows>
struct Team {
  using Index = typename Rows::Index;

  CrewOf<K>& crew;
  Rows rows;
  i64 length;
  // A multiple of the team's threads, if there are several parts.
  i64 part_len;
  char* scans;
  i64 scan_bytes;

  KS_FN u64 len() const { return length; }
  KS_FN bool leads() const { return crew.rank() == 0 && crew.part == 0; }
  KS_FN Cursor<K> at(u64 k) const { return {k, rows.lane.read(k)}; }

  KS_FN void meet() {
    NoFault none;
    crew.meet(none);
  }

  template <class A, class Map, class Op, class Fault = NoFault>
  KS_FN A fold(A identity, Map map, Op op, Fault&& fault = {}) {
    constexpr int V = Rows::V;
    A total = identity;
    const auto add = [&](A& sum, const Cursor<K>& cursor) KS_INLINE {
      const A value = map(cursor);
      if (!fault) sum = op(sum, value);
    };
    sweep<false>(rows, fault, [&](const Packing<Index>& packing, Index pack, const auto& values) KS_INLINE {
      const Index k = packing.head + pack * V;
      A sum = map(cursor(k, values[0]));
      KS_UNROLL for (int v = 1; v < V; ++v) {
        if (!fault) add(sum, cursor(k + v, values[v]));
      }
      if (!fault) total = op(total, sum);
    }, [&](Index k) KS_INLINE { add(total, cursor(k, rows.read(k))); });
    return crew.all_reduce(total, identity, op, fault);
  }

  template <class A, class Map, class Op, class Fault = NoFault>
  KS_FN A fold_ordered(A identity, Map map, Op op, Fault&& fault = {}) {
    A total = identity;
    const Run run = own_run();
    KS_ROLLED for (i64 k = run.begin; k < run.end && !fault; ++k) {
      const A value = map(in_run(k));
      if (!fault) total = op(total, value);
    }
    // A returned lane may be staged in an input's place, and `store` divides that in another way.
    if constexpr (K::lane_operands >> K::Inputs::count != 0) meet();
    return crew.all_reduce(total, identity, op, fault);
  }

  // Each thread scans a run. The runs' last elements are then scanned where they lie, by doubling,
  // and each completes the run after it.
  template <class A, int Slot, class Map, class Op, class Fault = NoFault>
  KS_FN const A* scan(Map map, Op op, Fault&& fault = {}) {
    static_assert(Slot < K::scans && sizeof(A) <= Widest<K>::bytes);
    A* const prefixes = reinterpret_cast<A*>(scans + Slot * scan_bytes);
    const Run run = own_run();
    A last = zeroed<A>();
    meet();
    KS_ROLLED for (i64 k = run.begin; k < run.end && !fault; ++k) {
      const A value = map(in_run(k));
      if (!fault) prefixes[k] = last = k == run.begin ? value : op(last, value);
    }
    crew.meet(fault);
    KS_ROLLED for (i64 back = 0; back + run.pitch < length && !fault; back = 2 * back + run.pitch) {
      const bool adds = run.begin < run.end && run.begin > back;
      if (adds) last = op(prefixes[run.begin - back - 1], last);
      meet();
      if (adds) prefixes[run.end - 1] = last;
      crew.meet(fault);
    }
    if (run.begin > 0) {
      KS_ROLLED for (i64 k = run.begin; k < run.end - 1 && !fault; ++k) prefixes[k] = op(prefixes[run.begin - 1], prefixes[k]);
    }
    crew.meet(fault);
    return prefixes;
  }

  template <class Write, class Fault = NoFault>
  KS_FN void store(Write write, Fault&& fault = {}) {
    const auto targets = rows.for_store();
    constexpr int V = decltype(targets)::V;
    sweep<true>(targets, fault, [&](const Packing<Index>& packing, Index pack, const auto& values) KS_INLINE {
      typename K::Outputs::Values results[V] = {};
      KS_UNROLL for (int v = 0; v < V; ++v) {
        if (!fault) write(cursor(packing.head + pack * V + v, values[v]), results[v]);
      }
      targets.store(packing, pack, results);
    }, [&](Index k) KS_INLINE {
      typename K::Outputs::Values results = {};
      write(cursor(k, rows.read(k)), results);
      rows.write(k, results);
    });
  }

 private:
  // A thread's consecutive elements, numbered in the whole lane. Only the last runs are short.
  struct Run {
    i64 begin, end, pitch;
  };

  KS_FN Run own_run() const {
    // An odd pitch spreads the threads over the banks of shared memory.
    const i64 pitch = crew.parts > 1 ? part_len >> crew.team_log : (length + crew.threads() - 1) >> crew.team_log | 1;
    const i64 begin = rows.first + crew.rank() * pitch;
    return {begin, least(length, begin + pitch), pitch};
  }

  KS_FN Cursor<K> cursor(Index k, const typename K::Inputs::Values& values) const { return {u64(rows.first + k), values}; }
  KS_FN Cursor<K> in_run(i64 k) const { return {u64(k), rows.read(Index(k - rows.first))}; }

  // Neighbouring threads take neighbouring packs, and then the elements that are left.
  template <bool Stores, class Swept, class Fault, class OnPack, class OnElement>
  KS_FN void sweep(const Swept& swept, Fault& fault, OnPack on_pack, OnElement on_element) const {
    constexpr int V = Swept::V, U = Stores ? Swept::store_loads : Swept::U;
    const int threads = crew.threads();
    const Packing<Index> packing = swept.template packing<Stores>();
    KS_ROLLED for (Index pack = crew.rank(); pack < packing.packs && !fault; pack += U * threads) {
      // Past the end the first pack is read again, so that no load waits on a branch.
      typename Swept::Loaded loaded[U];
      KS_UNROLL for (int u = 0; u < U; ++u) {
        swept.template load<Stores>(packing, pack + u * threads < packing.packs ? pack + u * threads : pack, loaded[u]);
      }
      swept.prefetch(packing, pack + (U - 1) * crew.rank() + abi::LANE_PACKS_AHEAD * threads);
      KS_UNROLL for (int u = 0; u < U; ++u) {
        if (u > 0 && (pack + u * threads >= packing.packs || fault)) break;
        typename K::Inputs::Values values[V];
        swept.template unpack<Stores>(packing, pack + u * threads, loaded[u], values);
        on_pack(packing, pack + u * threads, values);
      }
    }
    const Index packed = packing.packs * V;
    if constexpr (Swept::has_short_tail) {
      KS_UNROLL for (int turn = 0; turn < V - 1; ++turn) {
        const Index k = packed + crew.rank() + turn * threads;
        if (k >= rows.count || fault) break;
        on_element(k);
      }
    } else {
      KS_ROLLED for (Index k = crew.rank(); k < rows.count - packed && !fault; k += threads) {
        on_element(k < packing.head ? k : k + packed);
      }
    }
  }
};

}  // namespace ks::lane
