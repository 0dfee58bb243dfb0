// Filters on the host. A call takes one tile, and packs what it keeps into that tile's slot, from
// where the runtime moves it into place.
#pragma once
#include "ks/filter/outputs.cuh"
#include "ks/host/gather.cuh"

namespace ks::host {

template <class K>
KS_FN void filter(u32, const typename K::Args& shared_args, const void* shared_plan, i64 begin, i64 end) {
  using Out = filter::Outputs<K>;
  constexpr int N = window_elements(K::Inputs::total_bytes);
  const auto& plan = *static_cast<const abi::KeptPlan<Loops<operand_count<K>>>*>(shared_plan);
  const Dims dims{plan.nest.space, 0, plan.nest.space.rank};
  // Copies, so that the compiler knows that the body's stores leave them alone.
  const typename K::Args args = shared_args;
  const i64 tile = plan.filter.tile;
  char* const slot = reinterpret_cast<char*>(plan.filter.scratch) + begin / tile % plan.filter.slots * plan.filter.slot_bytes;

  i64 kept = 0;
  K::run(args, [&](auto body) KS_INLINE {
    InputWindows<K, N> windows(args, end - begin);
    for (i64 first = begin; first < end;) {
      const int count = dims.stretch(first, end, N);
      windows.open(args, dims, plan.nest.strides, [](int) KS_INLINE { return 0; }, first, count);
      const auto inputs = windows.view();
      for (int k = 0; k < count; ++k) {
        typename Out::Values values = {};
        const auto updated = [&](auto it) KS_INLINE { return it.at(args, dims.offset(plan.nest.strides[it], first + k)); };
        Out::for_each_updated([&](auto it) KS_INLINE { values[it] = *updated(it); });
        body(first + k, inputs[k], values);
        Out::for_each_updated([&](auto it) KS_INLINE { *updated(it) = values[it]; });
        // What is not kept is overwritten by the next, so there is no branch to mispredict.
        Out::for_each_result([&](auto result, int before) KS_INLINE {
          __builtin_memcpy(slot + sizeof(kept) + before * tile + kept * result.bytes, &values[result], result.bytes);
        });
        kept += Out::are_kept(values);
      }
      first += count;
    }
  });
  __builtin_memcpy(slot, &kept, sizeof(kept));
}

}  // namespace ks::host
