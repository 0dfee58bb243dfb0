// The kernels for one width of key. A sort of very few keys launches `sort_tiny`. Any other
// launches `sort_short` and, if a segment may be too long for a block, `count_digits` and then a
// `radix_pass` for each byte of the key.
#pragma once
#include "ks/sort/histogram.cuh"
#include "ks/sort/radix.cuh"
#include "ks/sort/short.cuh"
#include "ks/sort/tiny.cuh"

using ks::sort::Job;
using namespace ks::abi;

template <class Key>
__global__ void __launch_bounds__(TINY_THREADS) sort_tiny(const __grid_constant__ Job job) {
  ks::sort::sort_by_counting<Key, TINY_KEYS, TINY_THREADS, TINY_LANES>(job);
}

template <class Key, int Items>
constexpr int short_blocks = Items == FEW_ITEMS ? (sizeof(Key) < 8 ? FEW_BLOCKS : FEW_WIDE_BLOCKS)
                                                : (sizeof(Key) < 8 ? MANY_BLOCKS : MANY_WIDE_BLOCKS);

template <class Key, int Items>
__global__ void __launch_bounds__(SHORT_THREADS, short_blocks<Key, Items>)
    sort_short(const __grid_constant__ Job job) {
  using Sort = ks::sort::ShortSort<Key, SHORT_THREADS, Items>;
  __shared__ typename Sort::Shared shared;
  Sort(job, shared).run();
}

template <class Key>
__global__ void __launch_bounds__(HISTOGRAM_THREADS) count_digits(const __grid_constant__ Job job) {
  ks::sort::count_tiles<Key, HISTOGRAM_THREADS>(job);
}

template <class Key, int ValueBytes>
__global__ void __launch_bounds__(RADIX_THREADS, RADIX_BLOCKS)
    radix_pass(const __grid_constant__ Job job) {
  // As `radix_items` in the tuning table.
  constexpr int words = (sizeof(Key) + 3) / 4 + ValueBytes / 4;
  constexpr int items = RADIX_REGISTERS / words / RADIX_BATCH * RADIX_BATCH;
  using Word = std::conditional_t<ValueBytes == 4, ks::u32, ks::u64>;
  using Value = std::conditional_t<ValueBytes == 0, void, Word>;
  using Pass = ks::sort::RadixPass<Key, Value, RADIX_THREADS, items>;
  __shared__ typename Pass::Shared shared;
  extern __shared__ ks::u64 ranked[];
  Pass(job, shared, *reinterpret_cast<typename Pass::Ranked*>(ranked)).run();
}
