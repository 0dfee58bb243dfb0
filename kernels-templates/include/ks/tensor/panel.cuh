// One stage of one factor in shared memory: how it gets there from any layout, and how a warp
// reads it.
//
// A panel is lines of 128 bytes that run the way the factor does in memory. If that is along the
// depth, each row or column of the tile has a line. Otherwise the panel is squares, with a line for
// each depth. A warp fetches 32 lines, a lane each where they need shifting.
#pragma once
#include "ks/access.cuh"
#include "ks/tensor/hardware.cuh"
#include "ks/tensor/tile.cuh"

namespace ks::tensor {

template <class T, int Side>
struct Panel {
  static constexpr int line_bytes = abi::TENSOR_LINE_BYTES, chunks = line_bytes / 16;
  static constexpr int Depth = line_bytes / sizeof(T);
  // A misaligned line spans one more chunk. Those follow the lines.
  static constexpr int bytes = Side * (line_bytes + 16);

  // The chunks of a line are shuffled, so that no access has two lanes in one bank.
  static KS_CONSTEXPR int offset(int line, int byte) {
    return line * line_bytes + (byte ^ (line & 3) << 5 ^ (line & 4) << 2);
  }

  template <bool DepthMajor>
  static KS_CONSTEXPR int offset_of(int side, int depth) {
    return DepthMajor ? offset(side, depth * sizeof(T)) : offset(side - side % Depth + depth, side % Depth * sizeof(T));
  }

  const char* next;  // the first element of the next stage
  i64 side_step, depth_step;
  int sides;  // the rows or columns that exist
  bool depth_major;
  u32 access;

  static KS_FN int lane() { return threadIdx.x % warp_threads; }
  static KS_FN int first_line() { return threadIdx.x - lane(); }

  KS_FN bool has_lines() const { return (depth_major ? first_line() : first_line() / Depth * Depth) < sides; }

  // The distance to a line from the first, or from any other that shares no bit with it.
  KS_FN i64 distance(u32 line) const {
    const u32 within = line % Depth;
    return within * (depth_major ? side_step : depth_step) + (line - within) * side_step;
  }

  // The bytes of a line that exist.
  KS_FN int length(u32 line, int depths) const {
    const int within = line % Depth;
    const int elements = depth_major ? (int(line) < sides ? least(depths, Depth) : 0)
                                     : (within < depths ? least(sides - int(line - within), Depth) : 0);
    return elements * int(sizeof(T));
  }

  // A lane copies one chunk of every `pace`th line, from its own first.
  static constexpr int pace = warp_threads / chunks;
  static KS_FN int own_line() { return first_line() + lane() / chunks; }
  static KS_FN int own_byte() { return lane() % chunks * 16; }

  static KS_FN char* own_chunk(char* panel, int line) {
    return panel + (offset(own_line(), own_byte()) ^ offset(line, 0) % line_bytes) + line * line_bytes;
  }

  static KS_FN const char* aligned(const char* address) { return reinterpret_cast<const char*>(u64(address) & ~15ull); }

  // Whether each chunk of a stage of full depth is either all there, in place, or not needed.
  KS_FN bool streams() const { return access == abi::ACCESS_ALIGNED && (depth_major || sides * sizeof(T) % 16 == 0); }

  // Whether this warp can bring such a stage in parts.
  KS_FN bool comes_in_parts() const {
    const int end = first_line() + warp_threads;
    return streams() || (access != abi::ACCESS_ELEMENTS && (depth_major ? end : divide_up(end, Depth) * Depth) <= sides);
  }

  // A bit for each chunk that this lane then copies.
  KS_FN u32 own_chunks() const {
    u32 mask = 0;
    KS_ROLLED for (int k = 0; k < chunks; ++k) mask |= u32(length(own_line() + k * pace, Depth) > own_byte()) << k;
    return comes_in_parts() ? mask : 0;
  }

  KS_FN const char* first_chunk() const { return next + distance(own_line()) + own_byte(); }

  // Starts to bring the `wanted` chunks in one of a stage's `Parts`. They come in order, and `from`
  // walks from the first chunk to the next stage's: there are no registers to keep each address.
  template <int Parts>
  KS_FN void fetch_part(char* panel, int part, u32 wanted, const char*& from) const {
    KS_UNROLL for (int k = part * chunks / Parts; k < (part + 1) * chunks / Parts; ++k) {
      const int line = k * pace;
      copy_if(wanted >> k & 1, own_chunk(panel, line), aligned(from));
      const i64 onward = (line + pace) % Depth ? distance(pace) : distance(Depth) - distance(Depth - pace);
      from = computed_once(from + (k + 1 < chunks ? onward : Depth * depth_step - distance(line)));
    }
  }

  KS_FN void skip(int stages) { next += i64(stages) * Depth * depth_step; }

