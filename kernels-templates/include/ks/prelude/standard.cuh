// The parts of `std` that CuPy offers without an include.
#pragma once
#include <limits>
#include <type_traits>
#include <utility>

namespace cupy::type_traits {
using std::conditional;
using std::enable_if;
using std::is_same;
}  // namespace cupy::type_traits
