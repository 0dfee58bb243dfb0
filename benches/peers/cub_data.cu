// CUB's selection, histogram and run lengths.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include <cstring>

#include "peer.cuh"

struct Below {
  float limit;

  __device__ bool operator()(float x) const { return x < limit; }
};

// x, kept, count (i64), length, the bits of the limit
PEER(select_below_f32) {
  Below below;
  std::memcpy(&below.limit, &args[4].bits, sizeof(float));
  return cub::DeviceSelect::If(scratch, bytes, args[0].in<float>(), args[1].out<float>(),
                               args[2].out<long long>(), args[3].count(), below, stream);
}

// x, counts (i32), length, bins
PEER(bincount_i32) {
  const int bins = args[3].count();
  return cub::DeviceHistogram::HistogramEven(scratch, bytes, args[0].in<int>(), args[1].out<int>(),
                                             bins + 1, 0, bins, args[2].count(), stream);
}

// x, counts (i32), length, bins from -1 to 1
PEER(histogram_f32) {
  return cub::DeviceHistogram::HistogramEven(scratch, bytes, args[0].in<float>(), args[1].out<int>(),
                                             args[3].count() + 1, -1.0f, 1.0f, args[2].count(), stream);
}

// keys, firsts, lengths (i32), count (i64), length
PEER(run_lengths_i32) {
  return cub::DeviceRunLengthEncode::Encode(scratch, bytes, args[0].in<int>(), args[1].out<int>(),
                                            args[2].out<int>(), args[3].out<long long>(),
                                            args[4].count(), stream);
}
