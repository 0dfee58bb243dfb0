// The parts of `std` that CuPy offers without an include.
#pragma once
#include <limits>
#include <type_traits>
#include <utility>
