// Reduces contiguous runs in aligned packs, wherever they start: the elements of a pack that lie
// outside its run are loaded and ignored.
//
// A run's packs are cut into `U` equal stretches. The first dimension counts the packs of one, and
// a step takes a pack of each, so that one search for the run serves several loads.
#pragma once
#include "ks/access.cuh"
#include "ks/reduce/combine.cuh"

namespace ks::reduce {

template <class K>
struct Rows : Direct<K> {
  using Base = Direct<K>;
  using Inputs = typename K::Inputs;
  using Acc = typename Fold<K>::Acc;
  static constexpr int V = lanes(Inputs::smallest_bytes(), Inputs::largest_bytes());
  static constexpr int U = lean<K> && V <= 8 ? abi::LONE_ROW_LOADS : loads_in_flight<K>;

  // Moves `offsets` back to the start of their pack, and returns by how many elements. The planner
  // has checked that the inputs agree on it.
  static KS_FN int align(const typename K::Args& args, u64 repeated, typename Base::Offsets& offsets) {
    int skew = 0;
    Inputs::for_each([&](auto input) KS_INLINE {
      if (repeated >> input & 1) return;
      skew = u32(u64(input.at(args, offsets[input]))) / input.bytes % V;
      offsets[input] -= skew * input.bytes;
    });
    return skew;
  }

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    if constexpr (packable<Inputs>) {
      const Fold<K> fold{args};
      const Base self(plan);
      const abi::Share& share = plan.share;
      const auto steps = Steps<u32>::of(share);
      const u32 stretch = u32(plan.nest.space.dims[0].extent);
      const i64 index_step = plan.nest.strides[Base::counter].step[0] / V;

      Acc acc[] = {fold.identity()};
      KS_ROLLED for (u32 step = steps.begin + self.team.member; self.active && step < steps.end;
                     step += self.team.size) {
        u32 first;
        auto run = self.locate_line(plan, step, first);
        const int skew = align(args, Base::repeated(share), run);
        const u64 last_element = share.run - 1 + skew;
        const u32 last = u32(last_element / V);

        // Past the end, a thread loads the last pack again, so that loads need no branch.
        typename Base::Offsets offsets[U];
        KS_UNROLL for (int u = 0; u < U; ++u) {
          const u32 pack = least(first + u * stretch, last);
          Inputs::for_each([&](auto input) KS_INLINE {
            offsets[u][input] = run[input] + u64(pack) * u32(plan.nest.strides[input].step[0]);
          });
        }
        Packs<Inputs, V> packs[U];
        load_inputs<K, V>(args, Base::repeated(share), offsets, packs);

        KS_UNROLL for (int u = 0; u < U; ++u) {
          const u32 pack = first + u * stretch;
          const i64 index = run[Base::counter] + (i64(pack) * V - skew) * index_step;
          const auto element = [&](int k) KS_INLINE {
            return fold.map(unpack<Inputs, V>(packs[u], k), {index + k * index_step, self.result, share.count});
          };
          if (K::cheap && pack < last && (u > 0 || pack > 0)) {
            Acc whole = element(0);
            KS_UNROLL for (int k = 1; k < V; ++k) whole = fold.reduce(whole, element(k));
            acc[0] = fold.reduce(acc[0], whole);
          } else if (pack <= last) {
            const u32 up_to = pack == last ? (2u << last_element % V) - 1 : ~0u;
            const u32 inside = up_to & (pack == 0 ? ~0u << skew : ~0u);
            KS_UNROLL for (int k = 0; k < V; ++k) {
              if (inside >> k & 1) acc[0] = fold.reduce(acc[0], element(k));
            }
          }
        }
      }
      if (combine(fold, share, self.team, acc) && self.active) {
        fold.write(acc[0], {0, self.result, share.count}, self.origin);
      }
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::reduce
