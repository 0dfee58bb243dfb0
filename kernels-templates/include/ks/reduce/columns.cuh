// Reduces across aligned rows: a thread keeps an accumulator for each element of a pack. The first
// kept dimension counts packs. The first reduced one is cut into stretches, as for rows.
#pragma once
#include "ks/access.cuh"
#include "ks/reduce/combine.cuh"

namespace ks::reduce {

template <class K>
struct Columns : Direct<K> {
  using Base = Direct<K>;
  using Inputs = typename K::Inputs;
  using Outputs = typename K::Outputs;
  using Acc = typename Fold<K>::Acc;

  // Large accumulators narrow the pack, to stay in registers. `plan::reduce` has the twin.
  static constexpr int weight =
      sizeof(Acc) > 32 ? 16 : sizeof(Acc) > 16 ? 8 : sizeof(Acc) > 8 ? 4 : sizeof(Acc) > 4 ? 2 : 1;
  static constexpr int V = greatest(lanes(Inputs::smallest_bytes(), greatest(Inputs::largest_bytes(), weight)), 1);
  static constexpr int resident_blocks = V * sizeof(Acc) <= 16 ? Base::resident_blocks : 0;
  static constexpr int U = packs_in_flight<K, V>;

  static KS_FN void write(const Fold<K>& fold, const typename Base::Plan& plan, const Base& self,
                          const Acc (&acc)[V], i64 result_step) {
    const auto place = [&](int k) KS_INLINE { return Place{0, self.result + k * result_step, plan.share.count}; };
    if constexpr (packable<Outputs> && V * Outputs::smallest_bytes() >= 4) {
      if (plan.share.packed_outputs) {
        Packs<Outputs, V> before, after;
        load_outputs<K, V>(fold.args, self.origin, before);
        KS_UNROLL for (int k = 0; k < V; ++k) {
          auto outputs = unpack<Outputs, V>(before, k);
          fold.post(acc[k], place(k), outputs);
          Outputs::for_each([&](auto output) KS_INLINE { after[output].put(k, outputs[output]); });
        }
        Outputs::for_each(
            [&](auto output) KS_INLINE { after[output].store(output.at(fold.args, self.origin[output])); });
        return;
      }
    }
    typename Base::Offsets offsets = self.origin;
    KS_UNROLL for (int k = 0; k < V; ++k) {
      fold.write(acc[k], place(k), offsets);
      Outputs::for_each([&](auto output) KS_INLINE {
        offsets[output] += plan.nest.strides[output].step[plan.share.reduced_rank] / V;
      });
    }
  }

  static KS_FN void run(const typename K::Args& args, const typename Base::Plan& plan) {
    if constexpr (packable<Inputs> && sizeof(Acc) <= abi::MAX_COLUMNS_ACCUMULATOR_BYTES) {
      const Fold<K> fold{args};
      const Base self(plan);
      const abi::Share& share = plan.share;
      const auto steps = Steps<u32>::of(share);
      const u32 stretch = u32(plan.nest.space.dims[0].extent), last = u32(share.run) - 1;
      const i64 result_step = plan.nest.strides[Base::counter].step[share.reduced_rank] / V;

      Acc acc[V];
      KS_UNROLL for (int k = 0; k < V; ++k) acc[k] = fold.identity();
      KS_ROLLED for (u32 step = steps.begin + self.team.member; self.active && step < steps.end;
                     step += self.team.size) {
        u32 first;
        const auto line = self.locate_line(plan, step, first);
        // Past the end, a thread loads the last row again, so that loads need no branch.
        typename Base::Offsets offsets[U];
        KS_UNROLL for (int u = 0; u < U; ++u) {
          offsets[u] = line;
          plan.nest.advance(offsets[u], 0, least(first + u * stretch, last));
        }
        Packs<Inputs, V> packs[U];
        load_inputs<K, V>(args, Base::repeated(share), offsets, packs);
        const auto element = [&](int u, int k) KS_INLINE {
          const Place place{offsets[u][Base::counter], self.result + k * result_step, share.count};
          return fold.map(unpack<Inputs, V>(packs[u], k), place);
        };
        if constexpr (K::cheap) {
          // Folding the repeated row too, and discarding that, is quicker than a branch.
          KS_UNROLL for (int u = 0; u < U; ++u) {
            KS_UNROLL for (int k = 0; k < V; ++k) {
              const Acc next = fold.reduce(acc[k], element(u, k));
              acc[k] = Acc(first + u * stretch <= last ? next : acc[k]);
            }
          }
        } else {
          // A round is folded by itself, so that what `map` makes constant, like a count, stays so.
          const u32 end = last + 1 + zero_after<K, V>(packs, share);
          Acc round[V];
          KS_UNROLL for (int k = 0; k < V; ++k) round[k] = element(0, k);
          KS_UNROLL for (int u = 1; u < U; ++u) {
            if (first + u * stretch >= end) break;
            KS_UNROLL for (int k = 0; k < V; ++k) round[k] = fold.reduce(round[k], element(u, k));
          }
          KS_UNROLL for (int k = 0; k < V; ++k) acc[k] = fold.reduce(acc[k], round[k]);
        }
      }
      if (combine(fold, share, self.team, acc) && self.active) write(fold, plan, self, acc, result_step);
    } else {
      refuse_plan();
    }
  }
};

}  // namespace ks::reduce
