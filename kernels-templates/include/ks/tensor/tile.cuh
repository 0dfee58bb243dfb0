// Which results and which depths a piece of a product's work takes.
#pragma once
#include "ks/abi/tensor.cuh"
#include "ks/abi/tuning/tensor.cuh"
#include "ks/fold.cuh"
#include "ks/space.cuh"

namespace ks::tensor {

constexpr int depth_dim = 0, row_dim = 1, column_dim = 2;

// The operands, the arguments that are read for each result, and the counter of results.
template <class K>
using ProductNest = Nest<operand_count<K> + K::PerResult::count + 1, false>;

template <class Inputs>
struct FactorOf;
template <class T>
struct FactorOf<OperandList<0, Types<T, T>>> {
  using Type = T;
};

// Divides `n`, and returns the remainder.
KS_FN u32 take(u32& n, const abi::Divisor& by) {
  const u32 whole = n;
  n = quotient(whole, by);
  return whole - n * u32(by.extent);
}

struct Tile {
  u32 number, split;
  u32 batch;
  int first_row, first_column;
  int rows, columns;  // that exist
  u32 begin, end;     // its steps

  // Tiles go down a band of rows and then across, so that those in flight share their factors.
  KS_FN Tile(const abi::Share& share, const abi::TensorPlan& plan, const abi::Space& space, u32 piece) {
    number = piece;
    split = take(number, plan.splits);
    batch = number;
    u32 band = take(batch, plan.in_product);
    u32 across = take(band, plan.in_band), down = across % abi::BAND_TILES;
    if (band < plan.whole_bands) across /= abi::BAND_TILES;
    else down = take(across, plan.last_height);
    first_row = (band * abi::BAND_TILES + down) * abi::TENSOR_ROWS;
    first_column = across * plan.width;
    rows = least(abi::TENSOR_ROWS, int(space.dims[row_dim].extent) - first_row);
    columns = least(int(plan.width), int(space.dims[column_dim].extent) - first_column);
    begin = split * u32(share.steps_per_split);
    end = least(begin + u32(share.steps_per_split), u32(share.steps));
  }

  // Where each operand stands at the first result.
  template <class Nest>
  KS_FN auto origin(const abi::Share& share, const Nest& nest) const {
    auto offsets = nest.locate(share.reduced_rank, nest.space.rank, batch);
    nest.advance(offsets, row_dim, first_row);
    nest.advance(offsets, column_dim, first_column);
    return offsets;
  }
};

}  // namespace ks::tensor
