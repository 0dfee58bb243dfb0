// CUB's flat and segmented sorts of keys.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peer.cuh"

// keys, sorted, count
PEER(radix_sort_f32) {
  return cub::DeviceRadixSort::SortKeys(scratch, bytes, args[0].in<float>(), args[1].out<float>(),
                                        args[2].count(), 0, 32, stream);
}

// keys, sorted, count, offsets (i32), segments
PEER(segmented_sort_f32) {
  const int* offsets = args[3].in<int>();
  return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, args[0].in<float>(),
                                                  args[1].out<float>(), args[2].count(),
                                                  args[4].count(), offsets, offsets + 1, stream);
}
