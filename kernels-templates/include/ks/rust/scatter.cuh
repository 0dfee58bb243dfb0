// An output that any element may update. Where all updates are of one kind, they meet twice before
// they reach it: a thread combines a run of updates to one cell, and a block keeps a table of cells
// in shared memory. A small output lies there whole; of a large one, the cells that came first do.
#pragma once
#include "ks/abi/tuning/elementwise.cuh"
#include "ks/prelude/atomics.cuh"
#include "ks/rust/operands.cuh"
#ifdef __CUDACC__
#include "ks/block.cuh"
#endif

namespace ks::rust {

// The kinds of update. In all that follows, `S` is the prelude's name for the cells' type.
struct Add {
  template <class S> static KS_FN S identity() { return S(-0.0f); }
  template <class S> static KS_FN void apply(S* cell, S x) { ::atomicAdd(cell, x); }

  template <class S>
  static KS_FN S combine(S a, S b) {
    if constexpr (std::is_integral_v<S>) return S(u64(a) + u64(b));
    else return S(a + b);
  }
};

template <bool Greatest>
struct Extreme {
  // A NaN loses to every number.
  template <class S>
  static KS_FN S identity() {
    if constexpr (std::is_integral_v<S>) {
      const u64 bottom = std::is_signed_v<S> ? u64(1) << (8 * sizeof(S) - 1) : 0;
      return S(Greatest ? bottom : ~bottom);
    } else {
      return S(__builtin_nanf(""));
    }
  }

  template <class S> static KS_FN void apply(S* cell, S x) { Greatest ? ::atomicMax(cell, x) : ::atomicMin(cell, x); }
  template <class S> static KS_FN S combine(S a, S b) { return a != a || (Greatest ? b > a : b < a) ? b : a; }
};

using Min = Extreme<false>;
using Max = Extreme<true>;

// One thread's way into its block's table. Threads spread over several copies of each cell.
struct Table {
  static constexpr u32 vacant = ~0u;

  u32 own_copy;  // of the first entry
  u32 owners;    // the cell that each entry stands for; zero where that is its own number
  u32 entries, entry_bytes;
  u32 run_cell;
  u64 run_value;

  template <class Op, class S>
  KS_FN void end_run([[maybe_unused]] S* cells) const {
#ifdef __CUDACC__
    const S value = rust::bit_cast<S>(prelude::Word<sizeof(S)>(run_value));
    u32 entry = run_cell;
    if (owners) {
      entry = __umulhi(entry * 0x9e3779b1u, entries);
      u32* const place = shared_place<u32>(owners + entry * 4);
      u32 owner = *static_cast<volatile u32*>(place);
      if (owner == vacant) owner = ::atomicCAS(place, vacant, run_cell);
      if (owner != vacant && owner != run_cell) return Op::apply(cells + run_cell, value);
    }
    S* const copy = shared_place<S>(own_copy + entry * entry_bytes);
    if constexpr (std::is_same_v<Op, Add> && std::is_integral_v<S> && sizeof(S) == 8) {
      // Shared memory adds only 32 bits without a loop.
      u32* const words = reinterpret_cast<u32*>(copy);
      const u32 low = u32(value), high = u32(u64(value) >> 32) + (::atomicAdd(words, low) > ~low);
      if (high != 0) ::atomicAdd(words + 1, high);
    } else {
      Op::apply(copy, value);
    }
#endif
  }

  template <class Op, class S>
  KS_FN void update(S* cells, u32 at, S x) {
    if (at == run_cell) {
      x = Op::combine(rust::bit_cast<S>(prelude::Word<sizeof(S)>(run_value)), x);
    } else {
      end_run<Op>(cells);
    }
    run_cell = at, run_value = rust::bit_cast<prelude::Word<sizeof(S)>>(x);
  }
};

// What the templates pass for a `Scatter`. Without a table, each update goes straight to its cell.
struct Cells {
  const abi::RawSlot& slot;
  Table* table;
};

// Keeps table `Number` of `Count` for as long as it lives, if `Enabled`: all of a block's threads
// make it, and all destroy it. The output is then dense.
template <class S, class Op, int Number, int Count, bool Enabled>
struct Gathering {
  const abi::RawSlot& slot;

