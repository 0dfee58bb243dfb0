// The kernels for one width of key. A sort launches `sort_short` and, if a segment may be too long
// for a block, `count_digits` and then a `radix_pass` for each byte of the key.
#include "radix.cuh"
#include "short.cuh"

using ks::sort::Job;
using namespace ks::abi;

template <class Key, int Items>
__global__ void __launch_bounds__(SHORT_THREADS, sizeof(Key) < 8 && Items == FEW_ITEMS ? 6 : sizeof(Key) < 8 || Items == FEW_ITEMS ? 4 : 3)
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
  constexpr int items = RADIX_REGISTERS / ((sizeof(Key) + 3) / 4 + ValueBytes / 4);
  using Word = std::conditional_t<ValueBytes == 4, ks::u32, ks::u64>;
  using Value = std::conditional_t<ValueBytes == 0, void, Word>;
  using Pass = ks::sort::RadixPass<Key, Value, ks::u64, RADIX_THREADS, items>;
  __shared__ typename Pass::Shared shared;
  Pass(job, shared).run();
}
