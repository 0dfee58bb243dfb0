// Wide accesses: a pack of elements moves as one to four 32-bit words at a time.
#pragma once
#include "ks/abi/space.cuh"
#include "ks/args.cuh"

namespace ks {

// Twins of `abi::space::lanes` and `packable`.
KS_CONSTEXPR int lanes(int smallest_bytes, int largest_bytes) {
  return greatest(abi::WIDE_BYTES / largest_bytes, 4 / smallest_bytes);
}

template <class Operands>
constexpr bool packable = Operands::powers_of_two && Operands::largest_bytes() <= abi::WIDE_BYTES;

// `N` consecutive elements in registers. Narrow ones stay packed until they are used, so that
// nothing waits on a load before the next is issued.
template <class T, int N>
struct Pack {
  static constexpr int word_count = N * sizeof(T) / 4;
  static constexpr int per_word = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  static constexpr int words_per = sizeof(T) < 4 ? 1 : sizeof(T) / 4;
  static_assert(word_count * 4 == N * sizeof(T));

  u32 words[word_count];

  // `from` is aligned to the pack's size, or to 16 bytes if that is less.
  KS_FN void load(const void* from) {
    if constexpr (word_count == 1) {
      words[0] = *static_cast<const u32*>(from);
    } else if constexpr (word_count == 2) {
      const uint2 pair = *static_cast<const uint2*>(from);
      words[0] = pair.x, words[1] = pair.y;
    } else {
      KS_UNROLL for (int w = 0; w < word_count; w += 4) {
        const uint4 quad = static_cast<const uint4*>(from)[w / 4];
        words[w] = quad.x, words[w + 1] = quad.y, words[w + 2] = quad.z, words[w + 3] = quad.w;
      }
    }
  }

  KS_FN void store(void* to) const {
    if constexpr (word_count == 1) {
      *static_cast<u32*>(to) = words[0];
    } else if constexpr (word_count == 2) {
      *static_cast<uint2*>(to) = uint2{words[0], words[1]};
    } else {
      KS_UNROLL for (int w = 0; w < word_count; w += 4) {
        static_cast<uint4*>(to)[w / 4] = uint4{words[w], words[w + 1], words[w + 2], words[w + 3]};
      }
    }
  }

  KS_FN T get(int k) const {
    u32 bits[words_per];
    KS_UNROLL for (int w = 0; w < words_per; ++w) {
      bits[w] = words[k / per_word * words_per + w] >> (k % per_word * (32 / per_word));
    }
    return from_bytes<T>(bits);
  }

  // Elements are put in ascending order: the first of each word clears the rest of it.
  KS_FN void put(int k, T value) {
    u32 bits[words_per] = {};
    __builtin_memcpy(bits, &value, sizeof(T));
    KS_UNROLL for (int w = 0; w < words_per; ++w) {
      u32& word = words[k / per_word * words_per + w];
      word = k % per_word == 0 ? bits[w] : word | bits[w] << (k % per_word * (32 / per_word));
    }
  }

  // Drops the first element, and adds `last`. So a loop can walk the pack without being unrolled.
  KS_FN void shift(T last) {
    u32 bits[words_per] = {};
    __builtin_memcpy(bits, &last, sizeof(T));
    KS_UNROLL for (int w = 0; w < word_count; ++w) {
      const u32 next = w + words_per < word_count ? words[w + words_per] : bits[w + words_per - word_count];
      words[w] = per_word == 1 ? next : u32((u64(next) << 32 | words[w]) >> 32 / per_word);
    }
  }

  KS_FN void fill(T value) {
    KS_UNROLL for (int k = 0; k < N; ++k) put(k, value);
  }
};

// `V` elements of each of `Operands`.
template <class Operands, int V>
using Packs = typename Operands::template Each<Pack, V>;

template <class Operands, int V>
KS_FN typename Operands::Values unpack(const Packs<Operands, V>& packs, int k) {
  typename Operands::Values values;
  Operands::for_each([&](auto operand) KS_INLINE { values[operand] = packs[operand].get(k); });
  return values;
}

// Loads `U` packs of every input from `offsets[u][input]`. An input in the mask `repeated` has one
// element there, or was passed by value. Those come last, as spreading them waits for the load.
template <class K, int V, int U, class Offsets>
KS_FN void load_inputs(const typename K::Args& args, u64 repeated, const Offsets (&offsets)[U],
                       Packs<typename K::Inputs, V> (&packs)[U]) {
  K::Inputs::for_each([&](auto input) KS_INLINE {
    if (repeated >> input & 1) return;
    KS_UNROLL for (int u = 0; u < U; ++u) packs[u][input].load(input.at(args, offsets[u][input]));
  });
  K::Inputs::for_each([&](auto input) KS_INLINE {
    if (!(repeated >> input & 1)) return;
    KS_UNROLL for (int u = 0; u < U; ++u) {
      packs[u][input].fill(read_input<K>(args, input, offsets[u][input]));
    }
  });
}

// Loads a pack of every output as it was before the call.
template <class K, int V, class Offsets>
KS_FN void load_outputs(const typename K::Args& args, const Offsets& offsets,
                        Packs<typename K::Outputs, V>& packs) {
  K::Outputs::for_each([&](auto output) KS_INLINE {
    packs[output] = {};
    if (!is_fresh(args, output)) packs[output].load(output.at(args, offsets[output]));
  });
}

}  // namespace ks