  KS_FN Cells cells() const { return {slot, nullptr}; }
};

#ifdef __CUDACC__
template <class S, class Op, int Number, int Count>
struct Gathering<S, Op, Number, Count, true> {
  static constexpr u32 bytes = abi::GATHER_BYTES / Count / 16 * 16, threads = abi::ELEMENTWISE_THREADS;
  using Bits = prelude::Word<sizeof(S)>;

  const abi::RawSlot& slot;
  Table table;

  static KS_FN S* values() { return reinterpret_cast<S*>(dynamic_shared + Number * bytes); }

  KS_FN Gathering(const abi::RawSlot& slot) : slot(slot) {
    const S identity = Op::template identity<S>();
    table = {0, 0, u32(slot.size), 0, 0, rust::bit_cast<Bits>(identity)};
    u32 copies = least(threads, bytes / u32(sizeof(S)) / table.entries);
    if (slot.size > i64(bytes / sizeof(S))) {
      copies = abi::COPIES_OF_CACHED_CELL;
      table.entries = bytes / (copies * sizeof(S) + sizeof(u32));
      table.owners = shared_word(values() + table.entries * copies);
      KS_ROLLED for (u32 k = threadIdx.x; k < table.entries; k += threads) shared_place<u32>(table.owners)[k] = Table::vacant;
    }
    copies = 1 << (31 - __clz(copies));
    table.entry_bytes = pinned(copies * u32(sizeof(S)));
    table.own_copy = pinned(shared_word(values() + (threadIdx.x & (copies - 1))));
    KS_ROLLED for (u32 k = threadIdx.x; k < table.entries * copies; k += threads) values()[k] = identity;
    __syncthreads();
  }

  KS_FN Cells cells() { return {slot, &table}; }

  KS_FN ~Gathering() {
    S* const cells = in_global_memory<S>(slot.data);
    table.end_run<Op>(cells);
    __syncthreads();
    const u32 copies = table.entry_bytes / sizeof(S);
    KS_ROLLED for (u32 entry = threadIdx.x; entry < table.entries; entry += threads) {
      const S* const all = values() + entry * copies;
      S total = Op::template identity<S>();
      // Neighbouring threads start at different copies, which lie in different banks.
      KS_ROLLED for (u32 k = 0; k < copies; ++k) total = Op::combine(total, all[(k + entry) & (copies - 1)]);
      const u32 cell = table.owners ? shared_place<u32>(table.owners)[entry] : entry;
      if (cell != Table::vacant && rust::bit_cast<Bits>(total) != rust::bit_cast<Bits>(Op::template identity<S>())) {
        Op::apply(cells + cell, total);
      }
    }
  }
};
#endif

template <class T>
struct Scatter {
  Slice<T> cells;
  Table* table;
};

template <class T> KS_FN Slice<T> cells(Scatter<T>* scatter) { return scatter->cells; }

template <class Op, class S, class T>
KS_FN void update(Scatter<T>* scatter, u64 at, T x) {
  if (scatter->table) return scatter->table->template update<Op>(reinterpret_cast<S*>(scatter->cells.data), u32(at), rust::bit_cast<S>(x));
  Op::apply(reinterpret_cast<S*>(&scatter->cells[at]), rust::bit_cast<S>(x));
}

template <class S, class T> KS_FN void atomic_add(Scatter<T>* scatter, u64 at, T x) { update<Add, S>(scatter, at, x); }
template <class S, class T> KS_FN void atomic_min(Scatter<T>* scatter, u64 at, T x) { update<Min, S>(scatter, at, x); }
template <class S, class T> KS_FN void atomic_max(Scatter<T>* scatter, u64 at, T x) { update<Max, S>(scatter, at, x); }

template <class S, class T>
KS_FN void atomic_store(Scatter<T>* scatter, u64 at, T x) {
  using Bits = prelude::Word<sizeof(T)>;
  *reinterpret_cast<volatile Bits*>(&scatter->cells[at]) = rust::bit_cast<Bits>(x);
}

}  // namespace ks::rust
