// Reduces contiguous runs in aligned packs, wherever they start. The elements of a pack that lie
// outside its run may be loaded, and are ignored.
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
  static constexpr int U = lean<K> && V <= 8 ? abi::LONE_ROW_LOADS : packs_in_flight<K, V>;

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
        const u32 whole_end = u32((last_element + 1) / V);
        const u32 own = first + (laborious<K> && skew > 0);

        // Past the end, a thread loads the last pack again, so that loads need no branch.
        typename Base::Offsets offsets[U];
        KS_UNROLL for (int u = 0; u < U; ++u) {
          const u32 pack = least(own + u * stretch, last);
          Inputs::for_each([&](auto input) KS_INLINE {
            offsets[u][input] = run[input] + u64(pack) * u32(plan.nest.strides[input].step[0]);
          });
        }
        Packs<Inputs, V> packs[U];
        load_inputs<K, V>(args, Base::repeated(share), offsets, packs);

        const auto place = [&](i64 index) KS_INLINE { return Place{index, self.result, share.count}; };
        const auto element = [&](int u, int k) KS_INLINE {
          const i64 index = run[Base::counter] + (i64(own + u * stretch) * V - skew) * index_step;
          return fold.map(unpack<Inputs, V>(packs[u], k), place(index + k * index_step));
        };

        if constexpr (laborious<K>) {
          // A round is folded by itself, so that what `map` makes constant, like a count, stays so.
          const u32 end = whole_end + zero_after<K, V>(packs, share);
          if (own < end) {
            Acc round = element(0, 0);
            KS_UNROLL for (int u = 0; u < U; ++u) {
              if (own + u * stretch >= end) break;
              KS_UNROLL for (int k = u == 0; k < V; ++k) round = fold.reduce(round, element(u, k));
            }
            acc[0] = fold.reduce(acc[0], round);
          }
          // The elements before and after the whole packs are dealt out, to one copy of the code.
          const u32 head = u32(least(i64(-skew & (V - 1)), share.run));
          const u32 loose = head + u32(share.run - head) % V;
          KS_ROLLED for (u32 k = first; k < loose; k += stretch) {
            const i64 at = k < head ? k : share.run - loose + k;
            Inputs::for_each([&](auto input) KS_INLINE {
              offsets[0][input] = run[input] + (at + skew) * (u32(plan.nest.strides[input].step[0]) / V);
            });
            acc[0] = fold.reduce(acc[0], fold.map(fold.read(offsets[0]), place(run[Base::counter] + at * index_step)));
          }
        } else {
          KS_UNROLL for (int u = 0; u < U; ++u) {
            const u32 pack = own + u * stretch;
            if (pack < whole_end && (u > 0 || pack > 0 || skew == 0)) {
              Acc whole = element(u, 0);
              KS_UNROLL for (int k = 1; k < V; ++k) whole = fold.reduce(whole, element(u, k));
              acc[0] = fold.reduce(acc[0], whole);
            } else if (pack <= last) {
              const u32 up_to = pack == last ? (2u << last_element % V) - 1 : ~0u;
              const u32 inside = up_to & (pack == 0 ? ~0u << skew : ~0u);
              KS_UNROLL for (int k = 0; k < V; ++k) {
                if (inside >> k & 1) acc[0] = fold.reduce(acc[0], element(u, k));
              }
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