  // Starts to bring all that is left of the next stage, and moves on. Zeros follow the last depth.
  KS_FN void fetch_rest(char* panel, int depths, bool has_parts) {
    const char* const stage = next;
    skip(1);
    if (!has_lines()) return;
    if (access == abi::ACCESS_ELEMENTS) return gather(panel, stage, depths);
    const auto copy = [&](char* chunk, const char* line, int byte, int length) KS_INLINE {
      const int end = length > 0 ? length + int(u64(line) % 16) : 0;
      copy_padded(chunk, aligned(line) + byte, least(greatest(end - byte, 0), 16));
    };
    if (!has_parts) {
      KS_ROLLED for (int line = own_line(); line < first_line() + warp_threads; line += pace) {
        copy(panel + offset(line, own_byte()), stage + distance(line), own_byte(), length(line, depths));
      }
    }
    if (access == abi::ACCESS_SKEWED) {
      const int line = threadIdx.x;
      copy(panel + Side * line_bytes + 16 * line, stage + distance(line), line_bytes, length(line, depths));
    }
  }

  KS_FN void gather(char* panel, const char* stage, int depths) const {
    constexpr int batch = 4;
    const i64 step = depth_major ? depth_step : side_step;
    KS_ROLLED for (int k = lane(); k < warp_threads * Depth; k += batch * warp_threads) {
      T elements[batch];
      KS_UNROLL for (int b = 0; b < batch; ++b) {
        const int line = first_line() + (k + b * warp_threads) / Depth, along = (k + b * warp_threads) % Depth;
        elements[b] = zeroed<T>();
        if (along * int(sizeof(T)) < length(line, depths)) {
          elements[b] = *reinterpret_cast<const T*>(stage + distance(line) + along * step);
        }
      }
      KS_UNROLL for (int b = 0; b < batch; ++b) {
        const int line = first_line() + (k + b * warp_threads) / Depth, along = (k + b * warp_threads) % Depth;
        *reinterpret_cast<T*>(panel + offset(line, along * sizeof(T))) = elements[b];
      }
    }
  }

  // Once this thread's copies have come, moves a misaligned line to the start of its place.
  KS_FN void align(char* panel) const {
    if (access != abi::ACCESS_SKEWED || !has_lines()) return;
    __syncwarp();
    // Stages are a multiple of 16 bytes apart.
    const int line = threadIdx.x, skew = u64(next + distance(line)) % 16;
    constexpr int count = 4 * chunks + 4;
    u32 words[count];
    KS_UNROLL for (int c = 0; c <= chunks; ++c) {
      const int from = c < chunks ? offset(line, 16 * c) : Side * line_bytes + 16 * line;
      const uint4 chunk = *reinterpret_cast<const uint4*>(panel + from);
      words[4 * c] = chunk.x, words[4 * c + 1] = chunk.y, words[4 * c + 2] = chunk.z, words[4 * c + 3] = chunk.w;
    }
    KS_UNROLL for (int w = 0; w < count - 2; ++w) words[w] = skew & 8 ? words[w + 2] : words[w];
    if constexpr (sizeof(T) < 8) {
      KS_UNROLL for (int w = 0; w < count - 3; ++w) words[w] = skew & 4 ? words[w + 1] : words[w];
    }
    if constexpr (sizeof(T) < 4) {
      KS_UNROLL for (int w = 0; w < count - 4; ++w) words[w] = __funnelshift_r(words[w], words[w + 1], 8 * skew);
    }
    KS_UNROLL for (int c = 0; c < chunks; ++c) {
      *reinterpret_cast<uint4*>(panel + offset(line, 16 * c)) =
          uint4{words[4 * c], words[4 * c + 1], words[4 * c + 2], words[4 * c + 3]};
    }
  }

  // The depth of one instruction.
  static constexpr int layer = 8 * sizeof(Factors<T>) / sizeof(T);

  // Reads one layer of 16 rows, or of twice 8 columns, as `multiply_add` takes them. They start at
  // `corner + side`; that and `depth` are constants, and share no bit with `corner`.
  template <bool DepthMajor, bool Rows>
  static KS_FN void read(const char* panel, int corner, int side, int depth, Factors<T> (&to)[4]) {
    const auto side_of = [](int quarter) KS_INLINE { return 8 * (Rows ? quarter % 2 : quarter / 2); };
    const auto depth_of = [](int quarter) KS_INLINE { return layer / 2 * (Rows ? quarter / 2 : quarter % 2); };
    // Split so that the lane's part is computed once, and most of the rest is an immediate.
    const auto at = [&](int own, int constant) KS_INLINE {
      return panel + (own ^ constant % line_bytes) + (constant - constant % line_bytes);
    };
    if constexpr (sizeof(T) == 2 || (sizeof(T) == 4 && DepthMajor)) {
      const int quarter = lane() / 8, line = lane() % 8;
      const int own = offset_of<DepthMajor>(corner + side_of(quarter) + (DepthMajor ? line : 0),
                                            depth_of(quarter) + (DepthMajor ? 0 : line));
      load_matrices<!DepthMajor>(at(own, offset_of<DepthMajor>(side, depth)), to);
    } else {
      const int own = offset_of<DepthMajor>(corner + lane() / 4, lane() % 4);
      KS_UNROLL for (int quarter = 0; quarter < 4; ++quarter) {
        const int constant = offset_of<DepthMajor>(side + side_of(quarter), depth + depth_of(quarter));
        to[quarter] = *reinterpret_cast<const Factors<T>*>(at(own, constant));
      }
    }
    if constexpr (sizeof(T) == 4) {
      KS_UNROLL for (int quarter = 0; quarter < 4; ++quarter) to[quarter] = round_to_tf32(to[quarter]);
    }
  }
};

}  // namespace ks::tensor
