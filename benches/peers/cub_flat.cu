// CUB's device-wide transform, reductions and scan.

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>

#include "peer.cuh"

// x, y, z, count
PEER(add_f32) {
  return cub::DeviceTransform::Transform(
      scratch, bytes, cuda::std::make_tuple(args[0].in<float>(), args[1].in<float>()),
      args[2].out<float>(), args[3].count(), cuda::std::plus<float>{}, stream);
}

// x, total, count
PEER(sum_f32) {
  return cub::DeviceReduce::Sum(scratch, bytes, args[0].in<float>(), args[1].out<float>(),
                                args[2].count(), stream);
}

// x, sums, count
PEER(inclusive_sum_f32) {
  return cub::DeviceScan::InclusiveSum(scratch, bytes, args[0].in<float>(), args[1].out<float>(),
                                       args[2].count(), stream);
}

// x, totals, offsets (i32), segments
PEER(segmented_sum_f32) {
  const int* offsets = args[2].in<int>();
  return cub::DeviceSegmentedReduce::Sum(scratch, bytes, args[0].in<float>(), args[1].out<float>(),
                                         args[3].count(), offsets, offsets + 1, stream);
}
