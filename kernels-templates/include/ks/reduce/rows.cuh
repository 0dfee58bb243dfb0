// Reduces contiguous runs in aligned packs. The first dimension counts the packs that cover a run
// wherever it starts; the elements of a pack that lie outside the run are loaded and ignored.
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
  static constexpr int U = loads_in_flight<K>;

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
      const Steps steps = Steps::of(share);
      const int pace = self.team.size;
      const i64 index_step = plan.nest.strides[Base::counter].step[0] / V;

      Acc acc[] = {fold.identity()};
      KS_ROLLED for (i64 step = steps.begin + self.team.member; self.active && step < steps.end;
                     step += U * pace) {
        typename Base::Offsets offsets[U];
        i64 pack[U];
        self.locate(plan, step, pace, steps.end, offsets, [&](int u, int d, auto coordinate) KS_INLINE {
          if (d == 0) pack[u] = coordinate;
        });

        u32 inside[U];  // the elements of each pack that belong to the run, as a mask
        KS_UNROLL for (int u = 0; u < U; ++u) {
          const int skew = align(args, share.repeated, offsets[u]);
          offsets[u][Base::counter] -= skew * index_step;
          const i64 left = share.run + skew - pack[u] * V;
          inside[u] = (1u << int(greatest(least(left, i64(V)), 0ll))) - 1;
          if (pack[u] == 0) inside[u] &= ~0u << skew;
          // A run that needs one pack fewer than others reloads its last, rather than read beyond.
          if (left <= 0) plan.nest.advance(offsets[u], 0, -1);
          if (step + u * pace >= steps.end) inside[u] = 0;
        }
        Packs<Inputs, V> packs[U];
        load_inputs<K, V>(args, share.repeated, offsets, packs);

        KS_UNROLL for (int u = 0; u < U; ++u) {
          const auto take = [&](int k) KS_INLINE {
            const Place place{offsets[u][Base::counter] + k * index_step, self.result, share.count};
            acc[0] = fold.reduce(acc[0], fold.map(unpack<Inputs, V>(packs[u], k), place));
          };
          if (K::cheap && inside[u] == (1u << V) - 1) {
            KS_UNROLL for (int k = 0; k < V; ++k) take(k);
          } else if (inside[u] != 0) {
            KS_UNROLL for (int k = 0; k < V; ++k) {
              if (inside[u] >> k & 1) take(k);
            }
          }
        }
      }
      if (combine(fold, share, self.team, acc) && self.active) {
        fold.write(acc[0], {0, self.result, share.count}, self.origin);
      }
    }
  }
};

}  // namespace ks::reduce
